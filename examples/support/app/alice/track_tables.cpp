// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/track_tables.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "support/results/common_tables.hpp"

namespace alice {
namespace {

using common::Cell;
using common::cell_if;

const common::ColumnList track_columns{{Cell::u32, "track"},
                                       {Cell::f32, "chi2"},
                                       {Cell::u16, "ndf"},
                                       {Cell::f32, "alpha", "rad"},
                                       {Cell::f32, "x,y,z", "cm"},
                                       {Cell::f32, "sin_phi,tan_dip"},
                                       {Cell::f32, "q_over_pt", "1/GeV"},
                                       {Cell::f32, "var_y,var_z", "cm^2"},
                                       {Cell::f32, "var_sin_phi,var_tan_dip"},
                                       {Cell::f32, "var_q_over_pt", "1/GeV^2"},
                                       {Cell::i8, "charge"},
                                       {Cell::f32, "px,py,pz", "GeV"},
                                       {Cell::f32, "vx,vy,vz", "cm"},
                                       {Cell::u32, "hits,legs"},
                                       {Cell::f32, "cov_y_z", "cm^2"},
                                       {Cell::f32, "cov_y_sin_phi,cov_z_sin_phi,cov_y_tan_dip,cov_z_tan_dip", "cm"},
                                       {Cell::f32, "cov_sin_phi_tan_dip"},
                                       {Cell::f32, "cov_y_q_over_pt,cov_z_q_over_pt", "cm/GeV"},
                                       {Cell::f32, "cov_sin_phi_q_over_pt,cov_tan_dip_q_over_pt", "1/GeV"},
                                       {Cell::f64, "t0?", "us"},
                                       {Cell::f32, "t0_error?", "us"},
                                       {Cell::word, "t0_source"},
                                       {Cell::f32, "dedx?"},
                                       {Cell::u32, "dedx_clusters?"},
                                       {Cell::u8, "its_hits,trd_hits"},
                                       {Cell::f32, "mass", "GeV"}};

const common::ColumnList track_point_columns{{Cell::u32, "track"},
                                             {.type = Cell::word, .name = "detector", .width = 3},
                                             {Cell::u8, "layer"},
                                             {Cell::u32, "hit"}};

// In the order of TimeSource.
constexpr std::array time_source_names{"", "drift_volume", "beam_line", "central_electrode", "its"};

std::size_t count_points(std::span<const std::uint32_t> points) {
  return points.size() - static_cast<std::size_t>(std::ranges::count(points, no_point));
}

void add_tracks(common::Rows& rows, std::uint64_t event, const EventResult& result, std::uint64_t first_track,
                double origin) {
  const Tracks& tracks = result.tracks;
  const auto if_timed = [&](std::size_t t, auto value) {
    return cell_if(tracks.times.source[t] != TimeSource::none, value);
  };
  const auto if_charged = [&](std::size_t t, auto value) { return cell_if(tracks.losses.hits[t] > 0, value); };
  rows.add_rows(
      0, tracks.size(),
      {{"event", event},
       {"track", [&](std::size_t t) { return first_track + t; }},
       {"hits", [&](std::size_t t) { return result.hits_of(t).size(); }},
       {"legs", tracks.legs},
       {"t0", [&](std::size_t t) { return if_timed(t, origin + tracks.times.t0[t]); }},
       {"t0_error", [&](std::size_t t) { return if_timed(t, tracks.times.error[t]); }},
       {"t0_source",
        [&](std::size_t t) { return time_source_names.at(static_cast<std::size_t>(tracks.times.source[t])); }},
       {"dedx", [&](std::size_t t) { return if_charged(t, tracks.losses.dedx[t]); }},
       {"dedx_clusters", [&](std::size_t t) { return if_charged(t, tracks.losses.hits[t]); }},
       {"its_hits", [&](std::size_t t) { return count_points(tracks.its_hits[t]); }},
       {"trd_hits", [&](std::size_t t) { return count_points(tracks.trd_hits[t]); }},
       {"mass", tracks.masses}},
      tracks.fits, tracks.momenta);
}

void add_track_points(common::Rows& rows, std::uint64_t event, const Tracks& tracks, std::uint64_t first_track) {
  std::vector<std::uint64_t> owners;
  std::vector<const char*> detectors;
  std::vector<std::uint32_t> layers, hits;
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    for (const auto& [detector, points] : {std::pair{"its", tracks.its_hits[t]}, {"trd", tracks.trd_hits[t]}}) {
      for (std::uint32_t layer = 0; layer < points.size(); ++layer) {
        if (points[layer] == no_point) continue;
        owners.push_back(first_track + t);
        detectors.push_back(detector);
        layers.push_back(layer);
        hits.push_back(points[layer]);
      }
    }
  }
  rows.add_rows(0, hits.size(),
                {{"event", event}, {"track", owners}, {"detector", detectors}, {"layer", layers}, {"hit", hits}});
}

}  // namespace

TrackTables::TrackTables(common::RunLog& log)
    : log_(&log),
      tracks_(log.add_table("tracks", track_columns)),
      hits_(log.add_table("track_hits", common::track_hit_columns)),
      points_(log.add_table("track_points", track_point_columns)),
      vertices_(log.add_table(
          "vertices",
          {{Cell::u32, "vertex"}, {Cell::f32, "x,y,z,sigma_x,sigma_y,sigma_z", "cm"}, {Cell::f32, "tracks"}})) {}

void TrackTables::add(std::uint64_t event, const SharedResult& result, std::uint64_t first_track, double origin) {
  const Tracks& tracks = result->tracks;
  counts_.tracks += tracks.size();
  counts_.hits += result->hits.size();
  counts_.vertices += result->vertices.size();
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    counts_.its_hits += count_points(tracks.its_hits[t]);
    counts_.trd_hits += count_points(tracks.trd_hits[t]);
  }
  log_->add_later(400 * tracks.size() + 16 * result->hits.size(), [=, *this](common::Sheet& sheet) {
    add_tracks(sheet[tracks_], event, *result, first_track, origin);
    common::add_track_hits(sheet[hits_], event, *result, first_track);
    add_track_points(sheet[points_], event, result->tracks, first_track);
    common::add_vertices(sheet[vertices_], event, {"vertex", common::row_number}, result->vertices);
  });
}

}  // namespace alice
