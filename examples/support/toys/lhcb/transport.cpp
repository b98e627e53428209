// SPDX-License-Identifier: Apache-2.0
#include "support/toys/lhcb/transport.hpp"

#include <bit>
#include <cstdint>
#include <utility>

#include "support/toys/lhcb/secondaries.hpp"

namespace lhcb::simulation {
namespace {

// Thicknesses are in radiation lengths.
constexpr double sensor_thickness = 0.010;  // with its chips and its share of the support
constexpr double outer_foil_thickness = 0.002;
constexpr double inner_foil_thickness = 0.012;  // where the foil folds round the modules' tips
constexpr double foil_radius = 3.5;
constexpr double inner_foil_radius = 7;
constexpr double foil_gap = 4;  // in z, before each pair of modules
constexpr double outer_radius = 56;
constexpr double min_cosine = 0.05;  // steeper particles meet no further sensor

// Chances in one radiation length.
constexpr double conversion_rate = 7.0 / 9;
constexpr double interaction_rate = 0.4;
constexpr double delta_ray_rate = 1.1;

constexpr double wide_scatter_share = 0.04;
constexpr double wide_scatter_factor = 5;

/// One particle on its way.
class Journey {
 public:
  Journey(std::uint32_t index, std::vector<Flight>& flights, Sensors& sensors, common::Random& random)
      : index_(index),
        flight_(flights[index]),
        forward_(flight_.direction.z > 0),
        depth_left_(random.exponential() / (is_photon() ? conversion_rate : interaction_rate)),
        flights_(&flights),
        sensors_(&sensors),
        random_(&random) {}

  void travel() {
    constexpr double whole_detector = 0.3;
    alive_ = on_course() && !(is_photon() && depth_left_ > whole_detector);
    for (int step = 0; alive_ && step < module_count; ++step) {
      const int module = forward_ ? step : module_count - 1 - step;
      const double z = sensors_->module_z(module);
      if (is_ahead(z)) {
        if (step % modules_per_pair == 0) {
          cross_foil(forward_ ? z - foil_gap : z + foil_gap);
        }
        cross_module(module);
      }
    }
  }

 private:
  [[nodiscard]] bool is_photon() const { return flight_.pid == pdg::photon; }
  [[nodiscard]] bool is_electron() const { return std::abs(flight_.pid) == pdg::electron; }
  [[nodiscard]] bool is_ahead(double z) const { return forward_ ? z > flight_.position.z : z < flight_.position.z; }
  [[nodiscard]] bool on_course() const { return (forward_ ? flight_.direction.z : -flight_.direction.z) > min_cosine; }

  void cross_foil(double z) {
    if (!is_ahead(z)) {
      return;
    }
    const Vector at = flight_.position = flight_.position_at(z);
    const double radius_squared = at.x * at.x + at.y * at.y;
    if (radius_squared > outer_radius * outer_radius) {
      alive_ = at.x * flight_.direction.x + at.y * flight_.direction.y < 0;
    } else if (radius_squared > inner_foil_radius * inner_foil_radius) {
      deferred_thickness_ += outer_foil_thickness;
    } else if (radius_squared > foil_radius * foil_radius) {
      cross_material(inner_foil_thickness);
    }
  }

  void cross_module(int module) {
    const unsigned crossed = alive_ ? sensors_->crossed_sensors(module, flight_) : 0;
    if (crossed == 0) {
      return;
    }
    for (unsigned left = is_photon() ? 0 : crossed; left != 0; left &= left - 1) {
      sensors_->deposit(module * sensors_per_module + std::countr_zero(left), flight_, index_, *random_);
    }
    flight_.position = flight_.position_at(sensors_->module_z(module));
    cross_material(sensor_thickness + std::exchange(deferred_thickness_, 0));
  }

  void cross_material(double thickness) {
    const double depth = thickness / std::abs(flight_.direction.z);
    depth_left_ -= depth;
    if (depth_left_ < 0 && !is_electron()) {
      (is_photon() ? convert : interact)(flight_, *random_, *flights_);
      alive_ = false;
    } else if (!is_photon()) {
      if (random_->chance(delta_ray_rate * depth)) {
        emit_delta_ray(flight_, *random_, *flights_);
      }
      scatter(depth);
    }
  }

  /// Highland's formula with its logarithm fixed at 1 % of a radiation length, and a wide tail.
  void scatter(double depth) {
    const double mass = mass_of(flight_.pid);
    const double square = flight_.momentum * flight_.momentum;
    const double beta_p = square / std::sqrt(square + mass * mass);
    const double tail = random_->chance(wide_scatter_share) ? wide_scatter_factor : 1;
    const double angle = tail * 11.2 / beta_p * std::sqrt(depth);
    const double first = angle * random_->normal();
    const double second = angle * random_->normal();
    flight_.direction = turned(flight_.direction, 1, first, second);
    alive_ = on_course();
  }

  std::uint32_t index_;
  Flight flight_;
  bool forward_;
  double depth_left_;              // until it converts or interacts
  double deferred_thickness_ = 0;  // thin foil, which is added to the next module
  bool alive_ = true;
  std::vector<Flight>* flights_;
  Sensors* sensors_;
  common::Random* random_;
};

}  // namespace

void transport(std::vector<Flight>& flights, Sensors& sensors, common::Random& random) {
  for (std::uint32_t index = 0; index < flights.size(); ++index) {
    if (const Flight flight = flights[index]; flight.pid == pdg::k_short || std::abs(flight.pid) == pdg::lambda) {
      decay(flight, random, flights);
    } else {
      Journey(index, flights, sensors, random).travel();
    }
  }
}

}  // namespace lhcb::simulation
