// SPDX-License-Identifier: Apache-2.0
#include "alice/reconstructor.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "alice/packing.hpp"
#include "alice/pipeline.hpp"
#include "common/arena.hpp"
#include "common/room.hpp"
#include "common/stream_space.hpp"

namespace alice {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = Exec::memory_space;

}  // namespace

struct Reconstructor::State {
  Exec exec;
  Tuning tuning;
  LayersTuning layers_tuning;
  Sizes sizes{};
  // For each cluster, a little above the recorded events.
  std::array<common::Room<Capacities>, 2> rooms{{{&Capacities::tracks, reko::Quantity::tracks, 0.012, 64},
                                                 {&Capacities::track_hits, reko::Quantity::track_hits, 0.65, 2048}}};

  common::Mirrored<Detector> detector{"alice::detector"};
  common::Mirrored<Input> input{"alice::input"};
  common::Outputs<Output> output{"alice"};
  Intermediate<Device> intermediate{};

  void lay_out_outputs() {
    output.lay_out(sizes, workspace_bytes(exec, tuning, sizes), [&](reko::Carver<Device>& carver) {
      intermediate = {carver, sizes};
    });
  }
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings)
    : state_(
          std::make_unique<State>(State{common::execution_space(stream), Tuning(settings), LayersTuning(settings)})) {
  State& s = *state_;
  const Layout& layout = layout_of_run(settings.run);
  const Calibration none;
  const Calibration& calibration = settings.calibration ? *settings.calibration : none;
  const auto splines = settings.calibration ? splines_of(calibration, layout) : std::vector<reko::SplineValue<3>>{};
  s.sizes.layers = layout.rows();
  s.sizes.corrections = splines.size();
  s.sizes.gains = calibration.gains.size();
  s.detector.lay_out(s.sizes);
  pack_detector(layout, s.detector.host());
  std::ranges::copy(splines, s.detector.host().corrections.data());
  std::ranges::copy(calibration.gains, s.detector.host().gains.data());
  pack_layers(s.layers_tuning.its, s.detector.host().its);
  pack_layers(s.layers_tuning.trd, s.detector.host().trd);
  s.detector.upload(s.exec);
}

Reconstructor::~Reconstructor() { state_->exec.fence("alice::~Reconstructor"); }

void Reconstructor::pack(Events events, const std::optional<Capacities>& capacities) {
  State& s = *state_;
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

void Reconstructor::upload() { state_->input.upload(state_->exec); }

void Reconstructor::reconstruct(const common::StageObserver& after_stage) {
  const State& s = *state_;
  alice::reconstruct(s.exec, s.tuning, s.layers_tuning, s.detector.device(), s.sizes.has, s.input.device(),
                     s.intermediate, s.output.device(), s.output.workspace(), after_stage);
}

void Reconstructor::download() { state_->output.download(state_->exec); }

bool Reconstructor::grow() {
  State& s = *state_;
  const Capacities before = s.sizes.room;
  for (auto& room : s.rooms) room.grow(s.output.host().status, s.sizes.clusters, s.sizes.room);
  if (s.sizes.room == before) return false;
  s.lay_out_outputs();
  return true;
}

std::vector<EventResult> Reconstructor::unpack() const {
  const State& s = *state_;
  std::vector<EventResult> results;
  results.reserve(s.sizes.events);
  for (std::size_t event = 0; event < s.sizes.events; ++event) {
    results.push_back(unpack_event(s.tuning.in_events.model.bz, s.input.host(), s.output.host(), event));
  }
  return results;
}

Capacities Reconstructor::capacities() const { return state_->sizes.room; }

std::span<std::byte> Reconstructor::working_memory() const { return state_->output.working_memory(); }

std::size_t Reconstructor::upload_bytes() const { return state_->input.bytes(); }

std::size_t Reconstructor::download_bytes() const { return state_->output.bytes(); }

}  // namespace alice
