// SPDX-License-Identifier: Apache-2.0
// An electron or positron on exact helices between thin cylinders. Units are mm, MeV and tesla.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>

#include "mu3e/detector.hpp"
#include "support/toys/random.hpp"

namespace mu3e::toy {

struct Vector {
  double x = 0, y = 0, z = 0;

  friend Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector operator*(double factor, Vector a) { return {factor * a.x, factor * a.y, factor * a.z}; }
};

/// The sum of `along` times the unit vector `axis`, `sideways` times the horizontal unit vector across it, and
/// `upwards` times the third. The axis must not lie along z.
inline Vector in_frame_of(Vector axis, double along, double sideways, double upwards) {
  const double flat = std::sqrt(axis.x * axis.x + axis.y * axis.y);
  const double cosine = axis.x / flat, sine = axis.y / flat;
  return along * axis + sideways * Vector{-sine, cosine, 0} + upwards * Vector{-axis.z * cosine, -axis.z * sine, flat};
}

inline double momentum_of(double energy) {
  return std::sqrt(std::max(0.0, energy * energy - electron_mass * electron_mass));
}

class Flight {
 public:
  /// Starts in the target's wall. `tails` is the share of deflections that are three times wider.
  Flight(Vector origin, Vector momentum, int charge, double bz, double tails, common::Random& random)
      : position_(origin),
        momentum_(std::hypot(momentum.x, momentum.y, momentum.z)),
        direction_((1 / momentum_) * momentum),
        energy_(std::hypot(momentum_, electron_mass)),
        radius_per_momentum_(-1 / (0.299792458 * charge * bz)),
        tails_(tails),
        random_(&random) {
    scatter(target_thickness * random.uniform());
  }

  /// Flies to the next crossing of a pixel layer and returns that layer, or nothing if the flight has ended.
  std::optional<std::size_t> next_layer() {
    while (momentum_ >= min_momentum) {
      const Wall* wall = fly();
      const double z = std::abs(position_.z);
      if (wall == nullptr || z > pixel_layers.back().half_length || path_ > longest_path) break;
      if (wall->shape.radius < fibres.radius && z > beam_pipe_start) break;
      if (z > wall->shape.half_length) continue;
      cross(*wall);
      if (wall->layer) return wall->layer;
    }
    return std::nullopt;
  }

  [[nodiscard]] Vector position() const { return position_; }

 private:
  struct Wall {
    Cylinder shape;
    double energy_loss;
    std::optional<std::size_t> layer;
  };

  static constexpr std::array<Wall, 5> walls{{{pixel_layers[0], 0.04, 0},
                                              {pixel_layers[1], 0.04, 1},
                                              {fibres, 0.15, std::nullopt},
                                              {pixel_layers[2], 0.04, 2},
                                              {pixel_layers[3], 0.04, 3}}};
  static constexpr double target_thickness = 0.00028;  // radiation lengths
  static constexpr double min_momentum = 1, longest_path = 19'000, beam_pipe_start = 100;

  /// Moves to the next wall's radius, whatever the z. Null if the circle meets none.
  const Wall* fly() {
    const double signed_radius = radius_per_momentum_ * momentum_;  // in space; positive if anticlockwise
    const double from_x = signed_radius * direction_.y, from_y = -signed_radius * direction_.x;
    const double centre_x = position_.x - from_x, centre_y = position_.y - from_y;
    const double radius = std::sqrt(from_x * from_x + from_y * from_y);
    const double distance = std::sqrt(centre_x * centre_x + centre_y * centre_y);
    const bool reaches_outer = walls_inside_ < walls.size() && distance + radius > walls[walls_inside_].shape.radius;
    const bool reaches_inner = walls_inside_ > 0 && std::abs(distance - radius) < walls[walls_inside_ - 1].shape.radius;
    if (!reaches_outer && !reaches_inner) return nullptr;
    const bool outwards = reaches_outer && (!reaches_inner || radial_speed() > 0);
    const Wall& wall = walls[outwards ? walls_inside_++ : --walls_inside_];

    const double r = wall.shape.radius, sense = std::copysign(1.0, signed_radius);
    const double along = (r * r + distance * distance - radius * radius) / (2 * distance);
    const double across = (outwards ? -sense : sense) * std::sqrt(std::max(0.0, r * r - along * along));
    position_.x = (along * centre_x - across * centre_y) / distance;
    position_.y = (along * centre_y + across * centre_x) / distance;
    const double to_x = position_.x - centre_x, to_y = position_.y - centre_y;
    const double turn = sense * std::atan2(from_x * to_y - from_y * to_x, from_x * to_x + from_y * to_y);
    const double path = std::abs(signed_radius) * (turn < 0 ? turn + 2 * std::numbers::pi : turn);
    position_.z += path * direction_.z;
    path_ += path;
    direction_.x = -to_y / signed_radius;
    direction_.y = to_x / signed_radius;
    return &wall;
  }

  [[nodiscard]] double radial_speed() const { return position_.x * direction_.x + position_.y * direction_.y; }

  void cross(const Wall& wall) {
    const double slant = 1 / std::max(0.1, std::abs(radial_speed()) / wall.shape.radius);
    scatter(slant * wall.shape.thickness);
    energy_ = std::max(electron_mass, energy_ - slant * wall.energy_loss);
    momentum_ = momentum_of(energy_);
    // A grazing particle may be turned back.
    walls_inside_ = static_cast<std::size_t>(&wall - walls.data()) + (radial_speed() > 0 ? 1 : 0);
  }

  /// By Highland's formula.
  void scatter(double thickness) {
    double width = 13.6 * energy_ / (momentum_ * momentum_) * std::sqrt(thickness) * (1 + 0.038 * std::log(thickness));
    if (tails_ > 0 && random_->chance(tails_)) width *= 3;
    const double sideways = width * random_->normal();
    const double upwards = width * random_->normal();
    const double angle = std::sqrt(sideways * sideways + upwards * upwards);
    const double scale = angle > 0 ? std::sin(angle) / angle : 1;
    direction_ = in_frame_of(direction_, std::cos(angle), scale * sideways, scale * upwards);
  }

  Vector position_;
  double momentum_;
  Vector direction_;
  double energy_;
  double radius_per_momentum_;
  double tails_;
  common::Random* random_;
  std::size_t walls_inside_ = 0;
  double path_ = 0;
};

}  // namespace mu3e::toy
