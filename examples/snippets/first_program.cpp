// SPDX-License-Identifier: Apache-2.0
// Finds and fits three straight tracks in a telescope of five planes.
#include <cstdint>
#include <cstdio>
#include <span>
#include <vector>

#include <reko/session.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);

  // 1. One event: three particles that start on the beam at z = 20 mm.
  const std::vector<float> layer_z{100, 125, 150, 175, 200};
  std::vector<reko::Row<reko::HitFields>> event;
  for (std::uint16_t layer = 0; const float z : layer_z) {
    for (const auto& [tx, ty] : {std::pair{0.1F, 0.03F}, {-0.05F, 0.08F}, {0.02F, -0.12F}})
      event.push_back({.x = tx * (z - 20), .y = ty * (z - 20), .z = z, .layer = layer, .id = 0});
    ++layer;
  }

  // 2. A pipeline says what to do with a batch of events, and returns what the host is to get.
  const auto pipeline = [](const auto& batch, const auto& planes, const auto& hits) {
    const reko::ScatterCut cut{.base = 0.2F, .most = 0.2F};  // mm
    const auto sorted = reko::sort_by_phi(batch, planes.size(), hits);
    const auto found = reko::search_by_triplet(batch, {.seed = cut, .follow = cut, .three_hit = cut}, planes, sorted);
    return reko::fit_lines_to_beam(batch, {.hit_error = 0.01F}, found);
  };

  // 3. A session finds the memory, and runs it on the CPU's threads or on a GPU.
  reko::Session session;
  auto job = session.submit(pipeline, std::span(layer_z), session.input<reko::HitFields>({event}));
  const auto tracks = job.result()[0];

  std::printf("The event is %s, with %zu tracks\n", reko::name(job.status().fault[0]), tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i)
    std::printf("slopes %+.3f %+.3f, nearest the beam at z = %.2f mm\n", tracks.tx[i], tracks.ty[i], tracks.z[i]);
}
