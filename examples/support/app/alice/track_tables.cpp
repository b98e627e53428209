// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/track_tables.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace alice {
namespace {

using common::cell_if;

constexpr const char* track_columns =
    "event,track,chi2,ndf,alpha,x,y,z,sin_phi,tan_dip,q_over_pt,var_y,var_z,var_sin_phi,var_tan_dip,var_q_over_pt,"
    "charge,px,py,pz,vx,vy,vz,hits,legs,cov_y_z,cov_y_sin_phi,cov_z_sin_phi,cov_y_tan_dip,cov_z_tan_dip,"
    "cov_sin_phi_tan_dip,cov_y_q_over_pt,cov_z_q_over_pt,cov_sin_phi_q_over_pt,cov_tan_dip_q_over_pt,"
    "t0,t0_error,t0_source,dedx,dedx_clusters,its_hits,trd_hits,mass";

// In the order of TimeSource.
constexpr std::array time_source_names{"", "drift_volume", "beam_line", "central_electrode", "its"};

std::size_t count_points(std::span<const std::uint32_t> points) {
  return points.size() - static_cast<std::size_t>(std::ranges::count(points, no_point));
}

}  // namespace

TrackTables::TrackTables(common::RunLog& log)
    : tracks_(log.add_table("tracks.csv", track_columns)),
      hits_(log.add_table("track_hits.csv", "event,track,hit")),
      points_(log.add_table("track_points.csv", "event,track,detector,layer,hit")),
      vertices_(log.add_table("vertices.csv", "event,vertex,x,y,z,sigma_x,sigma_y,sigma_z,tracks")) {}

void TrackTables::add(std::uint64_t event, const EventResult& result, std::uint64_t first_track, double origin) {
  counts_.tracks += result.tracks.size();
  counts_.hits += result.hits.size();
  counts_.vertices += result.vertices.size();
  const Tracks& tracks = result.tracks;
  const auto its_hits = [&](std::size_t t) { return count_points(tracks.its_hits[t]); };
  const auto trd_hits = [&](std::size_t t) { return count_points(tracks.trd_hits[t]); };
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    counts_.its_hits += its_hits(t);
    counts_.trd_hits += trd_hits(t);
  }
  if (tracks_ == nullptr) return;

  const auto if_timed = [&](std::size_t t, auto value) {
    return cell_if(tracks.times.source[t] != TimeSource::none, value);
  };
  const auto if_charged = [&](std::size_t t, auto value) { return cell_if(tracks.losses.hits[t] > 0, value); };
  tracks_->add_rows(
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
       {"its_hits", its_hits},
       {"trd_hits", trd_hits},
       {"mass", tracks.masses}},
      tracks.fits, tracks.momenta);
  result.write_hits(*hits_, event, first_track);
  common::write_vertices(*vertices_, event, {"vertex", common::row_number}, result.vertices);
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    for (const auto& [detector, points] : {std::pair{"its", tracks.its_hits[t]}, {"trd", tracks.trd_hits[t]}}) {
      for (std::size_t layer = 0; layer < points.size(); ++layer) {
        if (points[layer] != no_point) points_->add_row(event, first_track + t, detector, layer, points[layer]);
      }
    }
  }
}

}  // namespace alice
