// SPDX-License-Identifier: Apache-2.0
// Hits that a chunk of frames holds twice, on the host. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <reko/raw/chunk_packer.hpp>

namespace reko {

/// Far along the axis, where no track uses it.
inline constexpr ChunkHit masked_hit{0, 0, 1e6F};

/// Replaces each hit that has the bits of an earlier one of its frame and layer by masked_hit, and calls
/// on_repeat(frame). The others keep their positions. A layer of over 2048 hits is left as it is, and a chunk that is
/// not valid stays so.
template <class OnRepeat>
void mask_repeated_hits(std::span<std::uint32_t> chunk, const OnRepeat& on_repeat) {
  constexpr std::uint32_t slot_bits = 12, slots = 1U << slot_bits;
  if (chunk.size() < least_chunk_words || chunk.back() > (chunk.size() - least_chunk_words) / frame_layers) return;
  const std::size_t layers = frame_layers * std::size_t{chunk.back()};
  const std::size_t capacity = (chunk.size() - least_chunk_words - layers) / 3;
  const auto hit_at = [&](std::size_t hit) { return chunk.subspan(3 * hit).template first<3>(); };
  std::array<std::uint32_t, slots> seen{};  // a hash table of hits, from 1; those of earlier layers count as free
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const std::uint32_t first = chunk[chunk.size() - 2 - layer], end = chunk[chunk.size() - 3 - layer];
    if (first > end || end > capacity) return;
    if (end - first > slots / 2) continue;
    for (std::uint32_t hit = first; hit < end; ++hit) {
      const auto xyz = hit_at(hit);
      std::uint32_t slot = (xyz[0] * 0x9E3779B1U + xyz[1] * 0x85EBCA6BU + xyz[2] * 0xC2B2AE35U) >> (32 - slot_bits);
      while (seen[slot] > first && !std::ranges::equal(xyz, hit_at(seen[slot] - 1))) slot = (slot + 1) % slots;
      if (seen[slot] > first) {
        std::ranges::copy(std::bit_cast<std::array<std::uint32_t, 3>>(masked_hit), xyz.begin());
        on_repeat(layer / frame_layers);
      } else {
        seen[slot] = hit + 1;
      }
    }
  }
}

}  // namespace reko
