// SPDX-License-Identifier: Apache-2.0
#include "alice/simulation/rows.hpp"

#include <algorithm>
#include <cmath>

namespace alice::simulation {
namespace {

constexpr double max_shift = 0.5;
constexpr double least_cos_phi = 0.34202;  // 70 degrees

bool is_inside(const Vector& local) { return std::abs(local.y) < local.x * std::tan(sector_angle / 2); }

/// On the side of positive z.
int sector_at(const Vector& global) {
  const auto signed_sector = static_cast<int>(std::floor(std::atan2(global.y, global.x) / sector_angle));
  return (signed_sector + sectors_per_side) % sectors_per_side;
}

}  // namespace

double row_shift(int sector, const Vector& local) {
  return max_shift * std::sin(3 * alpha_of(sector) + local.x / 60 + local.y / 80 + local.z / 150);
}

RowPlanes::RowPlanes(const Layout& layout) {
  for (int row = 0; row < layout.rows(); ++row) row_x_.push_back(layout.x(row));
  for (int sector = 0; sector < sectors_per_side; ++sector) {
    cos_alpha_[sector] = std::cos(alpha_of(sector));
    sin_alpha_[sector] = std::sin(alpha_of(sector));
  }
}

Vector RowPlanes::to_local(int sector, const Vector& global) const {
  const double c = cos_alpha_[sector], s = sin_alpha_[sector];
  return {c * global.x + s * global.y, c * global.y - s * global.x, global.z};
}

void RowPlanes::cross(std::span<const Step> path, std::vector<Crossing>& crossings) const {
  crossings.clear();
  if (path.empty()) return;
  int from = sector_at(path.front().from);
  for (const Step& step : path) {
    const int to = is_inside(to_local(from, step.to)) ? from : sector_at(step.to);
    if (std::max(step.from.transverse(), step.to.transverse()) > row_x_.front() - max_shift) {
      cross_in_sector(from, step, crossings);
      if (to != from) cross_in_sector(to, step, crossings);
    }
    from = to;
  }
}

void RowPlanes::cross_in_sector(int sector, const Step& global, std::vector<Crossing>& crossings) const {
  const Step step{to_local(sector, global.from), to_local(sector, global.to), to_local(sector, global.from_direction),
                  to_local(sector, global.to_direction), global.length};
  const double from_shift = row_shift(sector, step.from), to_shift = row_shift(sector, step.to);
  const double from = step.from.x - from_shift, to = step.to.x - to_shift;
  const auto first = std::ranges::lower_bound(row_x_, std::min(from, to));
  for (auto row = first; row != row_x_.end() && *row < std::max(from, to); ++row) {
    double share = (*row - from) / (to - from);
    for (int round = 0; round < 3; ++round) {  // Newton's method, with the shift linear along the step
      const double miss = step.position(share).x - std::lerp(from_shift, to_shift, share) - *row;
      const double slope = step.length * step.direction(share).x - (to_shift - from_shift);
      if (slope != 0) share = std::clamp(share - miss / slope, 0.0, 1.0);
    }
    const Vector position = step.position(share), direction = step.direction(share);
    if (is_inside(position) && std::abs(position.z) < full_drift_length &&
        std::abs(direction.x) > least_cos_phi * direction.transverse()) {
      crossings.push_back({position.z < 0 ? sector + sectors_per_side : sector, static_cast<int>(row - row_x_.begin()),
                           position, direction, global.momentum * direction.transverse(), global.beta_gamma});
    }
  }
}

}  // namespace alice::simulation
