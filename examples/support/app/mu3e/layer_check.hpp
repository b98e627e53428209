// SPDX-License-Identifier: Apache-2.0
// Whether hits lie on the layers that they name, as they do not in another unit or order of layers.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "support/formats/mu3e/chunks.hpp"

namespace mu3e {

/// Whether the first and most hits of some layers, two hits or more, lie off those layers.
bool is_misplaced(const ValidChunk& chunk, std::size_t frame);

/// Judges a file by its first frames.
class LayerCheck {
 public:
  [[nodiscard]] bool is_full() const { return frames_ >= 32; }
  void add(const ValidChunk& chunk, std::size_t frame);
  /// Why most frames are misplaced, which layer is silent, or which unit z has. Empty if all is well, or the frames are
  /// too few to tell.
  [[nodiscard]] std::string fault() const;

 private:
  [[nodiscard]] std::string silent_layer() const;
  [[nodiscard]] std::string unit_of_z() const;

  std::size_t frames_ = 0, misplaced_ = 0, outer_frames_ = 0;  // the last have hits in the outer two layers
  std::array<std::size_t, reko::frame_layers> hits_{};
  std::array<std::vector<double>, reko::frame_layers> radii_;  // in the misplaced frames
  std::array<std::vector<double>, reko::frame_layers> z_;      // in the others
};

}  // namespace mu3e
