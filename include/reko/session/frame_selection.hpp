// SPDX-License-Identifier: Apache-2.0
// The selection of frames on a Batch, whose events are chunks.
#pragma once

#include <cstddef>

#include <reko/raw/frame_chunks.hpp>
#include <reko/session/batch.hpp>
#include <reko/vertex/select_frames.hpp>

namespace reko {

/// Chunks that read_frame_chunks() has checked and numbered.
template <class Memory>
struct NumberedFrames {
  FrameChunks<Memory> chunks;
  Span<Index, Memory> offsets;  ///< of each chunk's frames
  std::size_t capacity = 0;
};

/// `frames` is how many the chunks hold, or a guess at that.
template <class Exec>
auto read_frame_chunks(const Batch<Exec>& b, const FrameChunks<MemoryOf<Exec>>& chunks, std::size_t frames) {
  detail::Require("read_frame_chunks").at_least("chunk_words", chunks.chunk_words, least_chunk_words);
  const auto status = b.status(chunks.words.size() / chunks.chunk_words);
  const NumberedFrames<MemoryOf<Exec>> out{chunks, b.template span<Index>(status.size() + 1),
                                           b.capacity({"read_frame_chunks", Quantity::frames, 1, 0}, frames)};
  b.stage("read_frame_chunks", read_frame_chunks_workspace_bytes(b.exec(), {.events = status.size()}),
          [&](const auto& work) {
            read_frame_chunks(b.exec(), chunks, static_cast<Index>(out.capacity), out.offsets, work, status);
          });
  return out;
}

/// Returns the decisions, with a segment for each chunk.
template <class Exec>
auto select_frames(const Batch<Exec>& b, const FrameSelectionConfig& config,
                   const NumberedFrames<MemoryOf<Exec>>& frames) {
  const auto decisions = b.template columns<FrameDecisionFields>(frames.capacity);
  b.stage("select_frames", select_frames_workspace_bytes(b.exec(), {.events = b.events()}, config),
          [&](const auto& work) {
            select_frames(b.exec(), config, frames.chunks, frames.offsets, decisions, work, b.status());
          });
  return Ragged<FrameDecisionFields, MemoryOf<Exec>>(frames.offsets, decisions);
}

/// Returns the tracks, with a segment for each frame.
template <class Exec>
auto list_frame_tracks(const Batch<Exec>& b, const FrameSelectionConfig& config,
                       const NumberedFrames<MemoryOf<Exec>>& frames,
                       const ConstRagged<FrameDecisionFields, MemoryOf<Exec>>& decisions) {
  // As in Mu3e at 1e8 stops/s.
  const std::size_t capacity =
      b.capacity({"list_frame_tracks", Quantity::tracks, 0.09, 64}, frames.chunks.words.size());
  const auto tracks = b.template ragged<FrameTrackFields>(frames.capacity, capacity);
  b.stage("list_frame_tracks", select_frames_workspace_bytes(b.exec(), {.events = b.events()}, config),
          [&](const auto& work) {
            list_frame_tracks(b.exec(), config, frames.chunks, frames.offsets, decisions.rows, tracks, work,
                              b.status());
          });
  return tracks;
}

}  // namespace reko
