// SPDX-License-Identifier: Apache-2.0
// The way of a track from layer to layer.
#pragma once

#include <reko/find/detail/tracker/filter.hpp>

namespace reko::detail::tracker {

/// `way` is 1 along the flight, and -1 against it.
struct Course {
  Filter filter;
  int layer, barrel, disc;  ///< the present one, and the next of each kind

  /// Sets the last two.
  KOKKOS_FORCEINLINE_FUNCTION void aim(const TrackerLayers<AnyMemory>& geometry, int way) {
    const TrackerLayer& present = geometry.layers[layer];
    const int barrels = geometry.barrels, side = filter.slope * static_cast<float>(way) > 0 ? 1 : -1;
    const auto next = [&](int first, int end, float place, int direction) {
      const auto below = count_before(
          end - first, [&](Index i) { return geometry.layers[first + static_cast<int>(i)].place < place; });
      return first + static_cast<int>(below) - (direction < 0 ? 1 : 0);
    };
    const float radius = square_root(filter.at.x * filter.at.x + filter.at.y * filter.at.y);
    barrel = present.is_disc ? next(0, barrels, radius, way) : layer + way;
    disc = present.is_disc ? layer + side : next(barrels, static_cast<int>(geometry.layers.size()), filter.at.z, side);
  }

  /// Moves to the next layer that the track may cross, if there is any.
  template <class Field>
  KOKKOS_INLINE_FUNCTION bool advance(const TrackerLayers<AnyMemory>& geometry, const Field& field, float beam_x,
                                      float beam_y, int way) {
    const int barrels = geometry.barrels, side = filter.slope * static_cast<float>(way) > 0 ? 1 : -1;
    const float bend = filter.curvature(), sense = static_cast<float>(way), per_slope = reciprocal(filter.slope);
    if (!(magnitude(filter.q) < 30)) return false;
    const bool grows = filter.at.x * filter.cos + filter.at.y * filter.sin > 0;
    const float farthest = way > 0 ? 2.4F * reciprocal(magnitude(bend) + 1e-5F) : -filter.approach(beam_x, beam_y).path;
    const auto to_barrel = [&] {
      const float path = grows && barrel >= 0 && barrel < barrels
                             ? sense * filter.path_to_radius(geometry.layers[barrel].place, bend)
                             : unbounded;
      return path > -20 ? path : unbounded;
    };
    const auto to_disc = [&] {
      const float path = disc >= barrels && disc < static_cast<int>(geometry.layers.size())
                             ? sense * (geometry.layers[disc].place - filter.at.z) * per_slope
                             : unbounded;
      return path > -20 ? path : unbounded;
    };
    for (float barrel_path = to_barrel(), disc_path = to_disc(); lesser(barrel_path, disc_path) < farthest;) {
      const bool is_disc = disc_path < barrel_path;
      const float path = sense * lesser(barrel_path, disc_path);
      layer = is_disc ? disc : barrel;
      const TrackerLayer& next = geometry.layers[layer];
      const Filter::Arc arc = Filter::arc_of(bend, path);
      const Vector there = filter.after(arc.ahead, arc.left, filter.slope * path);
      const float along = is_disc ? square_root(there.x * there.x + there.y * there.y) : there.z;
      const float steepness = is_disc ? magnitude(per_slope) : magnitude(filter.slope);
      const float margin = 2 + next.half_depth * steepness +
                           magnitude(path) * (is_disc ? 1 : 1 + steepness) * (0.01F + 0.01F * magnitude(filter.q));
      (is_disc ? disc : barrel) += is_disc ? side : way;
      if (along > next.low - margin && along < next.high + margin) {
        // It ends where it turns back to the beam.
        const float outwards = there.x * (filter.cos * arc.cos - filter.sin * arc.sin) +
                               there.y * (filter.sin * arc.cos + filter.cos * arc.sin);
        if (way > 0 && outwards < 0.1F * (is_disc ? along : next.place)) return false;
        filter.move(field, path, arc);
        return true;
      }
      (is_disc ? disc_path : barrel_path) = is_disc ? to_disc() : to_barrel();
    }
    return false;
  }
};

}  // namespace reko::detail::tracker
