// SPDX-License-Identifier: Apache-2.0
// The examples of docs/session.md and docs/event-model.md.
#include <cmath>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include <reko/session.hpp>

#include "select_hits.hpp"

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Hits = reko::ConstRagged<reko::HitFields, Memory>;
using Events = std::vector<std::vector<reko::Row<reko::HitFields>>>;

// [stage]
auto select_hits(const reko::Batch<Exec>& batch, const example::HitCuts& cuts, const Hits& hits) {
  const auto status = batch.status(hits.segments());
  const reko::Estimate half{.name = "select_hits", .quantity = reko::Quantity::hits, .per_input = 0.5};
  const auto selected = batch.ragged<reko::HitFields>(status.size(), batch.capacity(half, hits.rows.size()));
  batch.stage(
      "select_hits", example::select_hits_workspace_bytes(batch.exec(), {.events = status.size()}),
      [&](const auto& workspace) { example::select_hits(batch.exec(), cuts, hits, selected, workspace, status); });
  return selected;
}
// [/stage]

// [vertices]
/// `tracks` are the result of any finder.
template <class Tracks>
auto find_vertices(const reko::Batch<Exec>& batch, const Tracks& tracks) {
  constexpr float bz = 2, x_over_x0 = 0.01F;  // tesla; the thickness of each layer. The layers are 40 mm apart
  const reko::UniformMaterial layers{.radiation_length = 40 / x_over_x0};
  const reko::HelixFitter fitter{{}, reko::ConstantField{bz}, layers, reko::ConstantErrors{1e-4F, 1e-3F}};
  const auto helices = reko::fit_helices(batch, fitter, tracks);
  const auto perigees = reko::to_perigees(batch, {.bz = bz, .x_over_x0 = x_over_x0, .radius = 40}, helices);
  const reko::BarrelVertexConfig config = reko::barrel_vertex_config(reko::BeamLine{}, /*beam_width=*/0.02F);
  const auto seeds = reko::find_beamline_seeds(batch, config.finder, perigees);
  return std::pair(perigees, reko::fit_primary_vertices(batch, config.fit, perigees, seeds));
}
// [/vertices]

std::size_t count_selected(const std::vector<Events>& batches) {
  std::size_t total = 0;
  const example::HitCuts cuts{.max_radius = 40};
  const auto use = [&total](const auto& hits) { total += hits.offsets[hits.segments()]; };
  const auto streams = std::vector<Exec>(2);
  // [in_flight]
  reko::Session session(streams);
  const auto submit = [&](const Events& events) {
    return session.submit(select_hits, cuts, session.input<reko::HitFields>(events));
  };
  std::deque<decltype(submit({}))> jobs;
  for (const Events& events : batches) {
    if (jobs.size() == streams.size()) {  // the next batch takes the oldest one's memory
      use(jobs.front().result());
      jobs.pop_front();
    }
    jobs.push_back(submit(events));
  }
  for (auto& job : jobs) use(job.result());
  // [/in_flight]
  return total;
}

/// Eight stiff tracks from z = 7 mm, through four cylinders.
bool finds_the_collision() {
  std::vector<std::vector<reko::Row<reko::TrackHitFields>>> tracks(8);
  for (float phi = 0; auto& track : tracks) {
    for (const float radius : {40.0F, 80.0F, 120.0F, 160.0F})
      track.push_back({radius * std::cos(phi), radius * std::sin(phi), 7 + radius * (phi - 3) / 4, 0});
    phi += 0.7F;
  }
  const std::vector<reko::Index> offsets{0, 8};
  const auto pipeline = [](const auto& batch, const auto& track_offsets, const auto& hits) {
    return find_vertices(batch, reko::TrackCandidates<Memory>{track_offsets, hits});
  };
  reko::Session session;
  auto job = session.submit(pipeline, std::span(offsets), session.input<reko::TrackHitFields>(tracks));
  const auto vertices = job.result().second[0];
  return vertices.size() == 1 && std::abs(vertices.z[0] - 7) < 0.01F;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Events events{{{1, 2, 0, 0, 0}, {3, 4, 0, 0, 1}, {50, 0, 0, 0, 2}}, {{5, 6, 0, 0, 0}}};
  return count_selected(std::vector(5, events)) == 15 && finds_the_collision() ? 0 : 1;
}
