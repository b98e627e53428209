// SPDX-License-Identifier: Apache-2.0
// From a particle's path through the silicon to lit pixels.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "lhcb/detector.hpp"
#include "support/toys/lhcb/flight.hpp"
#include "support/toys/random.hpp"

namespace lhcb::simulation {

inline constexpr std::uint32_t no_particle = std::numeric_limits<std::uint32_t>::max();

constexpr std::uint32_t pixel_address(int sensor, int column, int row) {
  return static_cast<std::uint32_t>(sensor << 18 | column << 8 | row);
}

struct LitPixel {
  std::uint32_t address;  // a channel ID without its type
  std::uint32_t particle;

  [[nodiscard]] int sensor() const { return static_cast<int>(address >> 18U); }
  [[nodiscard]] int column() const { return static_cast<int>(address >> 8U & 0x3FFU); }
  [[nodiscard]] int row() const { return static_cast<int>(address & 0xFFU); }
};

/// All sensors during one event. `geometry` must outlive this object.
class Sensors {
 public:
  Sensors(const Geometry& geometry, double hit_efficiency);

  [[nodiscard]] double module_z(int module) const { return module_z_[module]; }

  /// Bit i is set if the line of `flight` passes through the pixels of the module's sensor i.
  [[nodiscard]] unsigned crossed_sensors(int module, const Flight& flight) const;

  /// Shares charge among the pixels along the path, and lights those above threshold.
  void deposit(int sensor, const Flight& flight, std::uint32_t particle, common::Random& random);

  void add_noise(double mean_pixels, common::Random& random);

  /// In rising address. A pixel appears once for each particle that lit it.
  std::vector<LitPixel> take_pixels();

 private:
  struct Local {
    double u, v;  // along the columns and along the rows
  };
  struct Charge {
    std::uint32_t address;
    double amount;  // 1 for a fast particle that crosses squarely
  };

  [[nodiscard]] Local rotate(int sensor, double x, double y) const;
  [[nodiscard]] Local crossing(int sensor, const Vector& origin, const Vector& slopes) const;
  [[nodiscard]] bool contains(Local point) const;
  void collect(int sensor, Local point, double amount);
  void add_curling_electron(int sensor, Local start, common::Random& random);

  const Geometry* geometry_;
  double hit_efficiency_;
  std::array<double, sensor_columns + 1> column_edges_{};
  std::array<double, module_count> module_z_{};
  std::vector<Charge> charges_;  // of one deposit
  std::vector<LitPixel> pixels_;
};

}  // namespace lhcb::simulation
