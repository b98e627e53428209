// SPDX-License-Identifier: Apache-2.0
// Chunks of whole frames, on the host. Needs no Kokkos.
//
// A chunk is a fixed number K of 32-bit words. With F frames and n hits:
//   words 3 i to 3 i + 2   x, y and z of hit i, as floats in mm; hits are in order of frame, then layer
//   word K - 2 - j         o[j] for j up to 4 F: layer l of frame f is the hits from o[4 f + l] to the next offset
//   word K - 1             F
// It is valid if o starts at 0 and never falls, and 3 n + 4 F + 2 <= K, where n = o[4 F].
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <reko/core/detail/require.hpp>

namespace reko {

inline constexpr std::uint32_t frame_layers = 4;
inline constexpr std::size_t least_chunk_words = 2;

struct ChunkHit {
  float x, y, z;
};

/// Fills words that the caller owns. They are a valid chunk from the start, and after each call.
class ChunkPacker {
 public:
  using Frame = std::array<std::span<const ChunkHit>, frame_layers>;

  /// Throws std::invalid_argument unless there are 2 to 2^30 words.
  explicit ChunkPacker(std::span<std::uint32_t> words) : words_(words) {
    const detail::Require require("ChunkPacker");
    require.at_least("the number of words", words.size(), least_chunk_words);
    require.at_most("the number of words", words.size(), std::size_t{1} << 30U);
    std::ranges::fill(words, 0U);
  }

  /// False, with nothing changed, if there is no room: the frame then opens a new chunk. Throws std::invalid_argument
  /// if an empty chunk has no room for it either.
  bool add(const Frame& frame) {
    std::size_t needed = frame_layers;
    for (const auto& layer : frame) needed += 3 * layer.size();
    detail::Require("ChunkPacker").at_most("a frame's size, in words,", needed, words_.size() - least_chunk_words);
    if (needed > words_.size() - least_chunk_words - 3 * hits_ - frame_layers * std::size_t{frames()}) return false;
    std::size_t offset = words_.size() - 2 - frame_layers * std::size_t{frames()};
    for (const auto& layer : frame) {
      for (const ChunkHit& hit : layer)
        std::ranges::copy(std::bit_cast<std::array<std::uint32_t, 3>>(hit), &words_[3 * hits_++]);
      words_[--offset] = static_cast<std::uint32_t>(hits_);
    }
    ++words_.back();
    return true;
  }

  [[nodiscard]] std::uint32_t frames() const { return words_.back(); }

 private:
  std::span<std::uint32_t> words_;
  std::size_t hits_ = 0;
};

}  // namespace reko
