// SPDX-License-Identifier: Apache-2.0
#include "support/app/lhcb/reconstructor.hpp"

#include <stdexcept>

#include "lhcb/pipeline.hpp"
#include "support/formats/lhcb/geometry.hpp"

namespace lhcb {

struct Reconstructor::State final : common::SessionSteps<Pipeline, Input> {
  using SessionSteps::SessionSteps;
  bool has_geometry = false;
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings, const Geometry* geometry)
    : common::Reconstructor(std::make_unique<State>(stream, common::execution_space(stream), settings,
                                                    geometry != nullptr ? *geometry : built_in_geometry())) {
  state<State>().has_geometry = geometry != nullptr;
}

void Reconstructor::pack(Events events) {
  auto& s = state<State>();
  s.input = pack_input(s.session, events, s.pipeline.settings().beam);
  if (s.input.is_raw() && !s.has_geometry) throw std::invalid_argument("raw banks need a geometry");
  s.prepare();
}

std::vector<EventResult> Reconstructor::unpack() const {
  auto& s = state<State>();
  const auto& output = s.output();
  const Settings& settings = s.pipeline.settings();
  std::vector<EventResult> results;
  results.reserve(output.status.size());
  for (std::size_t event = 0; event < output.status.size(); ++event) {
    EventResult& result = results.emplace_back(unpack_event(settings.beam, s.input, output, event));
    if (settings.details && result.status == "ok") unpack_details(settings.beam, s.input, output, event, result);
  }
  return results;
}

reko::MeasuredBeam measure_beam(const reko::BeamMeasurementConfig& config,
                                const std::vector<std::vector<BeamTrack>>& events) {
  std::vector<std::vector<reko::Row<reko::LineStateFields>>> lines(events.size());
  for (std::size_t event = 0; event < events.size(); ++event) {
    for (const BeamTrack& t : events[event]) {
      lines[event].push_back(
          {t.x, t.y, t.z, t.tx, t.ty, t.var_position, t.cov_position_slope, t.var_slope, 0, 0, 0, reko::FitStatus::ok});
    }
  }
  reko::Session session;
  const auto pipeline = [&config](const auto& batch, const auto& tracks) {
    return reko::measure_beam(batch, config, tracks);
  };
  return session.submit(pipeline, session.input<reko::LineStateFields>(lines)).result()[0];
}

}  // namespace lhcb
