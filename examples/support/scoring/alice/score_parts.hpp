// SPDX-License-Identifier: Apache-2.0
// The figures of a Score that go beyond the finding of tracks. Each is NaN where there is nothing to count.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "support/app/alice/event.hpp"
#include "support/scoring/alice/truth.hpp"

namespace alice {

/// The share of a Gaussian within one width.
inline constexpr double one_sigma = 0.683;

/// Of values from 1e-6 to 1e6, each kept to a part in 10,000. Others count as the nearer limit, and NaN as the upper.
class Distribution {
 public:
  void add(double value);
  void add(const Distribution& other);
  void merge(auto& merger) { merger.sum(bins_, count_); }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The least value that this share stays within.
  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] double median() const { return quantile(0.5); }
  /// Half the width of the central 68.3 %, over the median.
  [[nodiscard]] double relative_width() const;

 private:
  std::map<long, std::uint64_t> bins_;
  std::uint64_t count_ = 0;
};

/// Tracks' hits in the ITS or in the TRD.
struct PointTally {
  std::uint64_t tracks = 0;
  std::uint64_t right = 0;  // with three hits or more, all of them their particle's own
  std::uint64_t wrong = 0;  // with any hit of noise or of another particle
  std::uint64_t hits = 0, wrong_hits = 0;

  void add(std::span<const std::uint32_t> own_hits, std::span<const std::uint32_t> labels, std::uint32_t particle);
  void merge(auto& merger) { merger.sum(tracks, right, wrong, hits, wrong_hits); }
  [[nodiscard]] double right_share() const;
  [[nodiscard]] double wrong_share() const;
};

/// Absolute errors of t0, in us.
struct TimeErrors {
  std::array<Distribution, 5> by_source;  // a TimeSource; a track with none has the largest error

  void add(const reko::Row<reko::TrackTimeFields>& time, double true_time);
  void merge(auto& merger) { merger.sum(by_source); }
  [[nodiscard]] Distribution all() const;
  [[nodiscard]] bool any_has_time() const { return all().count() > by_source[0].count(); }
};

/// The lower edges, in GeV, of the momentum at the first row. The last bin is open.
inline constexpr std::array<double, 9> momentum_bins{0, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2.5, 5};

/// dE/dx against the curve's value for the true momentum at the first row.
struct DedxScore {
  static constexpr std::size_t long_track = 120;  // clusters

  struct Bin {
    Distribution measured, expected, ratio;

    void merge(auto& merger) { merger.sum(measured, expected, ratio); }
  };

  std::array<std::array<Bin, momentum_bins.size()>, 3> bands;  // pions, kaons and protons that have a dE/dx
  Distribution long_pions;                                     // their ratios; 0 for one that has none

  void add(const TrueParticle& particle, const reko::Row<reko::EnergyLossFields>& loss, std::size_t clusters);
  void merge(auto& merger) { merger.sum(bands, long_pions); }
  [[nodiscard]] double resolution() const { return long_pions.relative_width(); }
  [[nodiscard]] bool any_has_dedx() const;
};

/// Among lower edges.
std::size_t bin_of(std::span<const double> edges, double value);

}  // namespace alice
