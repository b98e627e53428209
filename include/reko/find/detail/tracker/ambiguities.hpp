// SPDX-License-Identifier: Apache-2.0
// Gives each hit to one of the candidates that want it, and writes the tracks.
#pragma once

#include <reko/find/detail/tracker/state.hpp>
#include <reko/kalman/measurements.hpp>
#include <reko/kalman/track_hits.hpp>

namespace reko::detail::tracker {

/// A team for each event. In each round, a candidate that outscores all its rivals becomes a track. They lose its hits.
/// Those that are left after the last round leave their hits to the next pass.
struct ResolveAmbiguities {
  static constexpr const char* label = "reko::find_tracks::resolve";
  static constexpr int rounds = 6, most_lost = 2;
  static constexpr float lost_hit = 2;  ///< what a hit that goes to a rival costs, beyond its gain
  Tracker all;
  float min_score;
  int min_hits;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (!is_ok(all.events.status, event)) return;
    const Index* const rows = all.seeded + all.events.offsets[event];
    const auto count = static_cast<int>(all.seeded_counts[event]);
    const auto for_rivals = [&](const auto& body) {
      for_each(team, count, [&](int i) {
        Candidate& own = all.candidates[rows[i]];
        if (own.count > 0 && all.plan.sizes[rows[i]] == 0) body(rows[i], own);
      });
      team.barrier();
    };
    const auto key_of = [](Index row, const Candidate& own) {
      return static_cast<unsigned long long>(~same_bits<std::uint32_t>(own.score)) << 32U |
             row;  // NOLINT(google-runtime-int)
    };
    for (int round = 0; round < rounds; ++round) {
      for_rivals([&](Index row, Candidate& own) {
        shed_taken(row, own);
        for (int k = 0; k < own.count; ++k) all.claims[own.hits[k]] = ~0ULL;
      });
      for_rivals([&](Index row, Candidate& own) {
        for (int k = 0; k < own.count; ++k) team.fetch_min(all.claims[own.hits[k]], key_of(row, own));
      });
      for_rivals([&](Index row, Candidate& own) {
        for (int k = 0; k < own.count; ++k) {
          if (all.claims[own.hits[k]] != key_of(row, own)) return;
        }
        for (int k = 0; k < own.count; ++k) all.is_taken[own.hits[k]] = 1;
        all.plan.sizes[row] = own.count;
      });
    }
  }

  /// A candidate that loses its seed's hit, or over `most_lost` in one round, is given up.
  KOKKOS_FUNCTION void shed_taken(Index row, Candidate& own) const {
    int kept = 0;
    for (int k = 0; k < own.count; ++k) {
      if (all.is_taken[own.hits[k]] != 0) {
        own.score -= static_cast<float>(own.gains[k]) + lost_hit;
        continue;
      }
      own.hits[kept] = own.hits[k];
      own.gains[kept++] = own.gains[k];
    }
    const bool stays =
        all.is_taken[row] == 0 && kept >= min_hits && own.count - kept <= most_lost && own.score > min_score;
    own.count = stays ? kept : 0;
  }
};

struct WriteTracks {
  static constexpr const char* label = "reko::find_tracks::write";
  Tracker all;
  Ragged<TrackHitFields, AnyMemory> tracks;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    const Index event = all.events.event_of(row);
    if (event == all.events.events() || all.plan.sizes[row] == no_track) return;
    Candidate& own = all.candidates[row];
    // The hits of one layer were taken best first. The chord from the layer before, or to the next, has their order.
    for (int first = 0, end = 1; first < own.count; first = end++) {
      while (end < own.count && all.layer_of[own.hits[end]] == all.layer_of[own.hits[first]]) ++end;
      const Vector flight =
          all.hits[own.hits[lesser(end, own.count - 1)]].at - all.hits[own.hits[greater(first - 1, 0)]].at;
      for (int i = first + 1; i < end; ++i) {
        for (int k = i; k > first && dot(all.hits[own.hits[k]].at - all.hits[own.hits[k - 1]].at, flight) < 0; --k)
          Kokkos::kokkos_swap(own.hits[k], own.hits[k - 1]);
      }
    }
    for (int i = 0; i < own.count; ++i) {
      const Vector& at = all.hits[own.hits[i]].at;
      tracks.rows.set_row(tracks.offsets[all.plan.sizes[row]] + i,
                          {at.x, at.y, at.z, own.hits[i] - all.events.offsets[event]});
    }
  }
};

}  // namespace reko::detail::tracker
