// SPDX-License-Identifier: Apache-2.0
// The hits of one frame, and how frames lie in a chunk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <reko/raw/chunk_packer.hpp>

namespace mu3e {

inline constexpr std::size_t default_chunk_words = 65'536;

/// The size of the smallest chunk that holds these.
constexpr std::size_t chunk_words(std::size_t frames, std::size_t hits) {
  return reko::least_chunk_words + reko::frame_layers * frames + 3 * hits;
}

/// A hit's position in its frame counts through layer 0, then layer 1, and so on.
struct Frame {
  std::array<std::vector<reko::ChunkHit>, reko::frame_layers> layers;

  [[nodiscard]] std::size_t hits() const {
    return layers[0].size() + layers[1].size() + layers[2].size() + layers[3].size();
  }
  /// For reko::ChunkPacker::add.
  [[nodiscard]] reko::ChunkPacker::Frame spans() const { return {layers[0], layers[1], layers[2], layers[3]}; }
};

}  // namespace mu3e
