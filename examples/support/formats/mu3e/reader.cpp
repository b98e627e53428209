// SPDX-License-Identifier: Apache-2.0
#include "support/formats/mu3e/reader.hpp"

#include <optional>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/formats/mu3e/chunk_file.hpp"
#include "support/formats/mu3e/hit_table.hpp"
#include "support/formats/mu3e/truth_file.hpp"

namespace mu3e {
namespace {

void count_side_data(InputChunk& chunk) {
  for (const InputFrame& frame : chunk.frames) {
    chunk.side_bytes += frame.rows.size() * sizeof(std::uint32_t);
    if (!frame.truth) continue;
    chunk.has_truth = true;
    const Truth& truth = frame.truth->truth;
    chunk.side_bytes += truth.particles.size() * sizeof(TrueParticle) + truth.labels.size() * sizeof(HitLabel);
  }
}

}  // namespace

bool may_hold_frames(const std::filesystem::path& path, bool is_folder) {
  const std::string extension = common::plain_extension(path);
  return is_folder || extension == ".chunks" || extension == ".csv" || extension == ".tsv";
}

void Reader::read(const std::filesystem::path& path, const ChunkSink& on_chunk, const common::ProblemSink& on_problem) {
  common::InputFile file(path);
  const bool has_chunks =
      common::plain_extension(path) == ".chunks" || file.peek(chunk_signature.size()) == chunk_signature;
  std::optional<TruthReader> truth;
  const auto add_truth = [&](InputFrame& frame) {
    if (!truth) truth.emplace(path, has_chunks, on_problem);
    if (!frame.is_incomplete) frame.truth = truth->take(frame.number);
  };
  const ChunkSink pass_on = [&](InputChunk&& chunk) {
    for (InputFrame& frame : chunk.frames) {
      if (truth && !truth->has_file()) break;
      add_truth(frame);
    }
    if (truth && truth->has_file()) count_side_data(chunk);
    on_chunk(std::move(chunk));
  };
  const FrameSink pack = [&](InputFrame&& frame, const FrameView& hits) {
    if (frames_.size() >= max_frames_ || !filler_.has_room_for(hits)) flush(on_chunk);
    filler_.add(hits);
    add_truth(frames_.emplace_back(std::move(frame)));
  };
  if (has_chunks) {
    flush(on_chunk);
    read_chunk_file(file, pass_on, on_problem, survey_);
  } else {
    read_hit_table(file, pack, on_problem, [&] { flush(on_chunk); });
  }
}

void Reader::flush(const ChunkSink& on_chunk) {
  if (frames_.empty()) return;
  InputChunk chunk;
  chunk.data.words = filler_.take_chunk();
  chunk.event_count = frames_.size();
  chunk.source = frames_.front().source;
  chunk.frames = std::exchange(frames_, {});
  count_side_data(chunk);
  on_chunk(std::move(chunk));
}

}  // namespace mu3e
