// SPDX-License-Identifier: Apache-2.0
// Tracks and vertices against truth, summed over events. Rates are fractions, and NaN where there is nothing to count.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "support/app/rates.hpp"
#include "support/app/report.hpp"
#include "support/scoring/silicon/matching.hpp"
#include "support/scoring/spread.hpp"

namespace silicon {

struct Share {
  std::uint64_t part = 0, whole = 0;

  void add(bool counts) {
    part += counts ? 1 : 0;
    ++whole;
  }
  [[nodiscard]] double rate() const { return common::ratio(part, whole); }
  void merge(auto& merger) { merger.sum(part, whole); }
};

/// "Stiff" is a pT above 1 GeV: the true one for a particle, and the fitted one for a track.
struct Score {
  std::uint64_t events = 0, weighted_events = 0;
  double sum_of_scores = 0;
  // Particles that were found, among those with min_particle_hits.
  Share primaries{}, secondaries{};
  std::array<Share, 3> stiff_primaries{};  // in each unit of |eta|
  Share fakes{}, stiff_fakes{};
  /// Of stiff primaries within |eta| < 1, and from there to 3. Each has those of phi, theta and q/p.
  std::array<std::array<common::Spread<10>, 3>, 2> pulls{};
  Share collisions{};  // that were found, among those with min_collision_particles
  Share fake_vertices{};
  std::uint64_t split_vertices = 0;  // matches beyond a collision's first
  common::Spread<1> vertex_z{};      // mm

  /// `matches` is match(truth, result).
  void add(const Truth& truth, const EventResult& result, const Matches& matches);
  void merge(auto& merger) {
    merger.sum(events, weighted_events, sum_of_scores, primaries, secondaries, stiff_primaries, fakes, stiff_fakes,
               pulls, collisions, fake_vertices, split_vertices, vertex_z);
  }

  /// The challenge's, on primaries: the mean over the events that have any weight.
  [[nodiscard]] double trackml() const { return common::ratio(sum_of_scores, weighted_events); }
};

/// Lines for a summary.
std::string describe(const Score& score);
/// Under /physics.
void add_to_report(const Score& score, common::Report& report);

}  // namespace silicon
