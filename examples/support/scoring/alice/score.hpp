// SPDX-License-Identifier: Apache-2.0
// Tracks against truth, by ALICE's definitions. Rates are fractions, and NaN where there is nothing to count.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "support/app/alice/event.hpp"
#include "support/app/report.hpp"
#include "support/scoring/alice/score_parts.hpp"
#include "support/scoring/alice/truth.hpp"

namespace alice {

struct TrackLabel {
  static constexpr std::uint32_t none = 0xFFFFFFFF;

  std::uint32_t particle = none;  // the most common among its clusters, and the first of equals
  bool fake = true;               // under 90 % of its clusters carry that label
};

TrackLabel label_of(const Truth& truth, std::span<const std::uint32_t> hits);

/// Each rate is over the number of particles.
struct Tally {
  std::uint64_t particles = 0;
  std::uint64_t found = 0;   // with a track that is not fake
  std::uint64_t clones = 0;  // their further such tracks
  std::uint64_t fakes = 0;   // fake tracks with the particles' labels

  [[nodiscard]] double efficiency() const;
  [[nodiscard]] double clone_rate() const;
  [[nodiscard]] double fake_rate() const;
  void merge(auto& merger) { merger.sum(particles, found, clones, fakes); }
};

/// The lower edges, in GeV. The last bin is open.
inline constexpr std::array<double, 7> pt_bins{0, 0.02, 0.1, 0.2, 0.5, 1, 2};
inline constexpr std::size_t first_headline_bin = 3;

struct TallyByPt {
  std::array<Tally, pt_bins.size()> bins{};

  [[nodiscard]] Tally total(std::size_t first_bin = 0) const;
  void merge(auto& merger) { merger.sum(bins); }
};

/// Sums over events or frames. Counts particles with |eta| < 0.9 and 40 clusters or more, and of the primaries those
/// above 0.1 GeV: those of the triggered collision, or of a frame's collisions that are not on its ramps. A findable
/// particle has 70 clusters.
struct Score {
  std::uint64_t events = 0;
  std::uint64_t tracks = 0;
  TallyByPt primaries, findable_primaries, secondaries, findable_secondaries;
  Tally ramps;  // what the headline would have counted there

  // These take the longest track of each particle that the headline finds.
  TimeErrors t0;
  PointTally its;         // in events with ITS hits
  Distribution combined;  // relative errors of q/pT nearest the beam against birth, for tracks with ITS or TRD hits
  DedxScore dedx;
  /// The longest track of each found, findable particle above 1 GeV that crosses three sensitive planes or more.
  PointTally trd;

  /// `truth` must be of the hits that gave `result`; for a frame, hits and t0 are counted as in the whole frame. The
  /// particles of a flagged event count as missed.
  void add(const Truth& truth, const EventResult& result);
  void merge(auto& merger) {
    merger.sum(events, tracks, primaries, findable_primaries, secondaries, findable_secondaries, ramps, t0, its,
               combined, dedx, trd, errors_, stiff_clusters_);
  }

  /// Findable primaries above 0.2 GeV.
  [[nodiscard]] Tally headline() const { return findable_primaries.total(first_headline_bin); }

  // These two take each found, findable primary's longest track.
  /// The relative error of q/pT at the innermost row that 68.3 % stay within, in bins [first_bin, end_bin).
  [[nodiscard]] double resolution(std::size_t first_bin = first_headline_bin,
                                  std::size_t end_bin = pt_bins.size()) const;
  /// The mean above 2 GeV.
  [[nodiscard]] double stiff_track_clusters() const;

  void add_to(common::Report& report) const;
  [[nodiscard]] std::string describe() const;

 private:
  void add_longest(const Truth& truth, std::uint32_t label, const Tracks& found, std::size_t track,
                   std::size_t clusters);

  std::array<Distribution, pt_bins.size()> errors_;
  std::uint64_t stiff_clusters_ = 0;
};

}  // namespace alice
