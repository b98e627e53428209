// SPDX-License-Identifier: Apache-2.0
// Finds and fits three straight tracks in a telescope of five planes.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>

#include <reko/core.hpp>
#include <reko/find/search_by_triplet.hpp>
#include <reko/find/sort_by_phi.hpp>
#include <reko/kalman/fit_lines.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;  // CPU threads, or a GPU's stream
  using Memory = Kokkos::SharedSpace;        // both the host and the kernels can reach it

  // 1. You own the memory. Cut all the arrays from one block.
  constexpr reko::Index layers = 5, particles = 3, track_room = 10;
  const reko::Limits limits{.events = 1, .rows = layers * particles};
  const reko::Block<Memory> block("arrays", 1 << 16);
  reko::Carver<Memory> memory(block.workspace());
  const auto layer_z = memory.span<float>(layers);
  const auto hits = memory.ragged<reko::HitFields>(limits.events, limits.rows);
  const auto sorted = memory.ragged<reko::SortedHitFields>(limits.events * layers, limits.rows);
  const auto track_offsets = memory.span<reko::Index>(limits.events + 1);
  const auto track_hits = memory.ragged<reko::TrackHitFields>(track_room, track_room * layers);
  const auto states = memory.columns<reko::LineStateFields>(track_room);
  const auto status = memory.columns<reko::StatusFields>(limits.events);
  const auto workspace = memory.workspace(
      std::max(reko::sort_by_phi_workspace_bytes(exec, limits), reko::search_by_triplet_workspace_bytes(exec, limits)));

  // 2. One event: three particles that start on the beam at z = 20 mm.
  const float vertex_z = 20, tx[particles] = {0.1F, -0.05F, 0.02F}, ty[particles] = {0.03F, 0.08F, -0.12F};
  reko::Index count = 0;
  for (std::uint16_t layer = 0; layer < layers; ++layer) {
    const float z = layer_z[layer] = 100 + 25 * static_cast<float>(layer);
    for (reko::Index p = 0; p < particles; ++p, ++count) {
      hits.rows.set_row(count, {tx[p] * (z - vertex_z), ty[p] * (z - vertex_z), z, layer, count});
    }
  }
  hits.offsets[0] = 0;
  hits.offsets[1] = count;

  // 3. Enqueue the kernels, then wait once.
  const reko::ScatterCut cut{.base = 0.2F, .most = 0.2F};  // mm
  reko::clear_status(exec, status);
  reko::sort_by_phi(exec, layers, hits, sorted, workspace, status);
  reko::search_by_triplet(exec, {.seed = cut, .follow = cut, .three_hit = cut}, layer_z, sorted, track_offsets,
                          track_hits, workspace, status);
  reko::fit_lines_to_beam(exec, {.hit_error = 0.01F}, track_offsets, track_hits, states);
  exec.fence();

  // 4. Read the results.
  std::printf("The event is %s, with %u tracks\n", reko::name(status.fault[0]), track_offsets[1]);
  bool is_right = track_offsets[1] == particles;
  for (reko::Index track = track_offsets[0]; track < track_offsets[1]; ++track) {
    std::printf("%zu hits, slopes %+.3f %+.3f, nearest the beam at z = %.2f mm\n", track_hits[track].size(),
                states.tx[track], states.ty[track], states.z[track]);
    is_right = is_right && track_hits[track].size() == layers && std::abs(states.z[track] - vertex_z) < 0.01F;
  }
  return is_right ? 0 : 1;
}
