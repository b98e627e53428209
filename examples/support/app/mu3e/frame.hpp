// SPDX-License-Identifier: Apache-2.0
// The hits of one frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <reko/raw/chunk_packer.hpp>

namespace mu3e {

inline constexpr std::size_t default_chunk_words = 65'536;
inline constexpr std::size_t max_chunk_words = std::size_t{1} << 24U;
inline constexpr std::size_t max_frame_hits = std::size_t{1} << 20U;  // in a table

/// Hits that lie elsewhere, by layer.
using FrameView = reko::ChunkPacker::Frame;

inline std::size_t hits_in(const FrameView& frame) {
  return frame[0].size() + frame[1].size() + frame[2].size() + frame[3].size();
}

/// The size of the smallest chunk that holds these.
constexpr std::size_t chunk_words(std::size_t frames, std::size_t hits) {
  return reko::least_chunk_words + reko::frame_layers * frames + 3 * hits;
}

/// A hit's position in its frame counts through layer 0, then layer 1, and so on.
struct Frame {
  std::array<std::vector<reko::ChunkHit>, reko::frame_layers> layers;

  [[nodiscard]] std::size_t hits() const { return hits_in(spans()); }
  [[nodiscard]] FrameView spans() const { return {layers[0], layers[1], layers[2], layers[3]}; }
};

}  // namespace mu3e
