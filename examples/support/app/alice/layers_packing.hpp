// SPDX-License-Identifier: Apache-2.0
// Between the host's hits of the ITS and the TRD, which are global and in cm, and a batch's columns.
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
  reko::Index row = input.hits.offsets[0] = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const Points& points = events[e]->*detector;
    for (std::size_t i = 0; i < points.layer.size(); ++i, ++row) {
      input.hits.rows.set_row(row, layer_hit_of(tuning, points, i));
      if (input.times.size() == 0) continue;
      input.times[row] = ns_in_us * points.time[i];
      const reko::Index side = reko::side_at(input.times[row], LayerTuning::time_bin, sides_of(tuning.sectors, true));
      input.hits.rows.sector[row] += static_cast<std::uint8_t>(side * tuning.sectors);
    }
    input.hits.offsets[e + 1] = row;
  }
}

/// Gives a track its hits, and the values nearest the beam of `combined`, which is its fit with them.
template <class Memory>
void add_points(Track& track, const Track& combined, const LayerResults<Memory>& results, std::size_t row) {
  static_assert(reko::no_layer_hit == no_point);
  const auto copy = [&](const auto& found, std::array<std::uint32_t, LayerTuning::with_hits>& to) {
    if (found.size() > 0) std::copy_n(found.hits[row].data() + LayerTuning::first_with_hits, to.size(), to.begin());
  };
  copy(results.its.found, track.its_hits);
  copy(results.trd.found, track.trd_hits);
  for (const auto value : {&Track::px, &Track::py, &Track::pz, &Track::vx, &Track::vy, &Track::vz})
    track.*value = combined.*value;
  track.charge = combined.charge;
}

/// The caps that a track's searches met, and the hits that it lost with its combined fit.
template <class Memory>
void count_dropped_points(Dropped& dropped, const LayerResults<Memory>& results, std::size_t row) {
  const auto count = [&](const char* searches, const char* hits, const reko::LayerMatches<Memory>& matches) {
    const auto& [found, caps] = matches;
    if (found.size() == 0) return;
    if ((caps.caps[row] & reko::reached_max_steps) != 0) dropped.add(searches, "max_steps", 1);
    if ((caps.caps[row] & reko::met_crowded_window) != 0) dropped.add(searches, "crowded_window", 1);
    if ((caps.caps[row] & reko::met_full_window) != 0) dropped.add(searches, "full_window", 1);
    const auto holes = std::count(found.hits[row].data(), found.hits[row].data() + reko::max_sparse_layers, no_point);
    const std::size_t taken = reko::max_sparse_layers - holes;
    if (taken > 0 && results.at_beam.status[row] != reko::HelixStatus::ok) dropped.add(hits, "failed_fit", taken);
  };
  count("its_searches", "its_hits", results.its);
  count("trd_searches", "trd_hits", results.trd);
}

}  // namespace alice
