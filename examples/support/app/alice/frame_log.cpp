// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/frame_log.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "support/app/rates.hpp"
#include "support/io/text.hpp"

namespace alice {

FrameLog::FrameLog(common::RunLog& log, TrackTables& tables)
    : tables_(&tables),
      log_(&log),
      slice_table_(log.add_table("slices", {{common::Cell::u32, "slice"},
                                            {common::Cell::word, "status"},
                                            {common::Cell::i64, "begin,core_begin,core_end,end", "us"},
                                            {common::Cell::u64, "clusters,tracks,needed?"}})) {}

void FrameLog::add_slice(std::uint64_t frame, const Event& slice, const EventResult& result) {
  const SlicePlace& place = *slice.slice;
  const auto shared = std::make_shared<const EventResult>(take_slice(joiner_, slice.data, place, result));
  const EventResult& taken = *shared;
  tables_->add(frame, shared, open_.tracks, place.origin);
  if (slice.truth_follows) append_to_frame(open_.result, taken, place);
  open_.tracks += taken.tracks.size();
  open_.result.repeated_clusters += result.repeated_clusters;
  open_.result.capped_searches += result.capped_searches;

  const std::string status = slice.damaged ? place.status() : result.status;
  open_.result.dropped.add(result.dropped);
  open_.result.dropped.add(taken.dropped);
  if (status != "ok") {
    ++flagged_[status];
    open_.result.dropped.add("clusters", status, place.core_clusters);
    open_.result.status = "flagged_slices";
  }
  if (status == "too_many_clusters") needed_ = std::max(needed_, place.clusters);
  if (!slice.damaged) {
    open_.reached_kernels = true;
    core_clusters_ += place.core_clusters;
    slice_clusters_ += place.clusters;
  }
  if (slice_table_) {
    const auto whole = [](double time) { return static_cast<std::int64_t>(time); };
    log_->rows(slice_table_)
        .add_row(frame, open_.slices, status, whole(place.begin), whole(place.core_begin), whole(place.core_end),
                 whole(place.end), place.clusters, taken.tracks.size(),
                 common::cell_if(status == "too_many_clusters", place.clusters));
  }
  ++open_.slices;
  ++slices_;
}

FrameLog::Joined FrameLog::end_frame(const FrameTotals& totals) {
  ++frames_;
  clusters_ += totals.clusters;
  length_ += totals.length;
  joiner_ = reko::SeamJoiner();
  return std::exchange(open_, {});
}

FrameLog::Rates FrameLog::rates(double seconds, int repeat) const {
  const double passes_in_second = repeat / seconds;
  return {static_cast<double>(core_clusters_) * passes_in_second,
          1e-3 * length_ * common::ratio(core_clusters_, clusters_) * passes_in_second};
}

std::uint64_t FrameLog::flagged_slices() const {
  std::uint64_t total = 0;
  for (const auto& [status, count] : flagged_) total += count;
  return total;
}

double FrameLog::overlap() const { return common::ratio(slice_clusters_, core_clusters_) - 1; }

void FrameLog::add_to(common::Report& report, const common::Timing& timing, int repeat) const {
  if (frames_ == 0) return;
  report.set("/time_frames/frames", frames_);
  report.set("/time_frames/slices", slices_);
  report.set("/time_frames/flagged_slices", flagged_slices());
  for (const auto& [status, count] : flagged_) report.set("/time_frames/flagged_by_status/" + status, count);
  if (needed_ > 0) report.set("/time_frames/needed_slice_clusters", needed_);
  report.set("/time_frames/clusters", clusters_);
  report.set("/time_frames/milliseconds", 1e-3 * length_);
  report.set("/time_frames/overlap", overlap());
  const Rates resident = rates(timing.resident_seconds, repeat), moved = rates(timing.seconds_with_transfers, repeat);
  report.set("/time_frames/clusters_per_second", resident.clusters);
  report.set("/time_frames/clusters_per_second_with_transfers", moved.clusters);
  report.set("/time_frames/milliseconds_per_second", resident.milliseconds);
  report.set("/time_frames/milliseconds_per_second_with_transfers", moved.milliseconds);
}

std::string FrameLog::describe(const common::Timing& timing, int repeat) const {
  using common::fixed_text;
  using common::number_text;
  if (frames_ == 0) return "";
  std::string flags;
  for (const auto& [status, count] : flagged_)
    flags += (flags.empty() ? " (" : ", ") + status + " " + number_text(count);
  std::string text = common::summary_line(
      "Frames", number_text(frames_) + ", with " + fixed_text(1e-3 * length_, 3) + " ms of data in " +
                    number_text(slices_) + " slices, of which " + number_text(flagged_slices()) + " flagged" + flags +
                    (flags.empty() ? "" : ")") + "; overlap " + common::percent_text(overlap()));
  if (needed_ > 0)
    text += common::summary_line("", "the largest flagged slice needs --set slice_clusters=" + number_text(needed_));
  if (core_clusters_ == 0) return text;
  const auto rate_text = [&](double seconds) {
    const Rates rate = rates(seconds, repeat);
    return fixed_text(1e-6 * rate.clusters, 2) + " M clusters/s and " + fixed_text(rate.milliseconds, 3) +
           " ms of data/s";
  };
  return text + common::summary_line("", rate_text(timing.resident_seconds) + " resident, " +
                                             rate_text(timing.seconds_with_transfers) + " with transfers");
}

}  // namespace alice
