// SPDX-License-Identifier: Apache-2.0
// The one file of a framework that needs to see Kokkos.
#include "embedding/tracker.hpp"

#include <algorithm>

#include <reko/core.hpp>
#include <reko/find/search_by_triplet.hpp>
#include <reko/find/sort_by_phi.hpp>
#include <reko/kalman/fit_lines.hpp>

namespace embedding {
namespace {

// [instance]
#if defined(KOKKOS_ENABLE_CUDA)
Kokkos::Cuda instance_on(void* stream) { return Kokkos::Cuda(static_cast<cudaStream_t>(stream)); }
#elif defined(KOKKOS_ENABLE_HIP)
Kokkos::HIP instance_on(void* stream) { return Kokkos::HIP(static_cast<hipStream_t>(stream)); }
#elif defined(KOKKOS_ENABLE_SERIAL)
Kokkos::Serial instance_on(void* /*stream*/) { return Kokkos::Serial(Kokkos::NewInstance{}); }
#else
Kokkos::OpenMP instance_on(void* /*stream*/) { return Kokkos::OpenMP(1); }
#endif
// [/instance]

using Exec = decltype(instance_on(nullptr));
using Memory = reko::MemoryOf<Exec>;

constexpr reko::TripletSearchConfig cuts{.seed = {.base = 0.15F, .angle = 1e-3F, .most = 0.5F},
                                         .follow = {.base = 0.15F, .angle = 1e-3F, .most = 0.5F},
                                         .three_hit = {.base = 0.04F, .angle = 1e-3F, .most = 0.3F},
                                         .phi_penalty = 1};

/// All that the caller does not ask for. A Carver cuts it from the scratch memory or, having none, measures it.
struct Scratch {
  reko::Status<Memory> status;
  reko::Ragged<reko::SortedHitFields, Memory> sorted;
  reko::Ragged<reko::TrackHitFields, Memory> track_hits;
  reko::Columns<reko::LineStateFields, Memory> states;
  reko::Workspace<Memory> workspace;

  Scratch(reko::Carver<Memory>& carver, const Exec& exec, const Capacity& most)
      : status(carver.columns<reko::StatusFields>(most.events)),
        sorted(carver.ragged<reko::SortedHitFields>(most.events * planes, most.hits)),
        track_hits(carver.ragged<reko::TrackHitFields>(most.tracks, most.hits)),
        states(carver.columns<reko::LineStateFields>(most.tracks)),
        workspace(carver.workspace(std::max(reko::sort_by_phi_workspace_bytes(exec, {most.events, most.hits}),
                                            reko::search_by_triplet_workspace_bytes(exec, {most.events, most.hits})))) {
  }
};

}  // namespace

std::shared_ptr<void> start_kokkos() {
  return std::make_shared<Kokkos::ScopeGuard>(Kokkos::InitializationSettings().set_disable_warnings(true));
}

struct Tracker::State {
  Exec exec;
  Capacity most;
  Kokkos::View<float*, Memory> plane_z;
};

Tracker::Tracker(const Capacity& capacity, void* stream)
    : state_(std::make_unique<State>(State{instance_on(stream), capacity, decltype(State::plane_z)("z", planes)})) {
  const auto z = Kokkos::create_mirror_view(state_->plane_z);
  for (std::uint32_t plane = 0; plane < planes; ++plane) z(plane) = plane_z(plane);
  Kokkos::deep_copy(state_->plane_z, z);
}

Tracker::~Tracker() { state_->exec.fence(); }

std::size_t Tracker::scratch_bytes() const {
  reko::Carver<Memory> measure;
  [[maybe_unused]] const Scratch scratch(measure, state_->exec, state_->most);
  return measure.bytes();
}

void Tracker::enqueue(const HitArrays& hits, const TrackArrays& tracks, void* scratch) const {
  const auto& [exec, most, layer_z] = *state_;
  // [enqueue]
  reko::Carver<Memory> carver({scratch, scratch_bytes()});
  Scratch own(carver, exec, most);

  // A column is a pointer, so any of them can be an array of the caller's.
  const reko::ConstRagged<reko::HitFields, Memory> input(
      {hits.offsets, most.events + 1},
      {{.x = hits.x, .y = hits.y, .z = hits.z, .layer = hits.plane, .id = hits.id}, most.hits});
  const reko::Span<reko::Index, Memory> track_offsets(tracks.offsets, most.events + 1);
  own.status.fault = reinterpret_cast<reko::Fault*>(tracks.faults);
  own.states.z = tracks.z;
  own.states.tx = tracks.tx;
  own.states.ty = tracks.ty;
  own.states.chi2 = tracks.chi2;

  reko::clear_status(exec, own.status);
  reko::sort_by_phi(exec, planes, input, own.sorted, own.workspace, own.status);
  reko::search_by_triplet(exec, cuts, layer_z, own.sorted, track_offsets, own.track_hits, own.workspace, own.status);
  reko::fit_lines_to_beam(exec, {.hit_error = 0.01F}, track_offsets, own.track_hits, own.states);
  // [/enqueue]
}

}  // namespace embedding
