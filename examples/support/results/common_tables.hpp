// SPDX-License-Identifier: Apache-2.0
// The tables that several drivers have.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/app/results.hpp"
#include "support/results/rows.hpp"

namespace common {

inline const ColumnList track_hit_columns{{Cell::u32, "track,hit"}};

inline void add_track_hits(Rows& rows, std::uint64_t event, const TrackHits& tracks, std::uint64_t first_track = 0) {
  std::vector<std::uint32_t> owners(tracks.hit_offsets.back());
  for (std::size_t t = 0; t + 1 < tracks.hit_offsets.size(); ++t) {
    std::fill(owners.data() + tracks.hit_offsets[t], owners.data() + tracks.hit_offsets[t + 1],
              static_cast<std::uint32_t>(first_track + t));
  }
  rows.add_rows(0, owners.size(), {{"event", event}, {"track", owners}, {"hit", tracks.hits}});
}

/// With the columns `label`, and sigma_x to sigma_z, beside their own.
inline void add_vertices(Rows& rows, std::uint64_t event, const Column& label, const Vertices& vertices) {
  const auto root = [](const std::vector<float>& variances) {
    return [&variances](std::size_t i) { return std::sqrt(variances[i]); };
  };
  rows.add_rows(0, vertices.size(),
                {{"event", event},
                 label,
                 {"sigma_x", root(vertices.var_x)},
                 {"sigma_y", root(vertices.var_y)},
                 {"sigma_z", root(vertices.var_z)}},
                vertices);
}

inline const ColumnList dropped_columns{{Cell::word, "what,cause"}, {Cell::u64, "count"}};

inline void add_dropped(Rows& rows, std::uint64_t event, const Dropped& dropped) {
  dropped.for_each([&](const auto&... cells) { rows.add_row(event, cells...); });
}

}  // namespace common
