// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/lhcb/vertex_score.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "support/app/rates.hpp"
#include "support/scoring/lhcb/matching.hpp"

namespace lhcb {
namespace {

constexpr int min_vertex_tracks = 4;
constexpr double isolation_distance = 10;
constexpr double match_sigmas = 5;

bool is_isolated(std::span<const Vertex> truth, const Vertex& vertex) {
  return std::ranges::none_of(truth, [&](const Vertex& other) {
    return &other != &vertex && std::abs(other.z - vertex.z) <= isolation_distance;
  });
}

}  // namespace

double VertexCounts::efficiency() const { return common::ratio(found, reconstructible); }

VertexMatches match_vertices(std::span<const Vertex> truth, const Vertices& fitted) {
  VertexMatches matches;
  matches.vertices.reserve(truth.size());
  for (const Vertex& vertex : truth) {
    matches.vertices.push_back(
        {.is_reconstructible = vertex.tracks >= min_vertex_tracks, .is_isolated = is_isolated(truth, vertex)});
  }
  for (const auto& fit : fitted) {
    const auto distance = [&](const Vertex& vertex) { return std::abs(vertex.z - fit.z); };
    const auto nearest = std::ranges::min_element(truth, {}, distance);
    if (nearest == truth.end() || !(distance(*nearest) < match_sigmas * std::sqrt(fit.var_z))) {
      matches.unmatched_z.push_back(fit.z);
      continue;
    }
    VertexMatch& match = matches.vertices[nearest - truth.begin()];
    ++match.count;
    if (!match.nearest || distance(*nearest) < std::abs(nearest->z - match.nearest->z)) match.nearest = fit;
  }
  return matches;
}

void VertexScore::add(std::span<const Vertex> truth, const Vertices& fitted) {
  const auto in_range = [&](double z) { return z >= z_min && z < z_max; };
  const VertexMatches matches = match_vertices(truth, fitted);
  for (const float z : matches.unmatched_z) false_vertices += in_range(z) ? 1 : 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const Vertex& vertex = truth[i];
    if (!in_range(vertex.z)) continue;
    const VertexMatch& match = matches.vertices[i];
    VertexCounts& counts = match.is_isolated ? isolated : close;
    counts.reconstructible += match.is_reconstructible ? 1 : 0;
    if (!match.nearest) continue;
    ++counts.found;
    clones += match.count - 1;
    found_small += match.is_reconstructible ? 0 : 1;
    resolution[0].add(match.nearest->x - vertex.x);
    resolution[1].add(match.nearest->y - vertex.y);
    resolution[2].add(match.nearest->z - vertex.z);
  }
}

VertexCounts VertexScore::all() const {
  return {isolated.reconstructible + close.reconstructible, isolated.found + close.found};
}

double VertexScore::false_rate() const { return common::ratio(false_vertices, false_vertices + all().found); }

}  // namespace lhcb
