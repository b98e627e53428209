// SPDX-License-Identifier: Apache-2.0
#include "support/app/cms/reconstructor.hpp"

#include <algorithm>
#include <stdexcept>

#include "cms/pipeline.hpp"
#include "support/app/cms/packing.hpp"
#include "support/app/damage.hpp"

namespace cms {

struct SharedConditions::State {
  std::vector<ModuleId> ids;
  reko::Block<common::Device> memory;
  Detector<common::Device> detector;
};

SharedConditions::SharedConditions(const Conditions& conditions, std::span<const Sensor> sensors, float thickness)
    : state_(std::make_unique<State>()) {
  State& s = *state_;
  if (conditions.cabling.size() != reko::fed_channels_in_module * conditions.modules.size() ||
      conditions.strips.size() != strips_in_apv * conditions.gains.size()) {
    throw std::invalid_argument("conditions need three channels for each module, and a gain for each 128 strips");
  }
  const DetectorSizes sizes{conditions.modules.size(), conditions.strips.size(), strips_in_apv, true, !sensors.empty()};
  for (const Module& module : conditions.modules) s.ids.push_back(module.id);

  reko::Carver<Kokkos::HostSpace> carver;
  cut_detector(carver, sizes);
  const reko::Block<Kokkos::HostSpace> staging("cms::conditions::host", carver.bytes());
  carver = reko::Carver<Kokkos::HostSpace>(staging.workspace());
  const auto host = cut_detector(carver, sizes);
  pack_modules(conditions.modules, sensors, thickness, 0, 0, host);
  std::ranges::copy(conditions.cabling, host.cabling.data());
  std::ranges::copy(conditions.strips, host.strips.data());
  std::ranges::transform(conditions.gains, host.inverse_gains.data(), [](float gain) { return 1.0F / gain; });
  reko::validate(host.conditions());
  reko::validate(host.cabling, host.conditions());

  s.memory = {"cms::conditions", carver.bytes()};
  reko::Carver<common::Device> device(s.memory.workspace());
  s.detector = cut_detector(device, sizes);
  reko::copy(common::Exec{}, s.memory.bytes(), staging.bytes());
  common::Exec{}.fence("cms::SharedConditions");
}

SharedConditions::~SharedConditions() = default;

struct Reconstructor::State final : common::SessionSteps<Pipeline, Input> {
  using SessionSteps::SessionSteps;
  std::vector<ModuleId> digi_modules;  // of DigiEvents, with how many each has
  std::vector<std::size_t> digi_module_counts;
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings)
    : common::Reconstructor(std::make_unique<State>(stream, settings)) {
  reko::validate(settings.clustering);
  if (!(settings.thickness >= 0)) throw std::invalid_argument("thickness must not be negative");
  for (const float share : {settings.max_uncabled, settings.max_masked, settings.max_missing}) {
    if (!(share >= 0 && share <= 1))
      throw std::invalid_argument("max_uncabled, max_masked and max_missing must be from 0 to 1");
  }
}

void Reconstructor::pack(Events events) {
  auto& s = state<State>();
  s.input = pack_input(s.session, events, s.pipeline.settings);
  s.digi_modules.clear();
  s.digi_module_counts.clear();
  if (s.input.is_raw()) {
    s.pipeline.conditions = std::get<FedEvent>(*events.front()).conditions;
    s.pipeline.of_buffers = s.pipeline.conditions->state_->detector;
    if (s.pipeline.settings.positions && s.pipeline.of_buffers.sensors.size() == 0)
      throw std::invalid_argument("positions need sensors");
  } else {
    for (const EventData* event : events) {
      const std::vector<Module>& modules = std::get<DigiEvent>(*event).modules;
      for (const Module& module : modules) s.digi_modules.push_back(module.id);
      s.digi_module_counts.push_back(modules.size());
    }
  }
  s.prepare();
}

std::vector<EventResult> Reconstructor::unpack() const {
  auto& s = state<State>();
  const auto& output = s.output();
  const bool raw = s.input.is_raw();
  std::vector<EventResult> results(s.input.events);
  std::size_t segment = 0, amplitude = 0;
  for (std::size_t event = 0; event < results.size(); ++event) {
    EventResult& result = results[event];
    const auto status = output.status.row(raw ? event : 0);
    result.status = reko::name(status.fault);
    result.damage = common::damage_of(status);
    const auto ids = raw ? std::span<const ModuleId>(s.pipeline.conditions->state_->ids)
                         : std::span(s.digi_modules).subspan(segment, s.digi_module_counts[event]);
    unpack_clusters(output, ids, segment, amplitude, result);
    result.counts = unpack_counts(output, event);
    if (raw) unpack_faults(s.input, output, event, result);
  }
  return results;
}

}  // namespace cms
