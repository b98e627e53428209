// SPDX-License-Identifier: Apache-2.0
// The tables events, frames, tracks and track_hits, and the file of kept frames. They are filled by whole chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "support/app/run_log.hpp"
#include "support/formats/mu3e/chunk_file.hpp"
#include "support/formats/mu3e/input_chunk.hpp"

namespace mu3e {

/// What becomes of a frame of a valid chunk, by its input and the selection together.
struct Verdict {
  Verdict(const InputChunk& chunk, const ChunkResult& result, std::size_t frame)
      : input(&chunk.frames[frame]),
        selected(result.frames.reason[frame]),
        is_wild(input->has_wild_value || selected == reko::KeepReason::not_finite),
        is_flagged(is_wild || input->is_incomplete || input->is_misplaced),
        is_kept(is_flagged || selected != reko::KeepReason::none) {}

  [[nodiscard]] const char* status() const { return is_flagged ? "bad_input" : "ok"; }
  [[nodiscard]] const char* reason() const {
    if (!is_flagged) return name(selected);
    if (input->is_incomplete) return "bad_input";
    return is_wild ? name(reko::KeepReason::not_finite) : "misplaced_hits";
  }

  const InputFrame* input;
  reko::KeepReason selected;
  bool is_wild, is_flagged, is_kept;
};

/// Does nothing without --output.
class FrameLog {
 public:
  /// `log` must outlive this object.
  FrameLog(bool has_tracks, common::RunLog& log);

  [[nodiscard]] bool is_written() const { return static_cast<bool>(tables_.frames); }
  /// The chunk's first frame is the event `first`.
  void add(std::uint64_t first, const InputChunk& chunk, const ChunkResult& result) const;
  void add_broken(std::uint64_t first, const InputChunk& chunk, const std::string& status) const;
  /// On rank 0, after the last chunk of all.
  void finish();

 private:
  struct Tables {
    common::TableId events, frames, tracks, hits, kept{};
  };

  bool has_tracks_;
  common::RunLog* log_;
  Tables tables_;
  std::shared_ptr<ChunkWriter> kept_file_;  // packs the kept frames of all ranks into chunks
};

}  // namespace mu3e
