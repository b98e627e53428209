// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/rows.hpp"

#include <algorithm>
#include <cmath>

namespace alice::simulation {
namespace {

constexpr double max_shift = 0.5;
constexpr double largest_miss = 0.002;     // of a row, by a crossing with distortions
constexpr double least_cos_phi = 0.34202;  // 70 degrees

bool is_inside(const Vector& local) { return std::abs(local.y) < local.x * std::tan(sector_angle / 2); }

}  // namespace

double row_shift(int sector, const Vector& local) {
  return max_shift * std::sin(3 * alpha_of(sector) + local.x / 60 + local.y / 80 + local.z / 150);
}

RowPlanes::RowPlanes(const Layout& layout, std::optional<Distortions> distortions) : distortions_(distortions) {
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

Vector RowPlanes::shift_at(const Vector& global) const {
  return distortions_ ? distortions_->shift_at(global) : Vector{};
}

void RowPlanes::cross(std::span<const Step> path, std::vector<Crossing>& crossings) const {
  crossings.clear();
  if (path.empty()) return;
  const double min_radius = row_x_.front() - (distortions_ ? distortions_->largest : max_shift);
  std::array<Vector, 2> shifts{Vector{}, shift_at(path.front().from)};
  int from = sector_at(path.front().from - shifts[1]);
  for (const Step& step : path) {
    shifts = {shifts[1], shift_at(step.to)};
    const int to = is_inside(to_local(from, step.to - shifts[1])) ? from : sector_at(step.to - shifts[1]);
    if (std::max(step.from.transverse(), step.to.transverse()) > min_radius) {
      cross_in_sector(from, step, shifts, crossings);
      if (to != from) cross_in_sector(to, step, shifts, crossings);
    }
    from = to;
  }
}

void RowPlanes::cross_in_sector(int sector, const Step& global, const std::array<Vector, 2>& shifts,
                                std::vector<Crossing>& crossings) const {
  const Step step{to_local(sector, global.from), to_local(sector, global.to), to_local(sector, global.from_direction),
                  to_local(sector, global.to_direction), global.length};
  const double from_shift = distortions_ ? to_local(sector, shifts[0]).x : row_shift(sector, step.from);
  const double to_shift = distortions_ ? to_local(sector, shifts[1]).x : row_shift(sector, step.to);
  const double from = step.from.x - from_shift, to = step.to.x - to_shift;
  const auto first = std::ranges::lower_bound(row_x_, std::min(from, to));
  for (auto row = first; row != row_x_.end() && *row < std::max(from, to); ++row) {
    double share = (*row - from) / (to - from);
    for (int round = 0; round < 3; ++round) {  // Newton's method, with the shift linear along the step
      const double miss = step.position(share).x - std::lerp(from_shift, to_shift, share) - *row;
      const double slope = step.length * step.direction(share).x - (to_shift - from_shift);
      if (slope != 0) share = std::clamp(share - miss / slope, 0.0, 1.0);
    }
    Vector shift;
    if (distortions_ &&
        distortions_->largest > 0) {  // then with the shift itself, which jumps at the central electrode
      double miss = 0;
      for (int round = 0; round < 5; ++round) {
        shift = to_local(sector, shift_at(global.position(share)));
        miss = step.position(share).x - shift.x - *row;
        if (std::abs(miss) < largest_miss) break;
        share = std::clamp(share - miss / (step.length * step.direction(share).x), -0.2, 1.2);
      }
      if (!(std::abs(miss) < largest_miss)) continue;
    }
    const Vector position = step.position(share), direction = step.direction(share);
    if (is_inside(position - shift) && std::abs(position.z) < full_drift_length &&
        std::abs(direction.x) > least_cos_phi * direction.transverse()) {
      crossings.push_back({position.z < 0 ? sector + sectors_per_side : sector, static_cast<int>(row - row_x_.begin()),
                           position, direction, global.momentum * direction.transverse(), global.beta_gamma, shift});
    }
  }
}

}  // namespace alice::simulation
