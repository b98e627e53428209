// SPDX-License-Identifier: Apache-2.0
// Where a path crosses the pad rows.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "alice/detector.hpp"
#include "support/toys/alice/distortions.hpp"
#include "support/toys/alice/flight.hpp"

namespace alice::simulation {

/// A point of a path, in its sector's frame.
struct Crossing {
  int sector = 0, row = 0;
  Vector position, direction;
  double pt = 0;
  double beta_gamma = 0;
  Vector shift{};  // the position less the one that is read
};

/// How far the points that a row reads lie from its nominal x: smooth within a sector, and 0.5 cm at most.
double row_shift(int sector, const Vector& local);

class RowPlanes {
 public:
  /// Without `distortions` the rows are bent by row_shift, and read true positions. With them, even if they are 0, a
  /// row reads the points that they move to its nominal x.
  explicit RowPlanes(const Layout& layout, std::optional<Distortions> distortions = {});

  /// Replaces `crossings` with those within 70 degrees of a row's normal, inwards or outwards.
  void cross(std::span<const Step> path, std::vector<Crossing>& crossings) const;

 private:
  [[nodiscard]] Vector to_local(int sector, const Vector& global) const;
  [[nodiscard]] Vector shift_at(const Vector& global) const;
  /// `shifts` are global, at the step's ends.
  void cross_in_sector(int sector, const Step& global, const std::array<Vector, 2>& shifts,
                       std::vector<Crossing>& crossings) const;

  std::optional<Distortions> distortions_;
  std::vector<double> row_x_;
  std::array<double, sectors_per_side> cos_alpha_{}, sin_alpha_{};
};

}  // namespace alice::simulation
