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

namespace lhcb {

struct VertexCounts {
  std::uint64_t reconstructible = 0;  // true vertices of 4 or more tracks
  std::uint64_t found = 0;            // true vertices with a match, of any number of tracks

  /// Can exceed 1.
  [[nodiscard]] double efficiency() const;
  void merge(auto& merger) { merger.sum(reconstructible, found); }
};

/// Of one coordinate, in mm.
class Resolution {
 public:
  void add(double residual);
  void merge(auto& merger) { merger.sum(within_step_, count_, sum_of_squares_); }

  [[nodiscard]] double rms() const;
  /// The distance within which 68.3 % of the residuals lie, to 0.2 um. NaN from 1 mm.
  [[nodiscard]] double core() const;

 private:
  static constexpr double step = 2e-4;
  std::vector<std::uint64_t> within_step_ = std::vector<std::uint64_t>(5000);
  std::uint64_t count_ = 0;
  double sum_of_squares_ = 0;
};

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
