// SPDX-License-Identifier: Apache-2.0
// From the host's hits of the ITS and the TRD, which are global and in cm, to a batch's columns.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "alice/batch_columns.hpp"
#include "alice/layers_tuning.hpp"
#include "support/app/alice/event.hpp"
#include "support/io/parallel.hpp"

namespace alice {

template <class Memory>
void pack_layers(const LayerTuning& tuning, const LayerConstants<Memory>& constants) {
  for (std::size_t layer = 0; layer < tuning.layers.size(); ++layer) {
    constants.places.set_row(layer, tuning.places[layer]);
    constants.layers.set_row(layer, tuning.layers[layer]);
  }
}

/// Throws std::invalid_argument.
inline std::size_t count_points(std::span<const Clusters* const> events, Points Clusters::*detector, bool has_times) {
  std::size_t total = 0;
  for (const Clusters* event : events) {
    const Points& points = event->*detector;
    const std::size_t count = points.layer.size();
    if (points.x.size() != count || points.y.size() != count || points.z.size() != count ||
        (has_times && points.time.size() != count)) {
      throw std::invalid_argument("the arrays of an event's ITS or TRD hits do not match");
    }
    total += count;
  }
  return total;
}

/// A point that is not finite, or whose layer does not exist, becomes a hit that flags its event.
inline reko::Row<reko::LayerHitFields> layer_hit_of(const LayerTuning& tuning, const Points& points, std::size_t i) {
  const float x = mm_in_cm * points.x[i], y = mm_in_cm * points.y[i], z = mm_in_cm * points.z[i];
  const float azimuth = std::atan2(y, x), time = i < points.time.size() ? points.time[i] : 0;
  if (points.layer[i] >= LayerTuning::with_hits || !std::isfinite(azimuth + time)) return {0, 0, 0, 0, 255};
  const auto layer = static_cast<std::uint8_t>(points.layer[i] + LayerTuning::first_with_hits);
  if (tuning.sectors == 1) return {std::sqrt(x * x + y * y), tuning.places[layer].x * azimuth, z, 0, layer};
  const int sector = static_cast<int>(azimuth / sector_angle + sectors_per_side) % sectors_per_side;
  const auto alpha = static_cast<float>(alpha_of(sector));
  const float c = std::cos(alpha), s = std::sin(alpha);
  return {x * c + y * s, y * c - x * s, z, static_cast<std::uint8_t>(sector), layer};
}

template <class Memory>
void pack_points(std::span<const Clusters* const> events, Points Clusters::*detector, const LayerTuning& tuning,
                 const LayerInput<Memory>& input) {
  input.hits.offsets[0] = 0;
  for (std::size_t e = 0; e < events.size(); ++e)
    input.hits.offsets[e + 1] = input.hits.offsets[e] + static_cast<reko::Index>((events[e]->*detector).layer.size());
  common::for_each_index(events.size(), [&](std::size_t e) {
    const Points& points = events[e]->*detector;
    common::for_each_stretch(points.layer.size(), hits_in_task / 8, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first, row = input.hits.offsets[e] + first; i < end; ++i, ++row) {
        input.hits.rows.set_row(row, layer_hit_of(tuning, points, i));
        if (input.times.size() == 0) continue;
        input.times[row] = ns_in_us * points.time[i];
        const reko::Index side = reko::side_at(input.times[row], LayerTuning::time_bin, sides_of(tuning.sectors, true));
        input.hits.rows.sector[row] += static_cast<std::uint8_t>(side * tuning.sectors);
      }
    });
  });
}

}  // namespace alice
