// SPDX-License-Identifier: Apache-2.0
#include "support/app/lhcb/details.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <tuple>

#include "support/scoring/lhcb/matching.hpp"

namespace lhcb {
namespace {

using common::Cell;
using common::no_value;

common::ColumnList true_particle_columns() {
  common::ColumnList columns{{Cell::u32, "particle"},      {Cell::i64, "pid?"},
                             {Cell::f32, "p?,pt?", "MeV"}, {Cell::f32, "eta?"},
                             {Cell::f32, "phi?", "rad"},   {Cell::u8, "found"},
                             {Cell::u32, "clones,track?"}, {Cell::f32, "tx_residual?,ty_residual?,slope_error?"}};
  for (const std::string_view category : category_names) columns.push_back({Cell::u8, "in_" + std::string(category)});
  return columns;
}

const common::ColumnList true_vertex_columns{
    {.type = Cell::word, .name = "finder", .width = 8},
    {Cell::u32, "vertex"},
    {Cell::f64, "x,y,z", "mm"},
    {Cell::i32, "tracks"},
    {Cell::u8, "reconstructible,isolated,found"},
    {Cell::u32, "clones"},
    {Cell::f32, "x_residual?,y_residual?,z_residual?,x_error?,y_error?,z_error?", "mm"}};

}  // namespace

Details::Details(const Settings& settings, common::RunLog& log)
    : runs_(settings.vertices.runs),
      peaks_(settings.vertices.peaks),
      log_(&log),
      hits_(log.add_detail_table("hit_positions", {{Cell::u32, "hit"}, {Cell::f32, "x,y,z", "mm"}})),
      particles_(log.add_detail_table("true_particles", true_particle_columns())),
      vertices_(log.add_detail_table("true_vertices", true_vertex_columns)),
      histogram_(
          log.add_detail_table("pvfinder_bins", {{Cell::i32, "bin"}, {Cell::f32, "z", "mm"}, {Cell::f32, "height"}})) {}

void Details::record(std::uint64_t number, const Event& event, const EventResult& result) const {
  if (!hits_) return;
  log_->add_later(32 * result.hit_positions.size(), [*this, number, &event, &result](common::Sheet& sheet) {
    sheet[hits_].add_rows(0, result.hit_positions.size(), {{"event", number}, {"hit", result.hit_positions.id}},
                          result.hit_positions);
    write_histogram(sheet[histogram_], number, result);
    if (!event.truth) return;
    write_particles(sheet[particles_], number, *event.truth, result);
    for (const Finder finder : finders) {
      if (runs_[finder]) write_vertices(sheet[vertices_], number, finder, *event.truth, result);
    }
  });
}

void Details::write_histogram(common::Rows& rows, std::uint64_t number, const EventResult& result) const {
  for (std::size_t i = 0; i < result.histogram.size(); ++i) {
    if (result.histogram[i] < min_listed_height) continue;
    const int bin = static_cast<int>(i) - reko::PvGrid::intervals_below * reko::PvGrid::interval_bins;
    const float seen = peaks_.grid_start + (static_cast<float>(bin) + 0.5F) * reko::PvGrid::bin_length;
    const float z =
        seen < peaks_.gas.below_z ? peaks_.gas.below_z + (seen - peaks_.gas.below_z) * peaks_.gas.scale : seen;
    rows.add_row(number, bin, z, result.histogram[i]);
  }
}

void Details::write_particles(common::Rows& rows, std::uint64_t number, const Truth& truth, const EventResult& result) {
  using common::cell_if;
  const TrackMatches matches = match_tracks(truth, result);
  const bool is_known = !truth.hits_only;
  for (std::size_t i = 0; i < truth.particles.size(); ++i) {
    const ParticleMatch& match = matches.particles[i];
    if (std::ranges::none_of(match.categories, std::identity{})) continue;
    const Particle& p = truth.particles[i];
    const bool is_found = match.count > 0;
    const auto track = is_found ? result.tracks[match.best] : reko::Row<reko::LineStateFields>{};
    const bool has_residual = is_found && is_known && track.status == reko::FitStatus::ok;
    const float slope = 1 / std::sinh(p.eta);
    const auto write = [&](auto... categories) {
      rows.add_row(number, i, cell_if(is_known, p.pid), cell_if(is_known, p.p), cell_if(is_known, p.pt),
                   cell_if(is_known, p.eta), cell_if(is_known, p.phi), is_found, is_found ? match.count - 1 : 0,
                   cell_if(is_found, match.best), cell_if(has_residual, track.tx - slope * std::cos(p.phi)),
                   cell_if(has_residual, track.ty - slope * std::sin(p.phi)),
                   cell_if(has_residual, std::sqrt(track.var_slope)), categories...);
    };
    std::apply(write, match.categories);
  }
}

void Details::write_vertices(common::Rows& rows, std::uint64_t number, Finder finder, const Truth& truth,
                             const EventResult& result) {
  const VertexMatches matches = match_vertices(truth.vertices, result.found[finder].vertices);
  for (std::size_t i = 0; i < truth.vertices.size(); ++i) {
    const Vertex& v = truth.vertices[i];
    const VertexMatch& match = matches.vertices[i];
    const auto write = [&](const auto&... found) {
      rows.add_row(number, name(finder), i, v.x, v.y, v.z, v.tracks, match.is_reconstructible, match.is_isolated,
                   found...);
    };
    if (const auto& fit = match.nearest) {
      write(true, match.count - 1, static_cast<float>(fit->x - v.x), static_cast<float>(fit->y - v.y),
            static_cast<float>(fit->z - v.z), std::sqrt(fit->var_x), std::sqrt(fit->var_y), std::sqrt(fit->var_z));
    } else {
      write(false, 0, no_value, no_value, no_value, no_value, no_value, no_value);
    }
  }
}

}  // namespace lhcb
