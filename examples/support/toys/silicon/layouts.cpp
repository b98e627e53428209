// SPDX-License-Identifier: Apache-2.0
#include "support/toys/silicon/layouts.hpp"

#include <cmath>
#include <initializer_list>
#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace silicon {
namespace {
namespace layouts {

constexpr float full_turn = 2 * std::numbers::pi_v<float>;
constexpr float overlap = 1.08F;  // a module's width over the spacing in azimuth

/// Of the modules of one volume. Those of a disc have about this size.
struct Sensor {
  float half_u, half_v, thickness, pitch_u, pitch_v;
  float stagger;  // between neighbours that overlap
  std::optional<float> x_over_x0{};
};

Point outwards(float phi) { return {std::cos(phi), std::sin(phi), 0}; }
Point around(float phi) { return {-std::sin(phi), std::cos(phi), 0}; }
float either_side(int index) { return index % 2 == 0 ? -0.5F : 0.5F; }
int even_count(float least) { return 2 * static_cast<int>(std::ceil(least / 2)); }

class Builder {
 public:
  /// Staves overlap by their `tilt`, or if that is 0 by lying at two radii.
  void add_barrels(const Sensor& sensor, std::initializer_list<float> radii, float half_length, float tilt) {
    ++volume_;
    for (int layer = 1; const float radius : radii) {
      const int staves = even_count(overlap * full_turn * radius / (2 * sensor.half_u));
      const float spacing = 2 * sensor.half_v - 1.5F * sensor.stagger;
      const int rows = static_cast<int>(std::ceil(2 * half_length / spacing));
      for (int i = 0; i < staves * rows; ++i) {
        const int stave = i % staves, row = i / staves;
        const float phi = full_turn * static_cast<float>(stave) / static_cast<float>(staves);
        const float r = radius + sensor.stagger * (either_side(row) + (tilt == 0 ? 2 * either_side(stave) : 0));
        const Point centre = r * outwards(phi) + Point{0, 0, spacing * static_cast<float>(2 * row + 1 - rows) / 2};
        add(sensor, {volume_, layer, i + 1, centre, around(phi + tilt), {0, 0, 1}}, sensor.half_u, sensor.half_u,
            sensor.half_v);
      }
      ++layer;
    }
  }

  /// On both sides, as rings of trapezoids.
  void add_discs(const Sensor& sensor, std::initializer_list<float> places, float inner, float outer) {
    const int rings = static_cast<int>(std::ceil((outer - inner) / (2 * sensor.half_v)));
    const float depth = (outer - inner) / static_cast<float>(rings), half_v = 0.53F * depth;
    for (const float side : {-1.0F, 1.0F}) {
      ++volume_;
      for (int layer = 1; const float z : places) {
        for (int ring = 0, number = 0; ring < rings; ++ring) {
          const float r = inner + depth * (static_cast<float>(ring) + 0.5F);
          const int petals = even_count(overlap * full_turn * (r + half_v) / (2 * sensor.half_u));
          const float pitch = full_turn / static_cast<float>(petals), opening = overlap * std::tan(pitch / 2);
          for (int petal = 0; petal < petals; ++petal) {
            const float phi = pitch * (static_cast<float>(petal) + 0.3F);
            const float own_z = side * (z + sensor.stagger * (either_side(petal) + 2 * either_side(ring)));
            add(sensor, {volume_, layer, ++number, r * outwards(phi) + Point{0, 0, own_z}, around(phi), outwards(phi)},
                opening * (r - half_v), opening * (r + half_v), half_v);
          }
        }
        ++layer;
      }
    }
  }

  /// In the field of a coil of that size, to the first order in the distance from its axis.
  Detector finish(double bz, double radius, double half_length) {
    const auto on_axis = [&](double z) {
      return (z + half_length) / std::hypot(z + half_length, radius) -
             (z - half_length) / std::hypot(z - half_length, radius);
    };
    std::vector<reko::FieldPoint> points;
    for (int r = 0; r <= 1400; r += 200) {
      for (int z = -3400; z <= 3400; z += 100) {
        const double scale = bz / on_axis(0), slope = scale * (on_axis(z + 0.5) - on_axis(z - 0.5));
        points.push_back({{static_cast<float>(r), 0, static_cast<float>(z)},
                          {static_cast<float>(-r * slope / 2), 0, static_cast<float>(scale * on_axis(z))}});
      }
    }
    return make_detector(std::move(modules_), reko::FieldMap(reko::GridKind::rz, points), {});
  }

 private:
  void add(const Sensor& sensor, const Module& at, float min_half_u, float max_half_u, float half_v) {
    modules_.push_back({at.volume, at.layer, at.number, at.centre, at.u, at.v, sensor.thickness, min_half_u, max_half_u,
                        half_v, sensor.pitch_u, sensor.pitch_v, sensor.x_over_x0});
  }

  std::vector<Module> modules_;
  int volume_ = 0;
};

Detector wide() {
  const Sensor pixels{10, 30, 0.15F, 0.05F, 0.05F, 1, 0.014F};
  const Sensor short_strips{28, 50, 0.28F, 0.075F, 1.5F, 2, 0.02F}, long_strips{48, 60, 0.32F, 0.1F, 12, 3, 0.022F};
  Builder builder;
  builder.add_barrels(pixels, {38, 80, 128, 190}, 470, 0.2F);
  builder.add_barrels(short_strips, {290, 400, 540, 700}, 1080, 0.15F);
  builder.add_barrels(long_strips, {870, 1050}, 1080, 0.12F);
  builder.add_discs(pixels, {560, 680, 830, 1020, 1320, 1650, 2000, 2380, 2750}, 34, 200);
  builder.add_discs(short_strips, {1230, 1500, 1820, 2190, 2560, 2950}, 250, 720);
  builder.add_discs(long_strips, {1230, 1500, 1820, 2190, 2560, 2950}, 735, 1080);
  return builder.finish(2, 1250, 2900);
}

Detector compact() {
  const Sensor pixels{8, 22, 0.25F, 0.025F, 0.1F, 1.2F, 0.02F};
  const Sensor short_strips{45, 24, 0.3F, 0.1F, 2.4F, 3, 0.03F}, long_strips{45, 50, 0.3F, 0.09F, 25, 3, 0.025F};
  Builder builder;
  builder.add_barrels(pixels, {30, 66, 115}, 250, 0);
  builder.add_barrels(short_strips, {230, 360}, 760, 0);
  builder.add_barrels(long_strips, {520, 690}, 760, 0);
  builder.add_discs(pixels, {320, 420, 550, 720, 1050, 1350, 1700}, 36, 160);
  builder.add_discs(short_strips, {900, 1200, 1520, 1900}, 210, 710);
  return builder.finish(3.8, 1500, 3200);
}

}  // namespace layouts
}  // namespace

Detector built_in_layout(std::string_view name) {
  if (name != "wide" && name != "compact")
    throw std::invalid_argument("--layout takes wide or compact, not '" + std::string(name) + "'");
  return name == "wide" ? layouts::wide() : layouts::compact();
}

}  // namespace silicon
