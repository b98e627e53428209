// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/frame_log.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "support/app/packing.hpp"
#include "support/formats/mu3e/kept_files.hpp"
#include "support/results/common_tables.hpp"

namespace mu3e {
namespace {

using common::Cell;
using common::cell_if;
using common::no_value;

// Neither has the columns of a table of hits, so a run on the output folder passes over them.
const common::ColumnList frame_columns{{Cell::u8, "kept"},
                                       {.type = Cell::word, .name = "reason", .width = 24},
                                       {Cell::u64, "input_frame?"},
                                       {Cell::u32, "hits?,triplets?,tracks?"},
                                       {Cell::f32, "vertex_x?,vertex_y?,vertex_z?", "mm"},
                                       {Cell::f32, "score?"},
                                       {Cell::f32, "energy?,momentum?", "MeV"},
                                       {Cell::u32, "repeated_hits?"},
                                       {Cell::u64, "unreadable_rows?,surplus_rows?"}};
const common::ColumnList track_columns{{Cell::u32, "track"},
                                       {Cell::f32, "chi2"},
                                       {Cell::u8, "ndf"},
                                       {Cell::f32, "x0,y0,z0", "mm"},
                                       {Cell::f32, "phi,theta", "rad"},
                                       {Cell::f32, "k,sigma_k", "1/mm"},
                                       {Cell::i8, "charge"},
                                       {Cell::f32, "px,py,pz", "MeV"},
                                       {Cell::f32, "vx,vy,vz", "mm"}};
constexpr int track_ndf = 3;

/// Makes the rows of one valid chunk.
struct ChunkRows {
  ChunkRows(std::uint64_t first_event, const InputChunk& input, const ChunkResult& selection)
      : first(first_event), chunk(input), result(selection), words(input.data.words) {
    verdicts.reserve(chunk.frames.size());
    for (std::size_t frame = 0; frame < chunk.frames.size(); ++frame) verdicts.emplace_back(chunk, result, frame);
  }

  void add_events_and_frames(common::Rows& events, common::Rows& frames, bool has_tracks) const {
    const auto event = [&](std::size_t f) { return first + f; };
    const auto number = [&](std::size_t f) { return chunk.frames[f].number; };
    const auto hits = [&](std::size_t f) { return static_cast<std::uint32_t>(words.hits(f)); };
    events.add_rows(0, verdicts.size(),
                    {{"event", event},
                     {"source", [&](std::size_t f) { return chunk.frames[f].source->c_str(); }},
                     {"status", [&](std::size_t f) { return verdicts[f].status(); }},
                     {"input_frame", number},
                     {"hits", hits}});
    const auto of_vertex = [&](const std::vector<float>& values) {
      return [&](std::size_t f) {
        return cell_if(!verdicts[f].is_flagged && verdicts[f].selected == reko::KeepReason::vertex, values[f]);
      };
    };
    const auto tracks = [&](std::size_t f) {
      return cell_if(has_tracks, verdicts[f].is_flagged ? 0 : result.track_offsets[f + 1] - result.track_offsets[f]);
    };
    frames.add_rows(
        0, verdicts.size(),
        {{"event", event},
         {"kept", [&](std::size_t f) { return verdicts[f].is_kept; }},
         {"reason", [&](std::size_t f) { return verdicts[f].reason(); }},
         {"input_frame", number},
         {"hits", hits},
         {"triplets", [&](std::size_t f) { return verdicts[f].is_flagged ? 0 : result.frames.triplets[f]; }},
         {"tracks", tracks},
         {"vertex_x", of_vertex(result.frames.x)},
         {"vertex_y", of_vertex(result.frames.y)},
         {"vertex_z", of_vertex(result.frames.z)},
         {"score", of_vertex(result.frames.score)},
         {"energy", of_vertex(result.frames.energy)},
         {"momentum", of_vertex(result.frames.momentum)},
         {"repeated_hits", result.repeated_hits},
         {"unreadable_rows", [&](std::size_t f) { return chunk.frames[f].unreadable_rows; }},
         {"surplus_rows", [&](std::size_t f) { return chunk.frames[f].surplus_rows; }}});
  }

  /// Leaves out those of flagged frames.
  void add_tracks(common::Rows& tracks, common::Rows& hits) const {
    const std::vector<std::uint32_t>& offsets = result.track_offsets;
    std::vector<std::size_t> frame_of;
    for (std::size_t f = 0; f < verdicts.size(); ++f) frame_of.resize(offsets[f + 1], f);
    const auto event = [&](std::size_t t) { return first + frame_of[t]; };
    const auto track = [&](std::size_t t) { return t - offsets[frame_of[t]]; };
    const auto start = [&](float reko::ChunkHit::*coordinate) {
      return [&, coordinate](std::size_t t) {
        return words.hit(frame_of[t], result.tracks.hits[t].in_layer[0]).*coordinate;
      };
    };
    constexpr std::size_t layers = reko::frame_layers;
    const auto hit = [&](std::size_t row) -> std::uint32_t {
      const std::vector<std::uint32_t>& rows = chunk.frames[frame_of[row / layers]].rows;
      const std::uint32_t position = result.tracks.hits[row / layers].in_layer[row % layers];
      return rows.empty() ? position : rows.at(position);
    };
    for (std::size_t f = 0; f < verdicts.size(); ++f) {
      const std::size_t from = offsets[f];
      while (f < verdicts.size() && !verdicts[f].is_flagged) ++f;
      tracks.add_rows(from, offsets[f],
                      {{"event", event},
                       {"track", track},
                       {"ndf", track_ndf},
                       {"x0", start(&reko::ChunkHit::x)},
                       {"y0", start(&reko::ChunkHit::y)},
                       {"z0", start(&reko::ChunkHit::z)}},
                      result.tracks, result.momenta);
      hits.add_rows(layers * from, layers * offsets[f],
                    {{"event", [&](std::size_t row) { return event(row / layers); }},
                     {"track", [&](std::size_t row) { return track(row / layers); }},
                     {"hit", hit}});
    }
  }

  void add_kept(common::Rows& records) const {
    Frame hits;
    for (std::size_t f = 0; f < verdicts.size(); ++f) {
      if (!verdicts[f].is_kept) continue;
      words.copy(f, hits);
      common::add_record(records, first + f,
                         common::pack_all(chunk.frames[f].number, chunk.frames[f].is_incomplete, hits.layers));
    }
  }

  std::uint64_t first;
  const InputChunk& chunk;
  const ChunkResult& result;
  ValidChunk words;
  std::vector<Verdict> verdicts;
};

}  // namespace

FrameLog::FrameLog(bool has_tracks, common::RunLog& log)
    : has_tracks_(has_tracks),
      log_(&log),
      tables_{log.event_table(), log.add_table("frames", frame_columns), log.add_table("tracks", track_columns),
              log.add_table("track_hits", common::track_hit_columns)} {
  common::OutputFile* const file = log.add_file(kept_name);
  if (file == nullptr) return;
  kept_file_ = std::make_shared<ChunkWriter>(*file);
  tables_.kept = log.add_records([kept = kept_file_, frame = Frame()](std::string_view record) mutable {
    std::uint64_t number = 0;
    bool is_incomplete = false;
    common::unpack_all(record, number, is_incomplete, frame.layers);
    kept->add(number, frame.spans(), is_incomplete);
  });
}

void FrameLog::add(std::uint64_t first, const InputChunk& chunk, const ChunkResult& result) const {
  const std::size_t bytes = 128 * (chunk.frames.size() + result.tracks.size());
  log_->add_later(bytes, [first, &chunk, &result, tables = tables_, has_tracks = has_tracks_](common::Sheet& sheet) {
    const ChunkRows rows(first, chunk, result);
    rows.add_events_and_frames(sheet[tables.events], sheet[tables.frames], has_tracks);
    if (!result.tracks.empty()) rows.add_tracks(sheet[tables.tracks], sheet[tables.hits]);
    rows.add_kept(sheet[tables.kept]);
  });
}

void FrameLog::add_broken(std::uint64_t first, const InputChunk& chunk, const std::string& status) const {
  log_->add_later(128 * chunk.event_count, [first, &chunk, status, tables = tables_](common::Sheet& sheet) {
    for (std::size_t f = 0; f < chunk.event_count; ++f) {
      const auto number = chunk.damaged ? no_value : std::optional(chunk.frames[f].number);
      sheet[tables.events].add_row(first + f, chunk.damaged ? *chunk.source : *chunk.frames[f].source, status, number,
                                   no_value);
      sheet[tables.frames].add_row(first + f, false, "broken_chunk", number, no_value, no_value, no_value, no_value,
                                   no_value, no_value, no_value, no_value, no_value, no_value, no_value, no_value);
    }
  });
}

void FrameLog::finish() {
  log_->finish_tables();
  if (kept_file_) kept_file_->finish();
}

}  // namespace mu3e
