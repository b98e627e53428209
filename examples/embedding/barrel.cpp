// SPDX-License-Identifier: Apache-2.0
// A new detector: from the hits of a silicon barrel, in TrackML's columns, to fitted tracks.
// Usage: reko-barrel HITS.csv TRACKS.csv

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

#include <reko/core.hpp>
#include <reko/find/chain_neighbours.hpp>
#include <reko/find/find_neighbours.hpp>
#include <reko/triplet/fit_triplets.hpp>

#include "support/io/csv_reader.hpp"
#include "support/io/table.hpp"

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Kokkos::SharedSpace;  // the host fills and reads it too

struct Layer {
  std::int64_t volume_id, layer_id;
  float radius;  // mm
};
const std::vector<Layer> barrel{{8, 2, 32}, {8, 4, 72}, {8, 6, 116}, {8, 8, 172}, {13, 2, 260}, {13, 4, 360}};
constexpr float bz = 2, thickness = 0.02F;  // tesla; radiation lengths in a layer
constexpr float max_chi2_per_ndf = 50;      // loose, since this fit takes the hits as exact
constexpr reko::NeighbourConfig windows{.y_window = 1,
                                        .y_slope = 0.2F,
                                        .z_window = 5,
                                        .z_from_origin = true,
                                        .max_kink = 0.04F,
                                        .beam_spread = 170,
                                        .bent_from_beam = true};
constexpr reko::ChainConfig chains{.min_hits = 4};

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

/// The columns of one event with n hits.
struct Event {
  reko::Carver<Memory>& carver;
  std::size_t n, rows = barrel.size(), max_tracks = n / chains.min_hits;
  reko::Status<Memory> status = carver.columns<reko::StatusFields>(1);
  reko::Columns<reko::LayerFields, Memory> layers = carver.columns<reko::LayerFields>(rows);
  reko::Ragged<reko::HitFields, Memory> hits = carver.ragged<reko::HitFields>(1, n);
  reko::Ragged<reko::LayerHitFields, Memory> unrolled{hits.offsets, carver.columns<reko::LayerHitFields>(n)};
  reko::RowGrids<Memory> grids{carver, rows, {1, n}};
  reko::Columns<reko::LinkFields, Memory> links = carver.columns<reko::LinkFields>(n);
  reko::Span<reko::Index, Memory> track_offsets = carver.span<reko::Index>(2);
  reko::Ragged<reko::TrackHitFields, Memory> track_hits = carver.ragged<reko::TrackHitFields>(max_tracks, n);
  reko::Span<float, Memory> material = carver.span<float>(n);
  reko::Columns<reko::TripletTrackFields, Memory> fits = carver.columns<reko::TripletTrackFields>(max_tracks);
  reko::Workspace<Memory> work = carver.workspace(std::max({reko::build_row_grids_workspace_bytes(Exec{}, {1, n}, rows),
                                                            reko::find_neighbours_workspace_bytes(Exec{}, {1, n}),
                                                            reko::chain_neighbours_workspace_bytes(Exec{}, {1, n})}));
};

void fill(const Event& event, const std::vector<reko::Row<reko::HitFields>>& hits) {
  for (std::size_t i = 0; i < barrel.size(); ++i)
    event.layers.set_row(i, {barrel[i].radius, std::numbers::pi_v<float> * barrel[i].radius});
  event.hits.offsets[0] = 0;
  event.hits.offsets[1] = static_cast<reko::Index>(hits.size());
  for (std::size_t i = 0; i < hits.size(); ++i) {
    event.hits.rows.set_row(i, hits[i]);
    event.unrolled.rows.set_row(i, reko::on_cylinder(hits[i], barrel[hits[i].layer].radius));
    event.material[i] = thickness;
  }
}

// [barrel]
void reconstruct(const Exec& exec, const Event& e) {
  const reko::LayerGeometry<Memory> geometry{.layers = e.layers, .cylinders = true};
  reko::clear_status(exec, e.status);
  reko::build_row_grids(exec, geometry, e.unrolled, e.grids, e.work, e.status);
  reko::find_neighbours(exec, windows, geometry, e.grids, e.links, e.work, e.status);
  reko::chain_neighbours(exec, chains, geometry, e.grids, e.links, e.hits, e.track_offsets, e.track_hits, e.work,
                         e.status);
  reko::fit_triplet_tracks(exec, {.bz = bz, .max_momentum = 1}, e.track_offsets, reko::positions_of(e.track_hits),
                           e.material, e.fits);
}
// [/barrel]

void write_tracks(const Event& event, const char* path) {
  if (event.status.fault[0] != reko::Fault::ok) throw common::FormatError("a hit is beyond 1 km");
  common::Table table(path, "hit_id,track_id,charge,pt,phi,theta,chi2");
  for (reko::Index track = 0; track < event.track_offsets[1]; ++track) {
    const auto fit = event.fits.row(track);
    const auto hits = event.track_hits[track];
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
  const auto hits = read_hits(argv[1]);
  reko::Carver<Memory> measure;
  [[maybe_unused]] const Event measured{measure, hits.size()};
  const reko::Block<Memory> memory("barrel", measure.bytes());
  reko::Carver<Memory> carver(memory.workspace());
  const Event event{carver, hits.size()};
  fill(event, hits);
  reconstruct(Exec{}, event);
  Exec{}.fence();
  write_tracks(event, argv[2]);
} catch (const common::FormatError& error) {
  std::cerr << "error: " << argv[1] << ": " << error.what() << "\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
