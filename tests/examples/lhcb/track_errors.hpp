// SPDX-License-Identifier: Apache-2.0
// The figures by which the simulation's tracks and vertices are compared with LHCb's. Lengths are mm.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lhcb/occupancy.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb::test {

using Track = reko::Row<reko::LineStateFields>;

/// By how many of its own errors a track misses a vertex. `along` is also the pull of its z.
struct Miss {
  double across, along;

  Miss(const Track& track, const Vertex& vertex) {
    const double dx = track.x + track.tx * (vertex.z - track.z) - vertex.x;
    const double dy = track.y + track.ty * (vertex.z - track.z) - vertex.y;
    const double unit = std::hypot(track.tx, track.ty) * std::sqrt(track.var_position);
    across = std::abs(dx * track.ty - dy * track.tx) / unit;
    along = std::abs(dx * track.tx + dy * track.ty) / unit;
  }

  [[nodiscard]] double chi2() const { return across * across + along * along; }
};

inline double z_error_of(const Track& track) { return std::sqrt(track.var_position) / std::hypot(track.tx, track.ty); }

inline bool meets_beam(const Track& track) {
  return z_error_of(track) < 2 && std::max(std::abs(track.x), std::abs(track.y)) < 4 * std::sqrt(track.var_position);
}

/// Least squares with weights that fade at a chi2 of 9, one coordinate at a time.
inline Vertex settle_vertex(Vertex vertex, std::span<const Track> tracks) {
  for (int step = 0; step < 12; ++step) {
    double x = 0, y = 0, z = 0, weights = 1e-9, z_weights = 1e-9;
    for (const Track& track : tracks) {
      const double weight = 1 / (1 + std::exp(std::min(Miss(track, vertex).chi2() - 9, 80.0) / 2)) / track.var_position;
      const double dx = track.x + track.tx * (vertex.z - track.z) - vertex.x;
      const double dy = track.y + track.ty * (vertex.z - track.z) - vertex.y;
      x += weight * dx;
      y += weight * dy;
      z -= weight * (dx * track.tx + dy * track.ty);
      weights += weight;
      z_weights += weight * (track.tx * track.tx + track.ty * track.ty);
    }
    vertex = {0, vertex.x + x / weights, vertex.y + y / weights, vertex.z + z / z_weights};
  }
  return vertex;
}

/// Vertices of five or more tracks, 2 mm or more apart, for events whose truth has none: the densest place first, then
/// again without its tracks. It shares nothing with the library's finders, so changing them moves no figure.
inline std::vector<Vertex> plain_vertices(std::vector<Track> tracks) {
  std::erase_if(tracks, [](const Track& track) { return !meets_beam(track); });
  std::vector<Vertex> vertices;
  while (!tracks.empty()) {
    std::vector<std::ptrdiff_t> neighbours;
    neighbours.reserve(tracks.size());
    for (const Track& centre : tracks) {
      neighbours.push_back(std::ranges::count_if(
          tracks, [&](const Track& track) { return std::abs(track.z - centre.z) < 2 * z_error_of(track) + 0.1; }));
    }
    const auto densest = tracks.begin() + (std::ranges::max_element(neighbours) - neighbours.begin());
    const Vertex vertex = settle_vertex({.z = densest->z}, tracks);
    if (std::ranges::count_if(tracks, [&](const Track& track) { return Miss(track, vertex).chi2() < 9; }) >= 5 &&
        std::ranges::none_of(vertices, [&](const Vertex& other) { return std::abs(other.z - vertex.z) < 2; })) {
      vertices.push_back(vertex);
    }
    tracks.erase(densest);
    std::erase_if(tracks, [&](const Track& track) { return Miss(track, vertex).chi2() < 25; });
  }
  return vertices;
}

class TrackErrors {
 public:
  /// Each track is judged against the vertex that suits it best.
  void add(std::span<const Track> tracks, std::vector<Vertex> vertices) {
    if (vertices.empty()) return;
    events_ += 1;
    for (Vertex& vertex : vertices) vertex.tracks = 0;
    std::set<double> intervals;
    for (const Track& track : tracks) {
      Vertex& best = *std::ranges::min_element(vertices, {}, [&](const Vertex& v) { return Miss(track, v).chi2(); });
      const Miss miss(track, best);
      const bool is_stray = miss.chi2() > 25;
      best.tracks += is_stray ? 0 : 1;
      strays_ += is_stray ? 1 : 0;
      errors_.push_back(std::sqrt(track.var_position));
      impact_pulls_.push_back(miss.across);
      z_pulls_.push_back(miss.along);
      for (const double z : {track.z - 2.5, track.z + 2.5}) {
        if (meets_beam(track) && std::abs(z) < 200) intervals.insert(std::floor(z / 10));
      }
    }
    intervals_ += static_cast<double>(intervals.size());
    for (const Vertex& vertex : vertices) {
      sizes_.push_back(vertex.tracks);
      z_squares_ += vertex.z * vertex.z;
      if (vertex.tracks >= 20) {
        large_vertices_ += 1;
        radius_squares_ += vertex.x * vertex.x + vertex.y * vertex.y;
      }
    }
  }

  [[nodiscard]] std::map<std::string, double> figures() const {
    const auto vertices = static_cast<double>(sizes_.size());
    std::map<std::string, double> all{
        {"tracks from no vertex, %", 100 * strays_ / static_cast<double>(errors_.size())},
        {"vertices", vertices / events_},
        {"vertex spread in z, mm", std::sqrt(z_squares_ / vertices)},
        {"vertex spread in x and y, um", 1000 * std::sqrt(radius_squares_ / 2 / large_vertices_)},
        {"occupied intervals, %", 100 * intervals_ / 40 / events_}};
    const auto name = [](const std::string& what, int percent) {
      return what + ", percentile " + std::to_string(percent);
    };
    for (const int percent : {5, 25, 50, 75, 95}) {
      all[name("stated error in um", percent)] = 1000 * percentile(errors_, percent);
    }
    for (const int percent : {50, 68, 90, 95}) {
      all[name("pull of impact parameter", percent)] = percentile(impact_pulls_, percent);
      all[name("pull of z", percent)] = percentile(z_pulls_, percent);
    }
    for (const int percent : {10, 50, 90}) {
      all[name("tracks per vertex", percent)] = percentile(sizes_, percent);
    }
    return all;
  }

 private:
  double events_ = 0, strays_ = 0, intervals_ = 0, z_squares_ = 0, large_vertices_ = 0, radius_squares_ = 0;
  std::vector<double> errors_, impact_pulls_, z_pulls_, sizes_;
};

}  // namespace lhcb::test
