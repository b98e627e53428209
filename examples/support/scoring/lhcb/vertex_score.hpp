// SPDX-License-Identifier: Apache-2.0
// Primary vertices against truth, by Allen's convention. Rates are fractions, and NaN where there is nothing to count.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"
#include "support/scoring/spread.hpp"

namespace lhcb {

struct VertexCounts {
  std::uint64_t reconstructible = 0;  // true vertices of 4 or more tracks
  std::uint64_t found = 0;            // true vertices with a match, of any number of tracks

  /// Can exceed 1.
  [[nodiscard]] double efficiency() const;
  void merge(auto& merger) { merger.sum(reconstructible, found); }
};

/// Of one coordinate, in mm.
using Resolution = common::Spread<1>;

/// Sums over events. A fitted vertex matches the true one that is nearest in z, if that is within 5 of its sigma_z.
/// Matching sees all vertices; then true ones count if their z is in [z_min, z_max), and false ones likewise.
struct VertexScore {
  double z_min = -std::numeric_limits<double>::infinity();
  double z_max = std::numeric_limits<double>::infinity();

  VertexCounts isolated{}, close{};  // close: within 10 mm of another true vertex
  std::uint64_t found_small = 0;     // those of the found that are not reconstructible
  std::uint64_t false_vertices = 0;
  std::uint64_t clones = 0;                // matches beyond a true vertex's first
  std::array<Resolution, 3> resolution{};  // in x, y and z, of each true vertex's nearest match

  void add(std::span<const Vertex> truth, const Vertices& fitted);
  void merge(auto& merger) { merger.sum(isolated, close, found_small, false_vertices, clones, resolution); }

  [[nodiscard]] VertexCounts all() const;
  [[nodiscard]] double false_rate() const;
};

}  // namespace lhcb
