// SPDX-License-Identifier: Apache-2.0
// Random numbers for the simulations. The standard distributions differ between libraries; these do not.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace common {

/// SplitMix64. Each (seed, index) has its own sequence. Draw at most once in a function's arguments or an operator's
/// operands, since compilers evaluate those in different orders.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t index = 0) : state_(mix(mix(seed + increment) + index)) {}

  std::uint64_t bits() { return mix(state_ += increment); }

  /// In [0, count).
  std::uint64_t below(std::uint64_t count) { return bits() % count; }

  /// In (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double angle() { return uniform(-std::numbers::pi, std::numbers::pi); }
  bool chance(double probability) { return uniform() < probability; }

  /// With mean 1.
  double exponential() { return -std::log(uniform()); }

  /// With mean 0 and width 1, by Marsaglia's polar method.
  double normal() {
    if (has_spare_) {
      has_spare_ = false;
      return spare_;
    }
    while (true) {
      const double a = uniform(-1, 1);
      const double b = uniform(-1, 1);
      if (const double square = a * a + b * b; square < 1) {
        const double scale = std::sqrt(-2 * std::log(square) / square);
        spare_ = b * scale;
        has_spare_ = true;
        return a * scale;
      }
    }
  }

  /// Takes time in proportion to `mean`.
  int poisson(double mean) {
    int count = 0;
    double time = exponential();
    while (time < mean) {
      ++count;
      time += exponential();
    }
    return count;
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15;

  static std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EB;
    return value ^ (value >> 31U);
  }

  std::uint64_t state_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace common
