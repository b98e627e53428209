// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/details.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "alice/detector.hpp"
#include "support/scoring/alice/matching.hpp"

namespace alice {
namespace {

using common::Cell;
using common::no_value;

const common::ColumnList hit_position_columns{{.type = Cell::word, .name = "detector", .width = 3},
                                              {Cell::u32, "hit"},
                                              {Cell::u8, "layer"},
                                              {Cell::f32, "x,y,z?", "cm"},
                                              {Cell::f64, "time?", "us"}};

const common::ColumnList true_particle_columns{{Cell::u32, "particle"},
                                               {.type = Cell::word, .name = "species,origin", .width = 16},
                                               {Cell::i8, "charge"},
                                               {Cell::f32, "pt", "GeV"},
                                               {Cell::f32, "eta"},
                                               {Cell::f32, "phi", "rad"},
                                               {Cell::u32, "clusters"},
                                               {Cell::u8, "findable,headline,on_ramp,found"},
                                               {Cell::u32, "clones,fakes,track?"},
                                               {Cell::f32, "q_over_pt_residual?,q_over_pt_error?", "1/GeV"},
                                               {Cell::f32, "t0_residual?,t0_error?", "us"}};

// In the order of Species, and of Origin.
constexpr std::array species_names{"pion", "kaon", "proton", "electron", "muon"};
constexpr std::array origin_names{"primary", "neutral_decay", "kink", "material", "spiral"};

/// x and y in the sector's frame. A pad's are those of its centre, with no correction of distortions.
std::pair<double, double> place_in_sector(const Clusters& clusters, std::size_t i, const Layout& layout) {
  if (clusters.pad.empty()) return {clusters.x[i], clusters.y[i]};
  const int row = clusters.row[i];
  const double side = clusters.sector[i] < sectors_per_side ? 1 : -1;
  const double from_middle = clusters.pad[i] - (layout.pads(row) - 1) / 2.0;
  return {layout.x(row), side * from_middle * layout.groups.at(layout.group_of(row)).pad_width};
}

/// Slices overlap, so each writes only the hits of its core.
bool is_in_core(const SlicePlace& slice, float time) {
  return slice.origin + time >= slice.core_begin && slice.origin + time < slice.core_end;
}

void write_clusters(common::Rows& table, std::uint64_t number, const Event& event, const Layout& layout) {
  const Clusters& clusters = event.data;
  for (std::size_t i = 0; i < clusters.row.size(); ++i) {
    if (event.slice && !is_in_core(*event.slice, clusters.time[i])) continue;
    if (!clusters.pad.empty() && clusters.row[i] >= layout.rows()) continue;  // it has no place
    const auto [along, across] = place_in_sector(clusters, i, layout);
    const double alpha = alpha_of(clusters.sector[i]);
    const auto x = static_cast<float>(along * std::cos(alpha) - across * std::sin(alpha));
    const auto y = static_cast<float>(along * std::sin(alpha) + across * std::cos(alpha));
    if (const auto& slice = event.slice) {
      table.add_row(number, "tpc", slice->positions.clusters[i], int{clusters.row[i]}, x, y, no_value,
                    slice->origin + clusters.time[i]);
    } else {
      table.add_row(number, "tpc", i, int{clusters.row[i]}, x, y, clusters.z[i], no_value);
    }
  }
}

void write_points(common::Rows& table, std::uint64_t number, const Event& event) {
  if (event.slice) return;
  for (const auto& [detector, points] : {std::pair{"its", &event.data.its}, {"trd", &event.data.trd}}) {
    for (std::size_t i = 0; i < points->layer.size(); ++i) {
      table.add_row(number, detector, i, int{points->layer[i]}, points->x[i], points->y[i], points->z[i], no_value);
    }
  }
}

void write_particles(common::Rows& table, std::uint64_t number, const Truth& truth, const EventResult& result) {
  for (const ParticleMatch& match : match_particles(truth, result)) {
    const TrueParticle& p = truth.particles[match.particle];
    const bool is_found = match.good > 0;
    const auto fit = is_found ? result.tracks.fits[match.longest] : reko::Row<reko::HelixStateFields>{};
    const auto time = is_found ? result.tracks.times[match.longest] : reko::Row<reko::TrackTimeFields>{};
    const bool has_field = is_found && result.tracks.momenta.charge[match.longest] != 0;
    const bool has_time = time.source != TimeSource::none && !truth.collisions.empty();
    const double true_time = has_time ? truth.collisions[p.collision].time : 0;
    table.add_row(number, match.particle, species_names.at(static_cast<std::size_t>(p.species)),
                  origin_names.at(static_cast<std::size_t>(p.origin)), int{p.charge}, p.pt, p.eta, p.phi, p.clusters,
                  match.is_findable, match.is_in_headline, match.is_on_ramp, is_found, is_found ? match.good - 1 : 0,
                  match.fake, common::cell_if(is_found, match.longest),
                  common::cell_if(has_field, fit.helix.q_over_pt - static_cast<float>(p.charge) / p.inner_pt),
                  common::cell_if(has_field, std::sqrt(fit.covariance(4, 4))),
                  common::cell_if(has_time, static_cast<float>(time.t0 - true_time)),
                  common::cell_if(has_time, time.error));
  }
}

}  // namespace

Details::Details(common::RunLog& log)
    : log_(&log),
      hits_(log.add_detail_table("hit_positions", hit_position_columns)),
      particles_(log.add_detail_table("true_particles", true_particle_columns)) {}

void Details::add_hits(std::uint64_t number, const Event& event, int run) const {
  if (!hits_) return;
  log_->add_later(36 * event.data.row.size(), [table = hits_, number, &event, run](common::Sheet& sheet) {
    write_clusters(sheet[table], number, event, layout_of_run(run));
    write_points(sheet[table], number, event);
  });
}

void Details::add_particles(std::uint64_t number, const Truth& truth, const SharedResult& result) const {
  if (!particles_) return;
  log_->add_later(128 * truth.particles.size(), [table = particles_, number, &truth, result](common::Sheet& sheet) {
    write_particles(sheet[table], number, truth, *result);
  });
}

}  // namespace alice
