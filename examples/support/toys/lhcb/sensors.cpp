// SPDX-License-Identifier: Apache-2.0
#include "support/toys/lhcb/sensors.hpp"

#include <algorithm>
#include <utility>

namespace lhcb::simulation {
namespace {

constexpr double pitch = row_pitch;
constexpr double silicon_depth = 0.2;
constexpr double diffusion = 0.0055;  // half-width of the charge cloud
constexpr double threshold = 0.06;
constexpr int min_steps = 5;
constexpr double step_length = 0.02;  // across the sensor
constexpr double curl_chance = 0.03;  // that a soft electron wanders off inside the silicon

}  // namespace

Sensors::Sensors(const Geometry& geometry, double hit_efficiency)
    : geometry_(&geometry), hit_efficiency_(hit_efficiency) {
  column_edges_[0] = static_cast<double>(geometry.column_centre[0] - geometry.column_pitch[0] / 2);
  for (int column = 0; column < sensor_columns; ++column) {
    column_edges_[column + 1] = 2 * static_cast<double>(geometry.column_centre[column]) - column_edges_[column];
  }
  for (int sensor = 0; sensor < sensor_count; ++sensor) {
    module_z_[sensor / sensors_per_module] += static_cast<double>(geometry.placement[sensor][11]) / sensors_per_module;
  }
}

inline Sensors::Local Sensors::rotate(int sensor, double x, double y) const {
  const auto t = [&](int i) { return static_cast<double>(geometry_->placement[sensor][i]); };
  return {t(0) * x + t(3) * y, t(1) * x + t(4) * y};
}

inline Sensors::Local Sensors::crossing(int sensor, const Vector& origin, const Vector& slopes) const {
  const auto t = [&](int i) { return static_cast<double>(geometry_->placement[sensor][i]); };
  const Vector at = origin + (t(11) - origin.z) * slopes;
  return rotate(sensor, at.x - t(9), at.y - t(10));
}

inline bool Sensors::contains(Local point) const {
  const double margin_u = std::min(point.u - column_edges_.front(), column_edges_.back() - point.u);
  const double margin_v = std::min(point.v, sensor_rows * pitch - point.v);
  return std::min(margin_u, margin_v) > 0;
}

unsigned Sensors::crossed_sensors(int module, const Flight& flight) const {
  const Vector slopes = flight.slopes();
  unsigned crossed = 0;
  for (int i = 0; i < sensors_per_module; ++i) {
    crossed |= static_cast<unsigned>(contains(crossing(module * sensors_per_module + i, flight.position, slopes))) << i;
  }
  return crossed;
}

void Sensors::collect(int sensor, Local point, double amount) {
  if (!contains(point)) {
    return;
  }
  // No column is narrower than a row, so the guess is not too low.
  int column = std::min(static_cast<int>((point.u - column_edges_.front()) * (1 / pitch)), sensor_columns - 1);
  while (point.u < column_edges_[column]) {
    --column;
  }
  const std::uint32_t address =
      pixel_address(sensor, column, std::min(static_cast<int>(point.v * (1 / pitch)), sensor_rows - 1));
  const auto known =
      std::find_if(charges_.rbegin(), charges_.rend(), [&](const Charge& c) { return c.address == address; });
  if (known == charges_.rend()) {
    charges_.push_back({address, amount});
  } else {
    known->amount += amount;
  }
}

void Sensors::add_curling_electron(int sensor, Local start, common::Random& random) {
  constexpr double longest_range = 4;
  const double range = std::min(0.06 / std::pow(random.uniform(), 0.75), longest_range);
  double heading = random.angle();
  for (int step = static_cast<int>(range / step_length); step > 0; --step) {
    heading += random.uniform(-0.4, 0.4);
    start = {start.u + step_length * std::cos(heading), start.v + step_length * std::sin(heading)};
    collect(sensor, start, 2 * step_length / silicon_depth);
  }
}

void Sensors::deposit(int sensor, const Flight& flight, std::uint32_t particle, common::Random& random) {
  if (!random.chance(hit_efficiency_)) {
    return;
  }
  const Local middle = crossing(sensor, flight.position, flight.slopes());
  const double path = silicon_depth / flight.direction.z;
  const Local span = rotate(sensor, path * flight.direction.x, path * flight.direction.y);
  const int steps = min_steps + static_cast<int>(std::sqrt(span.u * span.u + span.v * span.v) / step_length);
  const double step_charge = std::abs(path) / silicon_depth / steps;
  charges_.clear();
  for (int step = 0; step < steps; ++step) {
    const double along = (step + 0.5) / steps - 0.5;
    const double u = middle.u + along * span.u + random.uniform(-diffusion, diffusion);
    const double v = middle.v + along * span.v + random.uniform(-diffusion, diffusion);
    collect(sensor, {u, v}, step_charge);
  }
  if (random.chance(curl_chance)) {
    add_curling_electron(sensor, middle, random);
  }
  for (const Charge& charge : charges_) {
    if (charge.amount > threshold) {
      pixels_.push_back({charge.address, particle});
    }
  }
}

void Sensors::add_noise(double mean_pixels, common::Random& random) {
  for (int count = random.poisson(mean_pixels); count > 0; --count) {
    const auto sensor = static_cast<int>(random.below(sensor_count));
    const auto column = static_cast<int>(random.below(sensor_columns));
    const auto row = static_cast<int>(random.below(sensor_rows));
    pixels_.push_back({pixel_address(sensor, column, row), no_particle});
  }
}

std::vector<LitPixel> Sensors::take_pixels() {
  const auto key = [](const LitPixel& pixel) { return std::uint64_t{pixel.address} << 32U | pixel.particle; };
  std::sort(pixels_.begin(), pixels_.end(), [&](const LitPixel& a, const LitPixel& b) { return key(a) < key(b); });
  return std::exchange(pixels_, {});
}

}  // namespace lhcb::simulation
