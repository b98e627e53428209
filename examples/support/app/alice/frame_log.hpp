// SPDX-License-Identifier: Apache-2.0
// Follows time frames through their slices: the seams, the table of slices, and the frames' part of the report.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "support/app/alice/seams.hpp"
#include "support/app/alice/track_tables.hpp"
#include "support/app/run_log.hpp"
#include "support/formats/alice/input_event.hpp"

namespace alice {

class FrameLog {
 public:
  struct Joined {
    EventResult result;  // with tracks only if truth may follow; its status is ok or flagged_slices
    std::uint64_t tracks = 0, slices = 0;
    bool reached_kernels = false;
  };

  /// Both must outlive this object.
  FrameLog(common::RunLog& log, TrackTables& tables);

  /// `frame` is its number in the output.
  void add_slice(std::uint64_t frame, const Event& slice, const EventResult& result);
  Joined end_frame(const FrameTotals& totals);
  void merge(auto& merger) {
    merger.sum(frames_, slices_, flagged_, clusters_, core_clusters_, slice_clusters_, length_);
    merger.most(needed_);
  }

  /// The rates are for `repeat` passes in these times.
  void add_to(common::Report& report, const common::Timing& timing, int repeat) const;
  [[nodiscard]] std::string describe(const common::Timing& timing, int repeat) const;

 private:
  struct Rates {
    double clusters, milliseconds;  // in a second
  };

  [[nodiscard]] Rates rates(double seconds, int repeat) const;
  [[nodiscard]] std::uint64_t flagged_slices() const;
  [[nodiscard]] double overlap() const;

  TrackTables* tables_;
  common::RunLog* log_;
  common::TableId slice_table_;
  reko::SeamJoiner joiner_;
  Joined open_;
  std::uint64_t frames_ = 0, slices_ = 0;
  std::map<std::string, std::uint64_t> flagged_;  // slices, by status
  std::uint64_t needed_ = 0;                      // the most clusters in a slice that had too many
  std::uint64_t clusters_ = 0;
  std::uint64_t core_clusters_ = 0, slice_clusters_ = 0;  // of the reconstructed slices
  double length_ = 0;
};

}  // namespace alice
