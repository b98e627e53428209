// SPDX-License-Identifier: Apache-2.0
// Tracks against truth, by Allen's definitions. Rates are fractions, and NaN where there is nothing to count.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb {

/// `all` is every reconstructible particle. The others need 2 < eta < 5, and only the last has electrons.
enum class Category : std::uint8_t {
  all,
  velo,
  long_tracks,
  long_above_5_gev,
  long_from_strange,
  long_from_strange_above_5_gev,
  long_from_b,
  long_from_b_above_5_gev,
  long_electrons,
};

inline constexpr std::array<std::string_view, 9> category_names{"all",
                                                                "velo",
                                                                "long",
                                                                "long_above_5_gev",
                                                                "long_from_strange",
                                                                "long_from_strange_above_5_gev",
                                                                "long_from_b",
                                                                "long_from_b_above_5_gev",
                                                                "long_electrons"};

struct CategoryScore {
  std::uint64_t particles = 0;
  std::uint64_t found = 0;   // particles with a matching track
  std::uint64_t clones = 0;  // matches beyond a particle's first
  double purity_sum = 0;     // over matches
  double hit_efficiency_sum = 0;

  [[nodiscard]] double efficiency() const;
  [[nodiscard]] double clone_rate() const;
  [[nodiscard]] double purity() const;
  [[nodiscard]] double hit_efficiency() const;
  void merge(auto& merger) { merger.sum(particles, found, clones, purity_sum, hit_efficiency_sum); }
};

struct TrackMatches;

/// Sums over events. A track matches each particle that owns at least 70 % of its hits.
struct Score {
  std::uint64_t events = 0;
  std::uint64_t tracks = 0;
  std::uint64_t ghosts = 0;  // tracks that match no particle
  std::array<CategoryScore, category_names.size()> categories{};

  /// The particles of a flagged event count as missed.
  void add(const Truth& truth, const EventResult& result);
  void add(const TrackMatches& matches);
  void merge(auto& merger) { merger.sum(events, tracks, ghosts, categories); }

  [[nodiscard]] double ghost_rate() const;
  [[nodiscard]] const CategoryScore& operator[](Category category) const {
    return categories.at(static_cast<std::size_t>(category));
  }
};

}  // namespace lhcb
