// SPDX-License-Identifier: Apache-2.0
// The hits of one layer that might belong to a track.
#pragma once

#include <reko/core/detail/pack_memory.hpp>
#include <reko/find/detail/tracker/filter.hpp>

namespace reko::detail::tracker {

struct NearHits {
  struct Choice {
    Index hit;
    float gain;
  };
  static constexpr float hole_gain = -2.5F;

  int count = 0;
  Choice best[6]{};  ///< in order
  float log_density = 0;

  /// What a hit adds to the score. Its tails are those of Student's distribution.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float gain_of(const Filter::Match& match) const {
    constexpr float tail = 4, norm = -1.5F;
    return norm - log_density - rough_log(match.determinant) / 2 - (tail / 2 + 1) * logarithm(1 + match.chi2 / tail);
  }

  /// For a track that has been moved to the layer. Returns the gain of a hole, which is 0 where no hit is due.
  template <int W>
  KOKKOS_INLINE_FUNCTION float look(const Tracker& all, Index event, int layer, const Filter& f) {
    constexpr float max_chi2 = 27, sigmas = 3.7F;
    const TrackerLayer& present = all.geometry.layers[layer];
    const LayerGrid& grid = all.grid(event, layer);
    const float r = square_root(f.at.x * f.at.x + f.at.y * f.at.y), per_r = reciprocal(r), bend = f.curvature();
    const float outwards = (f.at.x * f.cos + f.at.y * f.sin) * per_r,
                around = (f.at.x * f.sin - f.at.y * f.cos) * per_r;
    const float side = square_root(f.c(0, 0)), z = square_root(f.c(1, 1));
    const float facing = greater(magnitude(present.is_disc ? f.slope : outwards), 0.1F),
                per_facing = reciprocal(facing);
    const float to_middle = present.is_disc ? (present.place - f.at.z) * geo::sign_of(f.slope) * per_facing
                                            : (present.place - r) * per_facing;
    const float rise = present.is_disc ? outwards : f.slope, along = (present.is_disc ? r : f.at.z) + rise * to_middle;
    // The track's own errors shift the place where it meets the layer along its way, too.
    const float lag = present.is_disc ? z * per_facing : side * magnitude(around) * per_facing;
    const float along_error = magnitude(rise) * lag + (present.is_disc ? side * magnitude(around) : z);
    const float across_error = magnitude(around) * lag + side * magnitude(outwards),
                depth = present.half_depth * per_facing;
    const auto widened = [&](float track, float hit) {
      return sigmas * square_root(lesser(track * track, 730.0F) + hit * hit);
    };
    const float half_along = widened(along_error, grid.error_along) + magnitude(rise) * depth;
    const float half_across = widened(across_error, grid.error_across) + magnitude(around) * depth;
    const Window window{along - half_along, along + half_along,
                        angle_of(f.at.x + 1e-20F, f.at.y) + limited(around * to_middle * per_r, 1),
                        half_across * per_r};

    count = 0;
    log_density = grid.log_density[Tracker::slice_of(present, along, TrackerLayer::zone_count)] + rough_log(per_facing);
    // An ellipse about the track, wide enough for any of the layer's hits, sorts most of them out.
    const float radial = present.is_disc ? grid.error_along : 0, upright = grid.error_along - radial;
    const auto squared = [](float a) { return a * a; };
    const float by_side =
        reciprocal(f.c(0, 0) + squared(grid.error_across) + squared(radial * around) + depth * depth * f.c(2, 2));
    const float by_z =
        reciprocal(f.c(1, 1) + squared(upright) +
                   squared(f.slope) * (squared(radial * outwards) + squared(grid.error_across * around)) +
                   depth * depth * f.c(3, 3));
    int budget = 256;
    if (window.high > present.low && window.low < present.high) {
      all.for_ranges(present, grid, window, [&](Index first, Index end) {
        for (Index place = first; place < end && budget > 0; place += W) {
          const Floats<W> dx = load<W>(all.x + place) - f.at.x, dy = load<W>(all.y + place) - f.at.y,
                          left = dy * f.cos - dx * f.sin;
          const Floats<W> path = (dx * f.cos + dy * f.sin) * (1 + bend * left);
          const Floats<W> off_side = left - bend / 2 * path * path,
                          off_z = load<W>(all.z + place) - f.at.z - f.slope * path;
          const auto is_near = both(lane_numbers<W>() < static_cast<int>(end - place),
                                    off_side * off_side * by_side + off_z * off_z * by_z < max_chi2);
          for_each_lane(is_near, [&](int i) {
            const Index row = all.hit_at[place + i];
            const Miss miss = f.miss_of(all.hits[row], bend);
            const Filter::Match match = f.match(miss);
            if (budget-- > 0 && match.chi2 < max_chi2 && magnitude(bend * miss.path) < 0.5F)
              insert_best(best, count, {row, gain_of(match)}, [](const Choice& choice) { return -choice.gain; });
          });
        }
      });
    }
    const float edge = 2 * along_error + magnitude(rise) * depth + 1;
    if (!grid.has_hits || along < present.low + edge || along > present.high - edge) return 0;
    return present.coverage < 0.9F ? logarithm(1 - present.coverage) : hole_gain;
  }
};

}  // namespace reko::detail::tracker
