// SPDX-License-Identifier: Apache-2.0
// From super-pixel banks to pixel blocks.
#pragma once

#include <cstddef>

#include <reko/core/limits.hpp>
#include <reko/raw/detail/super_pixels/super_pixel_kernels.hpp>
#include <reko/raw/super_pixel_banks.hpp>

namespace reko {

/// For up to limits.events events.
template <class Exec>
std::size_t decode_super_pixels_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::DecodeScratch>(limits.events);
}

/// Writes a block for each word, in the order of the input, so input.words.size() rows are always enough.
/// An event gets bad_input if a bank has another version, a wrong count, offsets out of range, a sensor that is unknown
/// or that another bank has, or a word with reserved bits set or outside the sensor. It gets too_large if it has more
/// than max_words_in_event words.
template <class Exec>
void decode_super_pixels(const Exec& exec, const PixelLayout& layout, const SuperPixelBanks<MemoryOf<Exec>>& input,
                         const Ragged<PixelBlockFields, MemoryOf<Exec>>& blocks,
                         const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  using Traits = detail::Traits<Exec>;
  const detail::Require require("decode_super_pixels");
  const std::size_t events = status.size();
  require.bound("status", status);
  require.at_most("the number of sensors", layout.sensors(), max_bank_sensors);
  require.ragged("banks", input.banks, events);
  require.bound("word_offsets", input.word_offsets);
  require.bound("words", input.words);
  require.equal("the number of word_offsets", input.word_offsets.size(), input.banks.rows.size() + 1);
  require.ragged("blocks", blocks, events);
  const auto scratch = detail::carve<detail::DecodeScratch>(require, workspace, events);

  const SuperPixelBanks<AnyMemory> banks{input.banks, input.word_offsets, input.words};
  detail::launch_teams<Traits::decode>(exec, events, detail::CountSuperPixels{layout, banks, scratch.counts, status});
  detail::allot(exec, status, detail::allotment(scratch.counts, blocks, Quantity::pixel_blocks));
  detail::launch_teams<Traits::decode>(exec, events, detail::FillSuperPixels{layout, banks, blocks, status});
}

}  // namespace reko
