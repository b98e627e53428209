// SPDX-License-Identifier: Apache-2.0
#include "support/toys/surfaces/setups.hpp"

#include <cmath>
#include <numbers>

namespace surfaces {
namespace {

double signed_inverse(double momentum, common::Random& random) { return (random.chance(0.5) ? 1 : -1) / momentum; }
double log_uniform(double low, double high, common::Random& random) {
  return low * std::pow(high / low, random.uniform());
}

Vector along_z(double tx, double ty) { return 1 / std::sqrt(1 + tx * tx + ty * ty) * Vector{tx, ty, 1}; }

}  // namespace

Setup barrel() {
  Setup setup{.max_path = 3400};
  setup.add(reko::cylinder_surface(24, 3000,
                                   {.x_over_x0 = 0.0023F, .grams = 0.148F, .z_over_a = 0.444F, .excitation = 64e-9F}));
  for (const float r : {35.0F, 70.0F, 115.0F, 170.0F})
    setup.add(reko::cylinder_surface(r, 350, reko::silicon(1)), {2, 0.012F, 0.015F});
  for (const float r : {250.0F, 340.0F, 430.0F, 520.0F, 620.0F, 730.0F, 850.0F, 980.0F})
    setup.add(reko::cylinder_surface(r, 1100, reko::silicon(1.5F)), {2, 0.025F, 0.5F});
  for (const float side : {-1.0F, 1.0F}) {
    for (const float z : {400.0F, 500.0F, 620.0F, 760.0F, 900.0F, 1050.0F})
      setup.add(reko::disc_surface(side * z, 30, 190, reko::silicon(1)), {2, 0.015F, 0.015F});
    for (const float z : {1200.0F, 1450.0F, 1750.0F, 2100.0F, 2500.0F, 2900.0F})
      setup.add(reko::disc_surface(side * z, 50, 1000, reko::silicon(1.5F)), {2, 0.04F, 0.04F});
  }
  // The field on the axis of a coil, and the first terms in r that Maxwell's equations add to it.
  setup.field = [](const Vector& at) {
    constexpr double radius2 = 1500.0 * 1500, half_length = 3000, tesla = 2 / 1.789;
    double bz = 0, slope = 0, bend = 0;
    for (const double side : {-1.0, 1.0}) {
      const double d = half_length + side * at.z, per_root = 1 / std::sqrt(d * d + radius2),
                   per_square = per_root * per_root;
      bz += d * per_root;
      slope += side * radius2 * per_root * per_square;
      bend -= 3 * d * radius2 * per_root * per_square * per_square;
    }
    return tesla * Vector{-at.x / 2 * slope, -at.y / 2 * slope, bz - (at.x * at.x + at.y * at.y) / 4 * bend};
  };
  return setup;
}

Particle from_collision(const Vector& vertex, common::Random& random) {
  const double pt = log_uniform(0.3, 100, random);
  const double eta = random.uniform(-3.5, 3.5);
  const double phi = random.angle();
  return {vertex, 1 / std::cosh(eta) * Vector{std::cos(phi), std::sin(phi), std::sinh(eta)},
          signed_inverse(pt * std::cosh(eta), random)};
}

Setup spectrometer(double tesla_metres) {
  constexpr float stereo = 5 * std::numbers::pi_v<float> / 180;
  Setup setup{.max_path = 11000};
  for (float z : {1000.0F, 2500.0F, 7000.0F, 8500.0F}) {
    for (const float angle : {0.0F, stereo, -stereo, 0.0F}) {
      setup.add(reko::plane_surface({0, 0, z += 70}, {std::cos(angle), std::sin(angle), 0},
                                    {-std::sin(angle), std::cos(angle), 0}, {.half_u = 3500, .half_v = 2000},
                                    {.x_over_x0 = 0.005F, .grams = 0.22F, .z_over_a = 0.54F, .excitation = 69e-9F}),
                {1, 0.1F});
    }
  }
  setup.field = [tesla_metres](const Vector& at) {
    constexpr double width = 1000;
    const double z = (at.z - 4900) / width, y = at.y / width;
    const double by = tesla_metres / std::sqrt(2 * std::numbers::pi) * std::exp(-z * z / 2);
    return Vector{0, by * (1 + y * y / 2 * (1 - z * z)), -y * z * by};
  };
  return setup;
}

Particle from_target(common::Random& random, double least) {
  const double tx = random.uniform(-0.2, 0.2);
  const double ty = random.uniform(-0.15, 0.15);
  const double momentum = log_uniform(least, 100, random);
  return {{}, along_z(tx, ty), signed_inverse(momentum, random)};
}

Setup telescope() {
  Setup setup{.max_path = 500};
  for (const float z : {0.0F, 50.0F, 100.0F, 200.0F, 250.0F, 300.0F}) {
    setup.add(reko::plane_surface({0, 0, z}, {1, 0, 0}, {0, 1, 0}, {.half_u = 15, .half_v = 15}, reko::silicon(0.07F)),
              {2, 0.004F, 0.004F});
  }
  return setup;
}

Particle from_beam(double momentum, common::Random& random) {
  const Vector start{random.uniform(-9, 9), random.uniform(-9, 9), -100};
  const double tx = 1e-3 * random.normal();
  return {start, along_z(tx, 1e-3 * random.normal()), 1 / momentum};
}

reko::FieldMap tabulated(const Field& field, reko::GridKind kind, const Vector& low, const Vector& high,
                         double spacing) {
  const auto narrow = [](const Vector& a) {
    return reko::Vector3<float>{static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
  };
  std::vector<reko::FieldPoint> points;
  for (double x = low.x; x <= high.x; x += spacing) {
    for (double y = low.y; y <= high.y; y += spacing) {
      for (double z = low.z; z <= high.z; z += spacing) points.push_back({narrow({x, y, z}), narrow(field({x, y, z}))});
    }
  }
  return {kind, points};
}

reko::FieldMap barrel_map(reko::GridKind kind) {
  const double width = kind == reko::GridKind::rz ? 0 : 1200;
  return tabulated(barrel().field, kind, {-width, -width, -3000}, {1200, width, 3000}, 50);
}

reko::FieldMap spectrometer_map(double tesla_metres) {
  return tabulated(spectrometer(tesla_metres).field, reko::GridKind::xyz, {-4000, -2200, 0}, {4000, 2200, 9000}, 100);
}

}  // namespace surfaces
