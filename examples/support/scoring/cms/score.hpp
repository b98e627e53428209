// SPDX-License-Identifier: Apache-2.0
// Clusters against true hits.
#pragma once

#include <cstdint>
#include <string>

#include "support/app/cms/event.hpp"
#include "support/app/report.hpp"
#include "support/scoring/cms/truth.hpp"

namespace cms {

/// A hit belongs to the first cluster whose strips cover it.
struct Score {
  std::uint64_t events = 0;
  std::uint64_t hits = 0, found_hits = 0;
  std::uint64_t clusters = 0, empty_clusters = 0, merged_clusters = 0;  // with no hit; with several
  double squared_residuals = 0;                                         // of the clusters with one hit

  void add(const Truth& truth, const EventResult& result);
  void merge(auto& merger) {
    merger.sum(events, hits, found_hits, clusters, empty_clusters, merged_clusters, squared_residuals);
  }

  [[nodiscard]] double efficiency() const;
  [[nodiscard]] double fake_rate() const;
  [[nodiscard]] double merged_rate() const;
  /// The RMS of barycentre less true position, in strips.
  [[nodiscard]] double resolution() const;

  void add_to(common::Report& report) const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace cms
