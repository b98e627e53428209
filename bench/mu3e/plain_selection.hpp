// SPDX-License-Identifier: Apache-2.0
// Mu3e's published selection in plain scalar float, on one core: cuts, triplet fit, nearest fourth hit and vertex.
// It uses neither Kokkos nor the library's kernels. Units are mm, MeV and tesla.
#pragma once

#include <cstdint>
#include <span>

#include "mu3e/detector.hpp"
#include "support/app/mu3e/event.hpp"

namespace bench {

struct PlainSelectionConfig {
  float bz = static_cast<float>(mu3e::nominal_bz);
  std::uint32_t max_triplets = 768, max_tracks = 128;  ///< a frame with more is kept
};

/// `words` are a chunk as reko::ChunkPacker writes it; a broken one gets the status "bad_input". A frame's vertex is
/// that of least chi2 among those that pass.
mu3e::ChunkResult select_plainly(const PlainSelectionConfig& config, std::span<const std::uint32_t> words,
                                 bool wants_tracks = false);

}  // namespace bench
