// SPDX-License-Identifier: Apache-2.0
// Chunks of whole frames, on the device. chunk_packer.hpp has the format. A Status has a row for each chunk.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/core/limits.hpp>
#include <reko/raw/chunk_packer.hpp>

namespace reko {

/// One frame's hits, where they lie in its chunk.
struct FrameView {
  const float* coordinates;       ///< x, y and z of each hit in turn
  Index first[frame_layers + 1];  ///< each layer's first hit, from 0; then the number of hits
};

template <class Memory>
struct FrameChunks {
  Span<const std::uint32_t, Memory> words;  ///< the chunks, end to end
  Index chunk_words = 0;

  /// For a frame of a valid chunk. The caller must be able to access Memory.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FrameView frame(std::size_t chunk, Index frame) const {
    const std::uint32_t* const own = words.data() + chunk * chunk_words;
    const std::uint32_t* const offsets = own + (chunk_words - 2 - frame_layers * frame);
    const Index first = offsets[0];
    return {reinterpret_cast<const float*>(own) + 3 * first,
            {0, offsets[-1] - first, offsets[-2] - first, offsets[-3] - first, offsets[-4] - first}};
  }
};

namespace detail {

struct ChunkScratch {
  Index* frames;

  KOKKOS_FUNCTION ChunkScratch(ScratchCarver& carver, std::size_t chunks) : frames(carver.span<Index>(chunks).data()) {}
};

struct CheckChunks {
  static constexpr const char* label = "reko::read_frame_chunks";
  FrameChunks<AnyMemory> chunks;
  ChunkScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t chunk) const {
    if (!is_ok(status, chunk)) return;
    const Index capacity = chunks.chunk_words - 2;
    const std::uint32_t* const offsets = chunks.words.data() + chunk * chunks.chunk_words + capacity;
    const Index frames = offsets[1];
    const auto count = static_cast<int>(frames <= capacity / frame_layers ? frame_layers * frames : 0);
    const bool falls = any_of(team, count, [&](int j) { return offsets[-j - 1] < offsets[-j]; });
    if (frames > capacity / frame_layers || falls || offsets[0] != 0 || offsets[-count] > (capacity - count) / 3) {
      return report(team, status, chunk, bad_input(Flaw::chunk));
    }
    if (team.rank() == 0) scratch.frames[chunk] = frames;
  }
};

template <class Memory>
FrameChunks<AnyMemory> require_chunks(const Require& require, const FrameChunks<Memory>& chunks, std::size_t offsets,
                                      const Status<Memory>& status) {
  require.bound("status", status);
  require.bound("chunks.words", chunks.words);
  require.at_least("chunk_words", chunks.chunk_words, least_chunk_words);
  require.equal("the number of words", chunks.words.size(), status.size() * chunks.chunk_words);
  require.equal("the number of frame_offsets", offsets, status.size() + 1);
  return {chunks.words, chunks.chunk_words};
}

}  // namespace detail

/// For up to limits.events chunks: 4 bytes each.
template <class Exec>
std::size_t read_frame_chunks_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::ChunkScratch>(limits.events);
}

/// Checks each chunk, and numbers the batch's frames: those of chunk c run from frame_offsets[c] to the next offset. A
/// chunk that is not valid gets bad_input, and one whose frames would pass `frame_capacity` overflow. Neither has
/// frames.
template <class Exec>
void read_frame_chunks(const Exec& exec, const FrameChunks<MemoryOf<Exec>>& chunks, Index frame_capacity,
                       const Span<Index, MemoryOf<Exec>>& frame_offsets, const Workspace<MemoryOf<Exec>>& workspace,
                       const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("read_frame_chunks");
  require.bound("frame_offsets", frame_offsets);
  const auto input = detail::require_chunks(require, chunks, frame_offsets.size(), status);
  const auto scratch = detail::carve<detail::ChunkScratch>(require, workspace, status.size());
  detail::launch_teams<detail::Traits<Exec>::long_segment>(exec, status.size(),
                                                           detail::CheckChunks{input, scratch, status});
  detail::allot(exec, status,
                detail::Allotment{scratch.frames, frame_offsets.data(), frame_capacity, Quantity::frames});
}

}  // namespace reko
