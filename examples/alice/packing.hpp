// SPDX-License-Identifier: Apache-2.0
// Between the host's events, in cm, and a batch's columns, in mm.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>

#include "alice/batch.hpp"
#include "alice/tuning.hpp"

namespace alice {

using Events = std::span<const Clusters* const>;

template <class Memory>
void pack_detector(const Layout& layout, const Detector<Memory>& detector) {
  for (int row = 0; row < layout.rows(); ++row) {
    detector.layers.set_row(
        row, {static_cast<float>(mm_in_cm * layout.x(row)), static_cast<float>(mm_in_cm * layout.half_width(row))});
  }
}

/// Throws std::invalid_argument.
inline std::size_t count_clusters(Events events) {
  std::size_t total = 0;
  for (const Clusters* event : events) {
    const std::size_t count = event->x.size();
    if (event->y.size() != count || event->z.size() != count || event->sector.size() != count ||
        event->row.size() != count) {
      throw std::invalid_argument("an event's arrays do not match");
    }
    total += count;
  }
  return total;
}

template <class Memory>
void pack_clusters(Events events, const Input<Memory>& input) {
  const auto to_mm = [](float cm) { return mm_in_cm * cm; };
  input.clusters.offsets[0] = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const Clusters& event = *events[e];
    input.clusters.offsets[e + 1] = input.clusters.offsets[e] + static_cast<reko::Index>(event.x.size());
    const auto hits = input.clusters[e];
    std::ranges::transform(event.x, hits.x, to_mm);
    std::ranges::transform(event.y, hits.y, to_mm);
    std::ranges::transform(event.z, hits.z, to_mm);
    std::ranges::copy(event.sector, hits.sector);
    std::ranges::copy(event.row, hits.layer);
  }
}

inline Track track_of(const reko::Row<reko::HelixStateFields>& state, float bz) {
  const reko::Helix<float>& helix = state.helix;
  const auto beam = reko::nearest_to_beam(helix, state.alpha, bz);
  const bool bends = std::abs(bz) >= least_field && std::abs(helix.q_over_pt) > 1e-9F;
  const float pt = bends ? 1 / std::abs(helix.q_over_pt) : 1;
  Track track{.chi2 = state.chi2,
              .ndf = state.ndf,
              .charge = bends ? (helix.q_over_pt > 0 ? 1 : -1) : 0,
              .px = pt * beam.cos_phi,
              .py = pt * beam.sin_phi,
              .pz = pt * beam.tan_dip,
              .vx = beam.x / mm_in_cm,
              .vy = beam.y / mm_in_cm,
              .vz = beam.z / mm_in_cm,
              .alpha = state.alpha,
              .x = helix.x / mm_in_cm,
              .y = helix.y / mm_in_cm,
              .z = helix.z / mm_in_cm,
              .sin_phi = helix.sin_phi,
              .tan_dip = helix.tan_dip,
              .q_over_pt = helix.q_over_pt};
  const auto unit = [](int parameter) { return parameter < 2 ? mm_in_cm : 1; };
  for (int i = 0, place = 0; i < 5; ++i) {
    for (int j = 0; j <= i; ++j) track.covariance[place++] = state.covariance(i, j) / (unit(i) * unit(j));
  }
  return track;
}

template <class Memory>
EventResult unpack_event(float bz, const Input<Memory>& input, const Output<Memory>& output, std::size_t event) {
  EventResult result;
  result.status = reko::name(output.status.fault[event]);
  const std::uint8_t* const rows = input.clusters[event].layer;
  for (reko::Index t = output.tracks.track_offsets[event]; t < output.tracks.track_offsets[event + 1]; ++t) {
    Track& track = result.tracks.emplace_back(track_of(output.tracks.states.row(t), bz));
    const auto hits = output.tracks.hits[t];
    for (std::size_t k = 1; k < hits.size(); ++k) track.legs += rows[hits.id[k]] <= rows[hits.id[k - 1]] ? 1 : 0;
    result.hits.insert(result.hits.end(), hits.id, hits.id + hits.size());
    result.hit_offsets.push_back(static_cast<std::uint32_t>(result.hits.size()));
  }
  return result;
}

}  // namespace alice
