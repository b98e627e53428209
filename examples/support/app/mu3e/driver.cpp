// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/driver.hpp"

#include <algorithm>
#include <numeric>
#include <system_error>
#include <utility>
#include <vector>

#include "support/app/rates.hpp"
#include "support/formats/mu3e/truth_file.hpp"
#include "support/io/text.hpp"

namespace mu3e {
namespace {

namespace fs = std::filesystem;
using common::fixed_text;
using common::number_text;
using common::ratio;
using Kind = common::Problem::Kind;

}  // namespace

const common::ColumnList Driver::more_event_columns{{common::Cell::u64, "input_frame?"}, {common::Cell::u32, "hits?"}};

Driver::Driver(const Settings& settings, const common::RunOptions& options, common::RunLog& log)
    : settings_(settings),
      earlier_kept_(options.inputs),
      reader_(static_cast<std::size_t>(options.batch), survey_chunk),
      prober_(mu3e::make_reconstructor(common::Stream(), field_probe_settings(settings))),
      check_(settings, [this](const Chunk& chunk) { return prober_->result_of(chunk); }),
      log_(&log),
      tables_(settings.tracks, log),
      details_(settings.tracks, log) {
  score_.has_tracks = settings.tracks;
}

bool Driver::may_hold_events(const fs::path& path, bool is_folder) {
  if (path.filename() != kept_name || !log_->outputs().is_of_earlier_run(path)) {
    return may_hold_frames(path, is_folder) && !earlier_kept_.passes_over(path);
  }
  passed_over_ = path;
  return false;
}

ChunkSink Driver::preparing(const ChunkSink& on_chunk) {
  return [this, &on_chunk](InputChunk&& chunk) {
    check_.add(chunk);
    chunk.data.wants_tracks = settings_.tracks && (tables_.is_written() || chunk.has_truth);
    on_chunk(std::move(chunk));
  };
}

std::size_t Driver::read(const fs::path& file, const ChunkSink& on_chunk, const common::ProblemSink& on_problem) {
  reader_.read(file, preparing(on_chunk), on_problem);
  return 1;
}

void Driver::end_input(const ChunkSink& on_chunk) {
  reader_.flush(preparing(on_chunk));
  check_.end_file();
}

void Driver::end_output() {
  check_.end_run();
  if (!passed_over_.empty() && frames_ == 0) common::refuse_to_replace(passed_over_);
  tables_.finish();
}

std::size_t Driver::bytes(const Event& chunk) {
  constexpr std::size_t overhead = 1024;  // so that chunks with no frames fill a batch too
  return overhead + chunk.data.words.size() * sizeof(std::uint32_t) + chunk.side_bytes +
         chunk.frames.size() * (sizeof(InputFrame) + sizeof(reko::Row<reko::FrameDecisionFields>));
}

std::unique_ptr<Reconstructor> Driver::make_reconstructor(const common::Stream& stream, std::size_t /*kind*/) const {
  return mu3e::make_reconstructor(stream, settings_);
}

Driver::Assessment Driver::assess(const Event& chunk, const Result& result) const {
  if (result.status != "ok") return {};
  const auto sum = [](const auto& counts) { return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}); };
  Assessment assessment{ValidChunk(chunk.data.words).hits_before(chunk.frames.size()), sum(result.repeated_hits),
                        sum(result.frames.triplets)};
  Score score;
  score.has_tracks = settings_.tracks;
  Frame hits;
  for (std::size_t frame = 0; frame < chunk.frames.size(); ++frame) {
    const Verdict verdict(chunk, result, frame);
    const std::optional<StoredTruth>& truth = chunk.frames[frame].truth;
    bool is_scored = false;
    if (truth && !verdict.is_flagged) {
      ValidChunk(chunk.data.words).copy(frame, hits);
      is_scored = is_truth_of(*truth, hits.spans());
    }
    if (is_scored) {
      score.add(truth->truth, result, frame);
      assessment.scored.push_back(frame);
    }
    if (verdict.is_kept || (truth && !is_scored)) assessment.notable.push_back(frame);
  }
  if (score.frames > 0) assessment.score = common::pack_totals(score);
  return assessment;
}

void Driver::record(const Event& chunk, const Result& result, const Assessment& assessment) {
  if (result.status != "ok") return record_broken(chunk, result.status);
  const std::size_t frames = chunk.frames.size();
  frames_ += frames;
  hits_ += assessment.hits;
  repeated_hits_ += assessment.repeated_hits;
  triplets_ += assessment.triplets;
  tracks_ += result.tracks.size();
  if (chunk.data.wants_tracks) frames_listing_tracks_ += frames;

  const std::uint64_t first = log_->count_events(0, "ok");
  std::size_t counted = 0;
  for (const std::size_t frame : assessment.notable) {
    log_->count_events(frame - std::exchange(counted, frame + 1), "ok");
    record_frame(chunk, result, frame, std::ranges::binary_search(assessment.scored, frame));
  }
  log_->count_events(frames - counted, "ok");
  tables_.add(first, chunk, result);
  if (!assessment.score.empty()) common::add_totals(score_, assessment.score);
  details_.record(first, chunk, result, assessment.scored);
  log_->end_item();
}

void Driver::record_broken(const Event& chunk, const std::string& status) {
  if (!chunk.damaged) {  // or the reader has named it
    const std::string fault = chunk_fault(chunk.data.words);
    log_->add_problem({Kind::damaged_event, *chunk.source, chunk.place + ": " + (fault.empty() ? status : fault)});
  }
  tables_.add_broken(log_->count_events(chunk.event_count, status), chunk, status);
  broken_frames_ += chunk.event_count;
}

void Driver::record_frame(const Event& chunk, const Result& result, std::size_t frame, bool is_scored) {
  const InputFrame& input = chunk.frames[frame];
  const Verdict verdict(chunk, result, frame);
  if (verdict.is_wild && !input.has_wild_value) {
    report(Kind::damaged_event, chunk, input, "is kept: a value is not finite, or beyond 1 km");
  }
  if (input.is_incomplete && !chunk.place.empty()) {
    report(Kind::damaged_event, chunk, input, "is kept: it was incomplete when it was first read");
  }
  if (input.is_misplaced && !input.is_incomplete && !verdict.is_wild) {
    report(Kind::damaged_event, chunk, input, "is kept: its hits lie off the layers that they name");
  }
  if (verdict.is_flagged) {  // `record` has counted these
    triplets_ -= result.frames.triplets[frame];
    tracks_ -= result.track_offsets[frame + 1] - result.track_offsets[frame];
  } else if (input.truth && !is_scored) {
    report(Kind::damaged_truth, chunk, input, "has other hits, or another order, than its truth was written for");
  }
  log_->count_events(1, verdict.status());
  if (verdict.is_kept) ++kept_[verdict.reason()];
}

void Driver::report(Kind kind, const Event& chunk, const InputFrame& frame, const std::string& cause) {
  const std::string place = chunk.place.empty() ? "" : chunk.place + ": ";
  log_->add_problem({kind, *frame.source, place + "frame " + number_text(frame.number) + " " + cause});
}

std::uint64_t Driver::kept_frames() const {
  std::uint64_t total = 0;
  for (const auto& [reason, count] : kept_) total += count;
  return total;
}

void Driver::merge(common::Merger& merger) {
  merger.sum(frames_, broken_frames_, hits_, repeated_hits_, triplets_, tracks_, frames_listing_tracks_, kept_, score_,
             check_);
}

void Driver::add_to(common::Report& report) const {
  report.set("/hits", hits_);
  report.set("/hits_per_frame", ratio(hits_, frames_));
  report.set("/repeated_hits", repeated_hits_);
  report.set("/triplets", triplets_);
  if (frames_listing_tracks_ > 0) report.set("/tracks", tracks_);
  report.set("/kept_frames", kept_frames());
  for (const auto& [reason, count] : kept_) report.set("/kept_by_reason/" + reason, count);
  report.set("/frames_in_broken_chunks", broken_frames_);
  if (score_.frames > 0) score_.add_to(report);
}

std::string Driver::summary() const {
  if (frames_ == 0) return {};
  std::string sizes =
      fixed_text(ratio(hits_, frames_), 1) + " hits, " + fixed_text(ratio(triplets_, frames_), 1) + " triplets";
  if (frames_listing_tracks_ > 0) sizes += ", " + fixed_text(ratio(tracks_, frames_listing_tracks_), 1) + " tracks";
  std::string reasons;
  for (const auto& [reason, count] : kept_)
    reasons += (reasons.empty() ? ": " : ", ") + reason + " " + number_text(count);
  return common::summary_line("A frame", sizes) +
         common::summary_line("Kept", number_text(kept_frames()) + " of " + number_text(frames_) + " frames (" +
                                          common::percent_text(ratio(kept_frames(), frames_)) + ")" + reasons) +
         (score_.frames > 0 ? score_.describe() : "");
}

}  // namespace mu3e
