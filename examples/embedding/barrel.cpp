// SPDX-License-Identifier: Apache-2.0
// A new detector: from the hits of a silicon barrel, in TrackML's columns, to fitted tracks.
// Usage: reko-barrel HITS.csv TRACKS.csv

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

#include <reko/session.hpp>

#include "support/io/csv_reader.hpp"
#include "support/io/table.hpp"

namespace {

struct Layer {
  std::int64_t volume_id, layer_id;
  float radius;  // mm
};
const std::vector<Layer> barrel{{8, 2, 32}, {8, 4, 72}, {8, 6, 116}, {8, 8, 172}, {13, 2, 260}, {13, 4, 360}};
constexpr float bz = 2, thickness = 0.02F;  // tesla; radiation lengths in a layer
constexpr float max_chi2_per_ndf = 50;      // loose, since this fit takes the hits as exact
// [windows]
constexpr reko::NeighbourConfig windows{.y_window = 1,
                                        .y_slope = 0.2F,
                                        .z_window = 5,
                                        .z_from_origin = true,
                                        .max_kink = 0.04F,
                                        .beam_spread = 170,
                                        .bent_from_beam = true};
// [/windows]

/// Passes over the hits of other layers.
std::vector<reko::Row<reko::HitFields>> read_hits(const char* path) {
  common::InputFile file(path);
  common::CsvReader table(file, {"hit_id", "x", "y", "z", "volume_id", "layer_id"});
  std::vector<reko::Row<reko::HitFields>> hits;
  while (table.next()) {
    table.require_whole_row();
    const auto own = std::ranges::find_if(barrel, [&](const Layer& layer) {
      return layer.volume_id == table.whole(4) && layer.layer_id == table.whole(5);
    });
    if (own == barrel.end()) continue;
    hits.push_back({table.finite(1), table.finite(2), table.finite(3), static_cast<std::uint16_t>(own - barrel.begin()),
                    static_cast<std::uint32_t>(table.whole(0, 0, UINT32_MAX))});
  }
  return hits;
}

// [barrel]
/// The neighbour finder takes the hits unrolled, and the tracks get them as they were.
const auto pipeline = [](const auto& batch, const auto& layers, const auto& hits, const auto& unrolled) {
  const auto grids = reko::build_row_grids(batch, {.layers = layers.rows, .cylinders = true}, unrolled);
  const auto links = reko::find_neighbours(batch, windows, grids);
  const auto tracks = reko::chain_neighbours(batch, {.min_hits = 4}, grids, links, hits);
  return reko::fit_triplet_tracks(batch, {.bz = bz, .max_momentum = 1}, tracks, thickness);
};

auto submit(reko::Session<>& session, const std::vector<reko::Row<reko::HitFields>>& hits) {
  std::vector<reko::Row<reko::LayerFields>> layers(barrel.size());
  for (std::size_t i = 0; i < layers.size(); ++i)
    layers[i] = {barrel[i].radius, std::numbers::pi_v<float> * barrel[i].radius};
  std::vector<reko::Row<reko::LayerHitFields>> unrolled(hits.size());
  for (std::size_t i = 0; i < hits.size(); ++i) unrolled[i] = reko::on_cylinder(hits[i], barrel[hits[i].layer].radius);
  return session.submit(pipeline, session.input<reko::LayerFields>({layers}), session.input<reko::HitFields>({hits}),
                        session.input<reko::LayerHitFields>({unrolled}));
}
// [/barrel]

void write_tracks(const reko::TripletFits<reko::Session<>::Host>& found, const char* path) {
  common::TableWriter table(path, "hit_id,track_id,charge,pt,phi,theta,chi2");
  for (reko::Index track = 0; track < found.tracks.track_offsets[1]; ++track) {
    const auto fit = found.fits.row(track);
    const auto hits = found.tracks.hits[track];
    const auto ndf = static_cast<float>(2 * hits.size() - 5);
    if (fit.status != reko::TripletStatus::ok || fit.chi2 > max_chi2_per_ndf * ndf) continue;
    const float pt = reko::momentum_of_curvature(fit.k, bz) * std::sin(fit.theta);
    for (std::size_t i = 0; i < hits.size(); ++i)
      table.add_row(hits.id[i], track, fit.k * bz < 0 ? 1 : -1, pt, fit.phi, fit.theta, fit.chi2);
  }
  table.file().commit();
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  if (argc != 3) throw std::invalid_argument("usage: reko-barrel HITS.csv TRACKS.csv");
  reko::Session session;
  auto job = submit(session, read_hits(argv[1]));
  if (job.status().fault[0] != reko::Fault::ok) throw common::FormatError(reko::explain(job.status().row(0)));
  write_tracks(job.result(), argv[2]);
} catch (const common::FormatError& error) {
  std::cerr << "error: " << argv[1] << ": " << error.what() << "\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
