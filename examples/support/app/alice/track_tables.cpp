// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/track_tables.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "support/io/cells.hpp"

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
  for (std::size_t i = 0; vertices_ != nullptr && i < result.vertices.size(); ++i) {
    const FittedVertex& v = result.vertices[i];
    vertices_->add_row(event, i, v.x, v.y, v.z, v.sigma_x, v.sigma_y, v.sigma_z, v.tracks);
  }
  for (std::size_t i = 0; i < result.tracks.size(); ++i) {
    const Track& t = result.tracks[i];
    const std::size_t its_hits = count_points(t.its_hits), trd_hits = count_points(t.trd_hits);
    counts_.its_hits += its_hits;
    counts_.trd_hits += trd_hits;
    if (tracks_ == nullptr) continue;

    const std::uint64_t track = first_track + i;
    const auto& c = t.covariance;
    const std::size_t first = result.hit_offsets[i];
    const auto hits = std::span(result.hits).subspan(first, result.hit_offsets[i + 1] - first);
    const bool has_time = t.time_source != TimeSource::none, has_dedx = t.dedx_clusters > 0;
    tracks_->add_row(event, track, t.chi2, t.ndf, t.alpha, t.x, t.y, t.z, t.sin_phi, t.tan_dip, t.q_over_pt, c[0], c[2],
                     c[5], c[9], c[14], t.charge, t.px, t.py, t.pz, t.vx, t.vy, t.vz, hits.size(), t.legs, c[1], c[3],
                     c[4], c[6], c[7], c[8], c[10], c[11], c[12], c[13], cell_if(has_time, origin + t.t0),
                     cell_if(has_time, t.t0_error), time_source_names.at(static_cast<std::size_t>(t.time_source)),
                     cell_if(has_dedx, t.dedx), cell_if(has_dedx, t.dedx_clusters), its_hits, trd_hits, t.mass);
    for (const std::uint32_t hit : hits) hits_->add_row(event, track, hit);
    for (const auto& [detector, points] : {std::pair{"its", t.its_hits}, {"trd", t.trd_hits}}) {
      for (std::size_t layer = 0; layer < points.size(); ++layer) {
        if (points[layer] != no_point) points_->add_row(event, track, detector, layer, points[layer]);
      }
    }
  }
}

}  // namespace alice
