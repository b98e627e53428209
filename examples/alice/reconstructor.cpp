// SPDX-License-Identifier: Apache-2.0
#include "alice/reconstructor.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "alice/packing.hpp"
#include "alice/pipeline.hpp"
#include "common/batch_buffers.hpp"
#include "common/room.hpp"

namespace alice {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = Exec::memory_space;

}  // namespace

struct Reconstructor::State final : common::BatchBuffers<Sizes, Input, Output> {
  Tuning tuning;
  LayersTuning layers_tuning;
  // For each cluster, a little above the recorded events.
  std::array<common::Room<Capacities>, 2> rooms{{{&Capacities::tracks, reko::Quantity::tracks, 0.012, 64},
                                                 {&Capacities::track_hits, reko::Quantity::track_hits, 0.65, 2048}}};

  common::Mirrored<Detector> detector{"alice::detector"};
  Intermediate<Device> intermediate{};

  State(const common::Stream& stream, const Settings& settings)
      : BatchBuffers(stream, "alice"), tuning(settings), layers_tuning(settings) {}

  void lay_out_outputs() override {
    output.lay_out(sizes, workspace_bytes(exec, tuning, sizes), [&](reko::Carver<Device>& carver) {
      intermediate = {carver, sizes};
    });
  }

  void add_room() override {
    for (auto& room : rooms) room.grow(output.host().status, sizes.clusters, sizes.room);
  }

  void reconstruct(const common::StageObserver& after_stage) const override {
    alice::reconstruct(exec, tuning, layers_tuning, detector.device(), sizes.has, input.device(), intermediate,
                       output.device(), output.workspace(), after_stage);
  }
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings)
    : common::Reconstructor<Capacities>(std::make_unique<State>(stream, settings)) {
  State& s = buffers<State>();
  const Layout& layout = layout_of_run(settings.run);
  const Calibration none;
  const Calibration& calibration = settings.calibration ? *settings.calibration : none;
  const auto splines = settings.calibration ? splines_of(calibration, layout) : std::vector<reko::SplineValue<3>>{};
  const auto dead = dead_regions_of(settings.dead, layout);
  s.sizes.layers = layout.rows();
  s.sizes.dead_regions = dead.size();
  s.sizes.corrections = splines.size();
  s.sizes.gains = calibration.gains.size();
  s.detector.lay_out(s.sizes);
  pack_detector(layout, s.detector.host());
  std::ranges::copy(splines, s.detector.host().corrections.data());
  std::ranges::copy(calibration.gains, s.detector.host().gains.data());
  for (std::size_t i = 0; i < dead.size(); ++i) s.detector.host().dead.set_row(i, dead[i]);
  pack_layers(s.layers_tuning.its, s.detector.host().its);
  pack_layers(s.layers_tuning.trd, s.detector.host().trd);
  s.detector.upload(s.exec);
}

void Reconstructor::pack(Events events, const std::optional<Capacities>& capacities) {
  State& s = buffers<State>();
  const Contents has = contents_of(events);
  s.sizes.clusters = count_clusters(events, has);
  s.sizes.has = has;
  s.sizes.events = events.size();
  s.sizes.pieces = reko::most_pieces(s.tuning.follow, s.sizes.clusters);
  s.sizes.piece_hits = reko::most_piece_hits(s.tuning.follow, s.sizes.clusters);
  for (const auto& room : s.rooms)
    s.sizes.room.*room.capacity = capacities ? *capacities.*room.capacity : room.for_input(s.sizes.clusters);
  s.input.lay_out(s.sizes);
  pack_clusters(events, s.sizes.has, s.detector.host(), s.input.host());
  if (has.points()) pack_points(events, &Clusters::its, s.layers_tuning.its, s.input.host().its);
  if (has.trd > 0) pack_points(events, &Clusters::trd, s.layers_tuning.trd, s.input.host().trd);
  s.lay_out_outputs();
}

std::vector<EventResult> Reconstructor::unpack() const {
  const State& s = buffers<State>();
  std::vector<EventResult> results;
  results.reserve(s.sizes.events);
  for (std::size_t event = 0; event < s.sizes.events; ++event) {
    results.push_back(unpack_event(s.tuning.in_events.model.bz, s.input.host(), s.output.host(), event));
  }
  return results;
}

}  // namespace alice
