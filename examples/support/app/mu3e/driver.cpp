// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/driver.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "support/app/packing.hpp"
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

// Neither has the columns of a table of hits, so a run on the output folder passes over them.
constexpr const char* frame_columns =
    "event,kept,reason,input_frame,hits,triplets,tracks,vertex_x,vertex_y,vertex_z,score,energy,momentum,"
    "repeated_hits,unreadable_rows,surplus_rows";
constexpr const char* track_columns = "event,track,chi2,ndf,x0,y0,z0,phi,theta,k,sigma_k,charge,px,py,pz,vx,vy,vz";
constexpr int track_ndf = 3;

}  // namespace

Driver::Driver(const Settings& settings, const common::RunOptions& options, common::RunLog& log)
    : settings_(settings),
      earlier_kept_(options.inputs),
      reader_(static_cast<std::size_t>(options.batch)),
      prober_(mu3e::make_reconstructor(common::Stream(), field_probe_settings(settings))),
      check_(settings, [this](const Chunk& chunk) { return prober_->result_of(chunk); }),
      log_(&log),
      frame_table_(log.add_table("frames.csv", frame_columns)),
      track_table_(log.add_table("tracks.csv", track_columns)),
      hit_table_(log.add_table("track_hits.csv", "event,track,hit")),
      details_(settings.tracks, log) {
  score_.has_tracks = settings.tracks;
  if (common::OutputFile* file = log.add_file(kept_name)) {
    kept_file_.emplace(*file);
    keep_ = log.add_records(kept_name, [this](std::string_view record) { write_kept(record); });
  }
}

void Driver::write_kept(std::string_view record) {
  std::uint64_t number = 0;
  bool is_incomplete = false;
  Frame frame;
  common::unpack_all(record, number, is_incomplete, frame.layers);
  kept_file_->add(number, frame.spans(), is_incomplete);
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
    const auto has_truth = [](const InputFrame& frame) { return frame.truth.has_value(); };
    chunk.data.wants_tracks =
        settings_.tracks && (track_table_ != nullptr || std::ranges::any_of(chunk.frames, has_truth));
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
  if (kept_file_) kept_file_->finish();
}

std::size_t Driver::bytes(const Event& chunk) {
  constexpr std::size_t overhead = 1024;  // so that chunks with no frames fill a batch too
  std::size_t total = overhead + chunk.data.words.size() * sizeof(std::uint32_t);
  for (const InputFrame& frame : chunk.frames) {
    total +=
        sizeof(InputFrame) + sizeof(reko::Row<reko::FrameDecisionFields>) + frame.rows.size() * sizeof(std::uint32_t);
    if (!frame.truth) continue;
    const Truth& truth = frame.truth->truth;
    total += truth.particles.size() * sizeof(TrueParticle) + truth.labels.size() * sizeof(HitLabel);
  }
  return total;
}

std::unique_ptr<Reconstructor> Driver::make_reconstructor(const common::Stream& stream, std::size_t /*kind*/) const {
  return mu3e::make_reconstructor(stream, settings_);
}

void Driver::record(const Event& chunk, const Result& result) {
  if (result.status != "ok") return record_broken(chunk, result.status);
  for (std::size_t frame = 0; frame < chunk.frames.size(); ++frame) record_frame(chunk, result, frame);
}

void Driver::record_broken(const Event& chunk, const std::string& status) {
  if (!chunk.damaged) {  // or the reader has named it
    const std::string fault = chunk_fault(chunk.data.words);
    log_->add_problem({Kind::damaged_event, *chunk.source, chunk.place + ": " + (fault.empty() ? status : fault)});
  }
  for (std::size_t frame = 0; frame < chunk.event_count; ++frame) {
    const fs::path& source = chunk.damaged ? *chunk.source : *chunk.frames[frame].source;
    const std::string number = chunk.damaged ? "" : number_text(chunk.frames[frame].number);
    const std::uint64_t event = log_->add_event(source, status, number, "");
    if (frame_table_ == nullptr) continue;
    frame_table_->add_row(event, false, "broken_chunk", number, "", "", "", "", "", "", "", "", "", "", "", "");
  }
  broken_frames_ += chunk.event_count;
}

void Driver::record_frame(const Event& chunk, const Result& result, std::size_t frame) {
  const InputFrame& input = chunk.frames[frame];
  const auto decision = result.frames[frame];
  const ValidChunk words(chunk.data.words);
  const bool is_wild = input.has_wild_value || decision.reason == reko::KeepReason::not_finite;
  if (is_wild && !input.has_wild_value) {
    report(Kind::damaged_event, chunk, input, "is kept: a value is not finite, or beyond 1 km");
  }
  if (input.is_incomplete && !chunk.place.empty()) {
    report(Kind::damaged_event, chunk, input, "is kept: it was incomplete when it was first read");
  }
  const bool is_damaged = input.is_incomplete || is_wild;
  if (input.is_misplaced && !is_damaged) {
    report(Kind::damaged_event, chunk, input, "is kept: its hits lie off the layers that they name");
  }
  const bool is_flagged = is_damaged || input.is_misplaced;
  const bool is_kept = is_flagged || result.keeps(frame);
  const char* reason = input.is_misplaced ? "misplaced_hits" : name(decision.reason);
  if (is_damaged) reason = input.is_incomplete ? "bad_input" : name(reko::KeepReason::not_finite);
  const std::size_t hits = words.hits(frame);
  const std::size_t tracks = is_flagged ? 0 : result.track_offsets.at(frame + 1) - result.track_offsets.at(frame);

  if (input.truth || (is_kept && kept_file_)) words.copy(frame, frame_hits_);
  const bool is_scored = input.truth && !is_flagged && is_truth_of(*input.truth, frame_hits_.spans());
  if (input.truth && !is_flagged && !is_scored) {
    report(Kind::damaged_truth, chunk, input, "has other hits, or another order, than its truth was written for");
  }

  const std::uint64_t event = log_->add_event(*input.source, is_flagged ? "bad_input" : "ok", input.number, hits);
  ++frames_;
  hits_ += hits;
  repeated_hits_ += result.repeated_hits[frame];
  triplets_ += is_flagged ? 0 : decision.triplets;
  if (is_kept) ++kept_[reason];
  if (chunk.data.wants_tracks) {
    ++frames_listing_tracks_;
    tracks_ += tracks;
  }
  if (is_scored) {
    score_.add(input.truth->truth, result, frame);
    details_.add_particles(event, input.truth->truth, result, frame);
  }
  if (!kept_file_) return;
  if (is_kept) keep_(event, common::pack_all(input.number, input.is_incomplete, frame_hits_.layers));
  const auto vertex = [&](float value) {
    return common::cell_if(!is_flagged && decision.reason == reko::KeepReason::vertex, value);
  };
  frame_table_->add_row(event, is_kept, reason, input.number, hits, is_flagged ? 0 : decision.triplets,
                        common::cell_if(settings_.tracks, tracks), vertex(decision.x), vertex(decision.y),
                        vertex(decision.z), vertex(decision.score), vertex(decision.energy), vertex(decision.momentum),
                        result.repeated_hits[frame], input.unreadable_rows, input.surplus_rows);
  if (!is_flagged) write_tracks(event, chunk, result, frame);
  details_.add_hits(event, chunk, frame);
}

void Driver::report(Kind kind, const Event& chunk, const InputFrame& frame, const std::string& cause) {
  const std::string place = chunk.place.empty() ? "" : chunk.place + ": ";
  log_->add_problem({kind, *frame.source, place + "frame " + number_text(frame.number) + " " + cause});
}

void Driver::write_tracks(std::uint64_t event, const Event& chunk, const Result& result, std::size_t frame) {
  const std::size_t first = result.track_offsets[frame], end = result.track_offsets[frame + 1];
  const auto start = [&](float reko::ChunkHit::*coordinate) {
    return [&, coordinate](std::size_t t) {
      return ValidChunk(chunk.data.words).hit(frame, result.tracks.hits[t].in_layer[0]).*coordinate;
    };
  };
  track_table_->add_rows(first, end,
                         {{"event", event},
                          {"track", [&](std::size_t t) { return t - first; }},
                          {"ndf", track_ndf},
                          {"x0", start(&reko::ChunkHit::x)},
                          {"y0", start(&reko::ChunkHit::y)},
                          {"z0", start(&reko::ChunkHit::z)}},
                         result.tracks, result.momenta);
  const std::vector<std::uint32_t>& rows = chunk.frames[frame].rows;
  for (std::size_t t = first; t < end; ++t) {
    for (const std::uint32_t hit : result.tracks.hits[t].in_layer)
      hit_table_->add_row(event, t - first, rows.empty() ? hit : rows.at(hit));
  }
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
