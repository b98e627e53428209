// SPDX-License-Identifier: Apache-2.0
// Frames into chunks, and out of them, on the host.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/app/mu3e/frame.hpp"
#include "support/io/text.hpp"

namespace mu3e {

/// Gathers frames for one chunk after another. A chunk has the least power of two of words that holds its frames, but
/// no fewer than the one before, so that few sizes occur. Only a frame on its own can exceed default_chunk_words.
class ChunkFiller {
 public:
  [[nodiscard]] std::size_t frames() const { return layer_sizes_.size() / reko::frame_layers; }
  [[nodiscard]] bool has_room_for(const FrameView& frame) const {
    return frames() == 0 || chunk_words(frames() + 1, hits_.size() + hits_in(frame)) <= default_chunk_words;
  }

  void add(const FrameView& frame) {
    for (const auto& layer : frame) {
      hits_.insert(hits_.end(), layer.begin(), layer.end());
      layer_sizes_.push_back(layer.size());
    }
  }

  /// Empties this object.
  std::vector<std::uint32_t> take_chunk() {
    std::vector<std::uint32_t> words(std::max(min_words_, std::bit_ceil(chunk_words(frames(), hits_.size()))));
    min_words_ = std::min(words.size(), default_chunk_words);
    reko::ChunkPacker packer(words);
    std::span<const reko::ChunkHit> left = hits_;
    for (auto size = layer_sizes_.begin(); size != layer_sizes_.end();) {
      FrameView frame;
      for (auto& layer : frame) {
        layer = left.first(*size);
        left = left.subspan(*size++);
      }
      packer.add(frame);
    }
    hits_.clear();
    layer_sizes_.clear();
    return words;
  }

 private:
  std::vector<reko::ChunkHit> hits_;
  std::vector<std::size_t> layer_sizes_;
  std::size_t min_words_ = 256;
};

/// Reads a chunk that is known to be valid.
class ValidChunk {
 public:
  explicit ValidChunk(std::span<const std::uint32_t> words) : words_(words) {}

  [[nodiscard]] std::size_t hits(std::size_t frame) const { return start(frame + 1, 0) - start(frame, 0); }
  [[nodiscard]] std::size_t hits_before(std::size_t frame) const { return start(frame, 0); }

  /// A position among the frame's hits. For the layer after the last it is their number.
  [[nodiscard]] std::size_t first_hit(std::size_t frame, std::size_t layer) const {
    return start(frame, layer) - start(frame, 0);
  }

  [[nodiscard]] reko::ChunkHit hit(std::size_t frame, std::size_t position) const {
    const auto xyz = words_.subspan(3 * (start(frame, 0) + position), 3);
    return {std::bit_cast<float>(xyz[0]), std::bit_cast<float>(xyz[1]), std::bit_cast<float>(xyz[2])};
  }

  /// Replaces what `target` held.
  void copy(std::size_t frame, Frame& target) const {
    std::size_t position = 0;
    for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
      target.layers[layer].resize(start(frame, layer + 1) - start(frame, layer));
      for (reko::ChunkHit& copied : target.layers[layer]) copied = hit(frame, position++);
    }
  }

 private:
  [[nodiscard]] std::size_t start(std::size_t frame, std::size_t layer) const {
    return words_[words_.size() - 2 - reko::frame_layers * frame - layer];
  }

  std::span<const std::uint32_t> words_;
};

/// Which rule a chunk of at least two words breaks, for a message. Empty if none.
inline std::string chunk_fault(std::span<const std::uint32_t> words) {
  using common::number_text;
  const std::size_t frames = words.back();
  if (chunk_words(frames, 0) > words.size()) return "there is no room for its " + number_text(frames) + " frames";
  const auto offset = [&](std::size_t j) { return words[words.size() - 2 - j]; };
  if (offset(0) != 0) return "its first offset is " + number_text(offset(0)) + ", not 0";
  for (std::size_t j = 0; j < reko::frame_layers * frames; ++j) {
    if (offset(j + 1) >= offset(j) && chunk_words(frames, offset(j + 1)) <= words.size()) continue;
    return "the offsets of layer " + number_text(j % reko::frame_layers) + " of its frame " +
           number_text(j / reko::frame_layers) + (offset(j + 1) < offset(j) ? " fall" : " pass the room for hits") +
           ", from " + number_text(offset(j)) + " to " + number_text(offset(j + 1));
  }
  return {};
}

}  // namespace mu3e
