// SPDX-License-Identifier: Apache-2.0
// A chunk of an HDF5 dataset as it lies in the file, made without the HDF5 library so that all cores can make them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/results/cells.hpp"

namespace common {

/// The cells in a chunk. A dataset that has fewer is one chunk of its own length.
inline constexpr std::size_t hdf5_chunk_cells = std::size_t{1} << 17U;

struct Hdf5Chunk {
  std::string bytes;
  std::size_t cells = 0, width = 0;
  bool is_filtered = false;  // shuffled, and then deflated
};

/// For numbers of `width` bytes each, which are filtered only if that gains much. Where the pieces end makes no
/// difference. Unless it `is_first`, a short chunk is filled up with zeros.
Hdf5Chunk chunk_of_numbers(std::vector<std::string_view> pieces, std::size_t width, bool is_first);

/// Likewise for the text in the rows from `first` up to `end`, each padded with zeros to `width` bytes.
Hdf5Chunk chunk_of_text(const Cells& cells, std::size_t first, std::size_t end, std::size_t width, bool is_first);

}  // namespace common
