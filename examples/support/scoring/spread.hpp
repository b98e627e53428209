// SPDX-License-Identifier: Apache-2.0
// The mean and widths of residuals or pulls. Each is NaN where there is nothing to count.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/app/rates.hpp"

namespace common {

/// core() is known to 1 / 5000 of `range`.
template <int range>
class Spread {
 public:
  void add(double value) {
    ++count_;
    sum_ += value;
    sum_of_squares_ += value * value;
    if (const double steps = std::abs(value) / step; steps < static_cast<double>(within_step_.size())) {
      ++within_step_[static_cast<std::size_t>(steps)];
    }
  }
  void merge(auto& merger) { merger.sum(within_step_, count_, sum_, sum_of_squares_); }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double mean() const { return ratio(sum_, count_); }
  /// About 0.
  [[nodiscard]] double rms() const { return std::sqrt(sum_of_squares_ * ratio(1, count_)); }
  /// The distance from 0 within which 68.3 % of the values lie. NaN from `range`.
  [[nodiscard]] double core() const {
    std::uint64_t within = 0;
    for (std::size_t i = 0; i < within_step_.size(); ++i) {
      within += within_step_[i];
      if (ratio(within, count_) >= 0.6827) return (static_cast<double>(i) + 0.5) * step;
    }
    return std::numeric_limits<double>::quiet_NaN();
  }

 private:
  static constexpr double step = range / 5000.0;
  std::vector<std::uint64_t> within_step_ = std::vector<std::uint64_t>(5000);
  std::uint64_t count_ = 0;
  double sum_ = 0, sum_of_squares_ = 0;
};

}  // namespace common
