// SPDX-License-Identifier: Apache-2.0
// Pions from the beam through a barrel of cylinders, an empty chamber and planes in 12 sectors, in a constant field.
// They fly in global coordinates, with none of the library's arithmetic.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <reko/find/prolong_tracks.hpp>
#include <reko/find/refit_with_layers.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test::sparse {

inline constexpr double half_turn = std::numbers::pi, bz = 0.5, pion = 0.13957;
inline constexpr int plane_sectors = 12, chamber_hits = 16;
inline constexpr float thickness = 0.012F, grams = 0.5F, depth = 3;
inline constexpr float drift_velocity = 0.025F, frame_length = 5000;
inline constexpr ConstantErrors chamber_errors{.var_y = 0.25F, .var_z = 0.25F};
inline constexpr UniformMaterial vacuum{.radiation_length = 1e30F};

/// The first and the last layer of the barrel are walls, and so is the first plane.
inline constexpr std::array<float, 8> barrel_radii{30, 40, 75, 150, 240, 380, 430, 700};
inline constexpr std::array<float, 5> plane_xs{2300, 2450, 2600, 2750, 2900};
inline constexpr float barrel_error = 0.03F, plane_error = 0.5F;

struct Flight {
  double x, y, z, phi, tan_dip, q_over_pt;

  [[nodiscard]] Flight after(double path) const {
    const double k = -0.299792458e-3 * bz * q_over_pt, turned = phi + k * path;
    return {x + (std::sin(turned) - std::sin(phi)) / k,
            y - (std::cos(turned) - std::cos(phi)) / k,
            z + tan_dip * path,
            turned,
            tan_dip,
            q_over_pt};
  }
  [[nodiscard]] double azimuth() const { return std::atan2(y, x); }
  [[nodiscard]] double along(double alpha) const { return x * std::cos(alpha) + y * std::sin(alpha); }
  [[nodiscard]] double across(double alpha) const { return y * std::cos(alpha) - x * std::sin(alpha); }
  [[nodiscard]] int sector() const {
    return static_cast<int>(std::lround(azimuth() / (2 * half_turn) * plane_sectors) + plane_sectors) % plane_sectors;
  }
  [[nodiscard]] double sector_alpha() const { return sector() * 2 * half_turn / plane_sectors; }

  /// Flies on until `reach` of it has risen to `goal`.
  template <class Reach>
  void fly_until(double goal, const Reach& reach) {
    for (int i = 0; i < 60; ++i) *this = after(0.8 * (goal - reach(*this)));
  }
};

/// Hits, and the one that each track left in each layer.
struct Stack {
  std::vector<Row<LayerHitFields>> hits;
  std::vector<float> times;
  std::vector<std::array<Index, max_sparse_layers>> own;
};

struct Sample {
  std::vector<Flight> births;
  std::vector<float> times;
  Segments<FrameHitFields> chamber;
  std::vector<Row<HelixStateFields>> states;
  Stack barrel, planes;

  /// With `time_span`, tracks start at any time within it.
  Sample(int tracks, double min_pt, unsigned seed, double time_span = 0, double mass = pion)
      : random_(seed), mass_(mass) {
    for (int i = 0; i < tracks; ++i) add_track(min_pt * std::pow(4, uniform(0, 1)), uniform(0, time_span));
  }

  /// In each layer of the barrel that has hits.
  void add_noise(int count) {
    for (std::size_t layer = 1; layer + 1 < barrel_radii.size(); ++layer) {
      const float radius = barrel_radii[layer];
      for (int i = 0; i < count; ++i) {
        const double azimuth = uniform(-half_turn, half_turn), z = (radius + 100) * uniform(-1, 1);
        barrel.hits.push_back(
            {radius, static_cast<float>(radius * azimuth), static_cast<float>(z), 0, static_cast<std::uint8_t>(layer)});
        barrel.times.push_back(0);
      }
    }
  }

  double normal() { return std::sqrt(-2 * std::log(1 - uniform(0, 1))) * std::cos(uniform(0, 2 * half_turn)); }

 private:
  double uniform(double low, double high) { return low + (high - low) * static_cast<double>(random_()) * 0x1p-32; }

  void scatter(Flight& f, double alpha) {
    const double secant = std::hypot(1, f.tan_dip), length = secant / std::cos(f.phi - alpha);
    const double p = secant / std::abs(f.q_over_pt), energy = std::hypot(p, mass_), beta = p / energy;
    const double rise = p / mass_ * std::min(p / mass_, 3.5);
    const double left = energy - grams * length * 0.1535e-3 * (std::log(5940 * rise) / (beta * beta) - 1);
    const double angle = 0.0141 / (beta * p) * std::sqrt(thickness * length);
    f.phi += angle * secant * normal();
    f.tan_dip = std::tan(std::atan(f.tan_dip) + angle * normal());
    f.q_over_pt = std::copysign(std::hypot(1, f.tan_dip) / std::sqrt(left * left - mass_ * mass_), f.q_over_pt);
  }

  void record(Stack& stack, std::size_t layer, int sector, double x, double y, double z) {
    stack.own.back()[layer] = static_cast<Index>(stack.hits.size());
    stack.hits.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z),
                          static_cast<std::uint8_t>(sector), static_cast<std::uint8_t>(layer)});
    stack.times.push_back((std::floor(times.back() / frame_length) + 0.5F) * frame_length);
  }

  void add_track(double pt, double time) {
    Flight f{
        0, 0, uniform(-50, 50), uniform(-half_turn, half_turn), uniform(-0.9, 0.9), (uniform(0, 2) < 1 ? 1 : -1) / pt};
    births.push_back(f);
    times.push_back(static_cast<float>(time));
    for (Stack* stack : {&barrel, &planes}) stack->own.emplace_back().fill(no_layer_hit);

    for (std::size_t layer = 0; layer < barrel_radii.size(); ++layer) {
      const bool is_wall = layer == 0 || layer + 1 == barrel_radii.size();
      const double radius = barrel_radii[layer] + (is_wall ? 0 : depth * uniform(-1, 1));
      f.fly_until(radius, [](const Flight& at) { return std::hypot(at.x, at.y); });
      const double azimuth = std::remainder(f.azimuth() + barrel_error / radius * normal(), 2 * half_turn);
      if (!is_wall) record(barrel, layer, 0, radius, barrel_radii[layer] * azimuth, f.z + barrel_error * normal());
      scatter(f, f.azimuth());
    }
    cross_chamber(f);
    for (std::size_t layer = 0; layer < plane_xs.size(); ++layer) {
      f.fly_until(plane_xs[layer], [](const Flight& at) { return at.along(at.sector_alpha()); });
      const double y = f.across(f.sector_alpha()) + plane_error * normal();
      if (layer > 0) record(planes, layer, f.sector(), plane_xs[layer], y, f.z + plane_error * normal());
      scatter(f, f.sector_alpha());
    }
  }

  /// Leaves hits in one frame, and filters them inwards.
  void cross_chamber(Flight& f) {
    const auto single = [](double value) { return static_cast<float>(value); };
    const float alpha = single(f.after(700).phi);
    const double first_x = f.along(alpha) + 50;
    auto& hits = chamber.emplace_back();
    for (int i = 0; i < chamber_hits; ++i) {
      const float x = single(first_x + 80 * i);
      f.fly_until(x, [&](const Flight& at) { return at.along(alpha); });
      hits.push_back({x, single(f.across(alpha) + 0.5 * normal()), single(f.z + 0.5 * normal()), alpha, 0, 0});
    }
    FullFilter<float> filter{{hits.back().x, single(f.across(alpha)), single(f.z), single(std::sin(f.phi - alpha)),
                              single(f.tan_dip), single(f.q_over_pt)},
                             Symmetric<float, 5>::diagonal({100, 100, 1e-3F, 1e-3F, 0.1F}),
                             0};
    for (int i = chamber_hits - 1; i >= 0; --i) {
      filter.move_to(hits[i].x, single(bz));
      filter.update(hits[i].y, hits[i].z, chamber_errors.var_y, chamber_errors.var_z);
    }
    states.push_back(
        {alpha, filter.helix, filter.covariance, filter.chi2, 2 * chamber_hits - 5, chamber_hits, HelixStatus::ok});
  }

  std::mt19937 random_;
  double mass_;
};

inline constexpr ProlongConfig inwards{
    .inwards = true, .max_q_over_pt = 10, .max_y_window = 50, .max_z_window = 300, .time_window = frame_length / 2};
inline constexpr ProlongConfig outwards{.max_q_over_pt = 10, .max_y_window = 50, .max_z_window = 300};

/// A Stack on the device. All its hits are in the last event.
struct Layers {
  Pool pool;
  SparseLayers<Memory> sparse;
  RowGrids<Memory> grids;
  Status<Memory> status;
  Span<const float, Memory> masses;
  Span<std::uint8_t, Memory> caps;  ///< of the last search

  /// With several sides the hits have times.
  Layers(Stack stack, bool cylinders, Index sides = 1, std::size_t events = 1) : status(pool.status(events)) {
    std::vector<Row<LayerFields>> places;
    std::vector<Row<ThinLayerFields>> layers;
    for (std::size_t i = 0; i < (cylinders ? barrel_radii.size() : plane_xs.size()); ++i) {
      const float x = cylinders ? barrel_radii[i] : plane_xs[i], error = cylinders ? barrel_error : plane_error;
      const float variance = i == 0 || i + 1 == barrel_radii.size() ? 0 : error * error;
      places.push_back({x, x * static_cast<float>(cylinders ? half_turn : std::tan(half_turn / plane_sectors))});
      layers.push_back({thickness, grams, variance, variance, depth});
    }
    const Index around = cylinders ? 1 : plane_sectors;
    for (std::size_t i = 0; i < stack.hits.size(); ++i)
      stack.hits[i].sector += static_cast<std::uint8_t>(around * side_at(stack.times[i], frame_length, sides));
    Segments<LayerHitFields> hits(events);
    hits.back() = stack.hits;
    sparse = {{pool.columns<LayerFields>(places), around, sides, 0, cylinders},
              pool.columns<ThinLayerFields>(layers),
              vacuum,
              {},
              pool.ragged<LayerHitFields>(hits),
              pool.hold(sides > 1 ? stack.times : std::vector<float>{}),
              frame_length};
    const Limits limits{events, stack.hits.size()};
    Carver<Memory> measure;
    grids = {measure, sparse.geometry.rows(), limits};
    Carver<Memory> carver(pool.workspace(measure.bytes()));
    grids = {carver, sparse.geometry.rows(), limits};
    build_row_grids(Exec{}, sparse.geometry, sparse.hits, grids,
                    pool.workspace(build_row_grids_workspace_bytes(Exec{}, limits, sparse.geometry.rows())), status);
  }

  /// The tracks are in the last event too.
  Span<Index, Memory> offsets(std::size_t tracks) {
    std::vector<Index> all(status.size() + 1);
    all.back() = static_cast<Index>(tracks);
    return pool.hold(all);
  }

  Columns<LayerMatchFields, Memory> prolong(const ProlongConfig& config,
                                            const std::vector<Row<HelixStateFields>>& states,
                                            const Columns<TrackTimeFields, Memory>& times = {},
                                            const Span<const float, Memory>& z_per_time = {}) {
    const auto found = pool.columns<LayerMatchFields>(states.size());
    caps = pool.junk<std::uint8_t>(states.size());
    prolong_tracks(Exec{}, config, ConstantField{static_cast<float>(bz)}, sparse, grids, offsets(states.size()),
                   pool.columns<HelixStateFields>(states), {times, z_per_time}, found, times, status, masses, caps);
    return found;
  }
};

}  // namespace reko::test::sparse
