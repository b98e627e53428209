// SPDX-License-Identifier: Apache-2.0
// The tables tracks, track_hits, track_points and vertices.
#pragma once

#include <cstdint>
#include <memory>

#include "support/app/alice/event.hpp"
#include "support/app/run_log.hpp"

namespace alice {

/// A result for rows that are added later. One that lives in its batch needs no owner.
using SharedResult = std::shared_ptr<const EventResult>;

struct TrackCounts {
  std::uint64_t tracks = 0, hits = 0, its_hits = 0, trd_hits = 0, vertices = 0;
};

/// It counts the tracks even if there is no --output.
class TrackTables {
 public:
  /// `log` must outlive this object.
  explicit TrackTables(common::RunLog& log);

  /// The tracks are numbered from `first_track`, and their t0 counts from `origin`.
  void add(std::uint64_t event, const SharedResult& result, std::uint64_t first_track = 0, double origin = 0);
  void merge(auto& merger) {
    merger.sum(counts_.tracks, counts_.hits, counts_.its_hits, counts_.trd_hits, counts_.vertices);
  }

  [[nodiscard]] const TrackCounts& counts() const { return counts_; }

 private:
  common::RunLog* log_;
  common::TableId tracks_, hits_, points_, vertices_;
  TrackCounts counts_;
};

}  // namespace alice
