// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/driver.hpp"

#include <algorithm>
#include <utility>

#include "support/app/event_loop.hpp"
#include "support/app/inputs.hpp"
#include "support/app/rates.hpp"
#include "support/formats/alice/side_files.hpp"
#include "support/io/text.hpp"
#include "support/results/common_tables.hpp"

namespace alice {

const common::ColumnList Driver::more_event_columns{
    {common::Cell::u64, "input_event?,clusters,tracks,repeated_clusters,capped_searches"}};

Driver::Driver(const Settings& settings, const SliceLimits& slices, const common::Settings& registry, SideInputs side,
               std::optional<Reference> reference, common::RunLog& log)
    : settings_(settings),
      run_{settings.run, registry.was_assigned("run")},
      bz_{settings.bz, registry.was_assigned("bz")},
      reading_{{settings.drift_velocity, registry.was_assigned("drift_velocity")},
               slices,
               std::move(side),
               !log.has_details() && !reference},
      reference_(std::move(reference)),
      log_(&log),
      tables_(log),
      frames_(log, tables_),
      drop_table_(log.add_table("dropped", common::dropped_columns)),
      details_(log) {}

std::size_t Driver::read(const std::filesystem::path& file, const EventSink& on_event,
                         const common::ProblemSink& on_problem) const {
  const auto check = [&](Event&& event) {
    flag_if_misplaced(event, run_.given(event.run), on_problem);
    on_event(std::move(event));
  };
  return read_event_file(file, run_, check, on_problem, reading_);
}

bool Driver::is_side_file(const std::filesystem::path& file) {
  const std::string name = common::plain_name(file).string();
  return name.ends_with(its_extension) || name.ends_with(trd_extension);
}

bool Driver::needs_one_reader() const {
  const auto has_one_event = [](const std::shared_ptr<PointTable>& table) { return table && table->events() == 1; };
  return has_one_event(reading_.side.its) || has_one_event(reading_.side.trd);
}

Conditions Driver::conditions_of(const Event& event) const {
  const bool is_frame = event.slice || event.frame_end;
  const int run = run_.given(event.run);
  return {run, bz_.given(event.bz), is_frame ? reading_.drift_velocity_in(event, run) : 0};
}

std::size_t Driver::kind(const Event& event) {
  constexpr std::size_t max_waiting = 128;  // each has a stream of its own
  const std::size_t last = kinds_.empty() ? 0 : kinds_.rbegin()->first;
  Kind own{conditions_of(event), event.calibration};
  if (event.damaged || (last > 0 && kinds_.at(last) == own)) return last;
  if (kinds_.size() == max_waiting) kinds_.erase(kinds_.begin());
  kinds_.emplace(last + 1, std::move(own));
  return last + 1;
}

std::size_t Driver::bytes(const Event& event) {
  if (event.slice && !event.damaged) return common::max_batch_bytes;  // so it is the only one in its batch
  // The pipeline's memory, and the host's copies, truth and results. So 2^21 clusters, a central event, close a batch.
  constexpr std::size_t cluster_bytes = 256;
  constexpr std::size_t row_table_bytes = common::mebibyte / 4;  // which even an empty event has
  const std::size_t clusters = event.truth ? event.truth->clusters() : event.data.row.size();
  return row_table_bytes + (clusters + event.data.its.layer.size() + event.data.trd.layer.size()) * cluster_bytes;
}

std::unique_ptr<Reconstructor> Driver::make_reconstructor(const common::Stream& stream, std::size_t kind) const {
  const auto& [conditions, calibration] = kinds_.at(kind);
  Settings own = settings_;
  own.run = conditions.run;
  own.bz = conditions.bz;
  if (conditions.drift_velocity > 0) own.drift_velocity = conditions.drift_velocity;
  own.calibration = calibration;
  return alice::make_reconstructor(stream, own);
}

std::string Driver::assess(const Event& event, const Result& result) {
  // A small event is scored sooner than its histograms are added, and a frame only once its slices are joined.
  if (!event.truth || event.slice || event.data.row.size() < hits_in_task) return {};
  Score score;
  score.add(*event.truth, result);
  return common::pack_totals(score);
}

void Driver::record(const Event& event, const Result& result, const std::string& score) {
  log_->add_damage(event.source, event.id, result.damage);
  conditions_.turn_to(events_);
  conditions_.note_misplaced(event);
  details_.add_hits(events_, event, run_.given(event.run));
  if (event.slice) {
    frames_.add_slice(events_, event, result);
  } else if (event.frame_end) {
    record_frame(event);
  } else {
    record_triggered(event, result);
    if (event.truth) score.empty() ? score_.add(*event.truth, result) : common::add_totals(score_, score);
  }
  log_->end_item(is_part(event));
}

void Driver::record_triggered(const Event& event, const Result& result) {
  const SharedResult in_batch(SharedResult(), &result);
  tables_.add(events_, in_batch);
  add_event(event, in_batch, event.data.row.size(), result.tracks.size());
  if (!event.damaged) {
    conditions_.add(event, conditions_of(event));
    ++reconstructed_;
  }
  if (const std::optional<std::uint64_t> number = number_of(event); reference_ && number) {
    const auto theirs = reference_->find(*number);
    if (theirs != reference_->end()) reference_score_.add(theirs->second, event.data, result);
  }
}

void Driver::record_frame(const Event& end) {
  FrameLog::Joined frame = frames_.end_frame(*end.frame_end);
  if (end.truth) score_.add(*end.truth, frame.result);
  add_event(end, std::make_shared<const Result>(std::move(frame.result)), end.frame_end->clusters, frame.tracks);
  conditions_.add(end, conditions_of(end));
  reconstructed_ += frame.reached_kernels ? 1 : 0;
}

void Driver::add_event(const Event& event, const SharedResult& shared, std::uint64_t clusters, std::uint64_t tracks) {
  const Result& result = *shared;
  log_->add_event(event.source, result.status, event.id, clusters, tracks, result.repeated_clusters,
                  result.capped_searches);
  repeated_clusters_ += result.repeated_clusters;
  capped_searches_ += result.capped_searches;
  if (event.truth) details_.add_particles(events_, *event.truth, shared);
  Dropped dropped = event.dropped;
  dropped.add(result.dropped);
  if (!event.damaged && result.status != "ok") dropped.add("clusters", result.status, clusters);
  if (drop_table_) common::add_dropped(log_->rows(drop_table_), events_, dropped);
  dropped_.add(dropped);
  ++events_;
  clusters_ += clusters;
}

common::Timing Driver::take_timing(const common::Timing& timing, int repeat) {
  timing_ = timing;
  repeat_ = repeat;
  timing_.events = reconstructed_ * static_cast<std::uint64_t>(repeat);
  for (common::StageTime& stage : timing_.stages) stage.seconds *= common::ratio(timing.events, timing_.events);
  return timing_;
}

void Driver::merge(common::Merger& merger) {
  merger.sum(clusters_, reconstructed_, tables_, frames_, conditions_, score_, reference_score_);
  merger.sum(repeated_clusters_, capped_searches_, dropped_);
}

void Driver::add_to(common::Report& report) const {
  const TrackCounts& counts = tables_.counts();
  report.set("/clusters", clusters_);
  report.set("/repeated_clusters", repeated_clusters_);
  report.set("/capped_searches", capped_searches_);
  report.set("/tracks", counts.tracks);
  report.set("/track_hits", counts.hits);
  report.set("/track_its_hits", counts.its_hits);
  report.set("/track_trd_hits", counts.trd_hits);
  report.set("/vertices", counts.vertices);
  report.set("/device_bytes", timing_.device_bytes);
  frames_.add_to(report, timing_, repeat_);
  conditions_.add_to(report);
  if (!settings_.dead.file.empty()) report.set("/dead", settings_.dead.file);
  dropped_.for_each(
      [&](const auto& what, const auto& cause, auto count) { report.set("/dropped/" + what + "/" + cause, count); });
  if (score_.events > 0) score_.add_to(report);
  if (reference_) reference_score_.add_to(report);
}

std::string Driver::summary() const {
  using common::number_text;
  const TrackCounts& counts = tables_.counts();
  std::string tracks = number_text(counts.tracks) + ", with " + number_text(counts.hits) + " hits, from " +
                       number_text(clusters_) + " clusters";
  if (counts.its_hits + counts.trd_hits > 0 || reading_.side.its || reading_.side.trd) {
    tracks += "; also " + number_text(counts.its_hits) + " hits in the ITS and " + number_text(counts.trd_hits) +
              " in the TRD";
  }
  std::string text = frames_.describe(timing_, repeat_);
  if (!text.empty()) {
    text += common::summary_line(
        "Memory", "at most " + common::fixed_text(common::ratio(timing_.device_bytes, common::mebibyte), 0) +
                      " MiB on the device, in all streams");
  }
  text += conditions_.describe();
  if (const DeadMap& dead = settings_.dead; !dead.file.empty()) {
    text += common::summary_line("Dead", dead.file + "; regions: " + number_text(dead.regions.size()));
  }
  text += common::summary_line("Tracks", tracks);
  if (counts.vertices > 0) text += common::summary_line("Vertices", number_text(counts.vertices));
  if (repeated_clusters_ + capped_searches_ > 0) {
    text += common::summary_line("Left out", number_text(repeated_clusters_) + " repeated clusters; " +
                                                 number_text(capped_searches_) + " searches reached a cap");
  }
  if (score_.events > 0) text += score_.describe();
  const char* label = "Dropped";
  dropped_.for_each([&](const std::string& what, const std::string& cause, std::uint64_t count) {
    std::string words = number_text(count) + " " + what + ": " + cause;
    std::ranges::replace(words, '_', ' ');
    text += common::summary_line(std::exchange(label, ""), words);
  });
  if (reference_) text += reference_score_.describe();
  return text;
}

}  // namespace alice
