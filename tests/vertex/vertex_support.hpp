// SPDX-License-Identifier: Apache-2.0
// Tracks from collisions, and seeds to and from the device.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <vector>

#include <reko/kalman/line_state.hpp>
#include <reko/vertex/vertex_seeds.hpp>

#include "support/device.hpp"

namespace reko::test {

using LineRow = Row<LineStateFields>;
using LineRows = std::vector<LineRow>;
using SeedLists = std::vector<std::vector<float>>;

inline constexpr float nan_float = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinite_float = std::numeric_limits<float>::infinity();

/// A track through (x, y, z), given at its closest approach to the z axis.
inline LineRow track_through(double x, double y, double z, float tx, float ty, float error) {
  const double dz = -(x * tx + y * ty) / (double{tx} * tx + double{ty} * ty);
  const auto single = [](double value) { return static_cast<float>(value); };
  return {single(x + tx * dz), single(y + ty * dz), single(z + dz), tx, ty, error * error, 0, 0, 0, 2, 0,
          FitStatus::ok};
}

inline float unit_normal(Random& random) {
  const float radius = std::sqrt(-2 * std::log(1 - between(random, 0, 1)));
  return radius * std::cos(between(random, 0, 2 * std::numbers::pi_v<float>));
}

/// Adds tracks whose errors are honest.
inline void add_collision(Random& random, LineRows& tracks, int count, float z, float x = 0, float y = 0) {
  for (int i = 0; i < count; ++i) {
    const float slope = std::exp(between(random, -4, -1));
    const float phi = between(random, 0, 2 * std::numbers::pi_v<float>);
    const float error = between(random, 0.03F, 0.08F);
    const float miss_x = error * unit_normal(random);
    const float miss_y = error * unit_normal(random);
    tracks.push_back(track_through(x + miss_x, y + miss_y, z, slope * std::cos(phi), slope * std::sin(phi), error));
  }
}

/// Collisions of all sizes. Some are close together, some in the gas target, and some at the ends of the range.
inline LineRows busy_event(Random& random, Index collisions) {
  LineRows tracks;
  float z = 0;
  for (Index i = 0; i < collisions; ++i) {
    const Index kind = below(random, 10);
    z = kind < 4 ? z + between(random, 0.5F, 4) : kind == 4 ? between(random, -540, -330) : between(random, -150, 150);
    if (kind == 5) z = i % 2 == 0 ? -740.6F : 858.6F;
    const auto count = static_cast<int>(std::exp(between(random, 0.8F, 4.6F)));
    const float x = between(random, -0.05F, 0.05F);
    add_collision(random, tracks, count, z, x, between(random, -0.05F, 0.05F));
  }
  for (std::size_t i = tracks.size(); i > 1; --i) std::swap(tracks[i - 1], tracks[below(random, i)]);
  return tracks;
}

/// Copies of `valid`, each spoilt in one way.
inline LineRows unusable_tracks(const LineRow& valid) {
  LineRows tracks;
  for (float LineRow::*field : {&LineRow::x, &LineRow::y, &LineRow::z, &LineRow::tx, &LineRow::ty,
                                &LineRow::var_position, &LineRow::cov_position_slope, &LineRow::var_slope}) {
    for (const float value : {nan_float, infinite_float, -infinite_float}) tracks.emplace_back(valid).*field = value;
  }
  for (const float variance : {0.0F, -1e-3F, 1e-42F}) tracks.emplace_back(valid).var_position = variance;
  for (const auto status : {FitStatus::bad_hits, FitStatus::not_finite, FitStatus::parallel_to_beam}) {
    tracks.emplace_back(valid).status = status;
  }
  tracks.emplace_back(valid).tx = 3e38F;
  return tracks;
}

/// The same track, if everything is moved with the beam from the z axis to (x + tx z, y + ty z).
inline LineRow moved_with_beam(LineRow track, float x, float y, float tx, float ty) {
  track.x += x + tx * track.z;
  track.y += y + ty * track.z;
  track.tx += tx;
  track.ty += ty;
  return track;
}

inline VertexSeeds<Memory> room_for_seeds(Pool& pool, std::size_t events, std::size_t room) {
  return {pool.junk<Index>(events), pool.junk<float>(events * room)};
}

inline SeedLists read(const VertexSeeds<Memory>& seeds) {
  SeedLists lists;
  for (const Index count : read(seeds.counts)) lists.push_back(read(seeds.z.slice(lists.size() * seeds.room(), count)));
  return lists;
}

template <class A, class B>
bool all_within(const std::vector<A>& a, const std::vector<B>& b, double margin) {
  return std::ranges::equal(a, b, [&](double p, double q) { return std::abs(p - q) <= margin; });
}

}  // namespace reko::test
