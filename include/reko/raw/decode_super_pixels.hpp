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
/// A word that has reserved bits set or lies outside its sensor gives an empty block, and is counted in
/// `dropped_words`, which has a value for each event. If `dropped_words` is empty, such a word gives its event
/// bad_input instead. An event gets bad_input if a bank has another version, a wrong count, offsets out of range, or a
/// sensor that is unknown or that another bank has. It gets too_large if it has more than max_words_in_event words.
template <class Exec>
void decode_super_pixels(const Exec& exec, const PixelLayout& layout, const SuperPixelBanks<MemoryOf<Exec>>& input,
                         const Ragged<PixelBlockFields, MemoryOf<Exec>>& blocks,
                         const Span<Index, MemoryOf<Exec>>& dropped_words, const Workspace<MemoryOf<Exec>>& workspace,
                         const Status<MemoryOf<Exec>>& status) {
  using Traits = detail::Traits<Exec>;
  const detail::Require require("decode_super_pixels");
  const std::size_t events = status.size();
  require.bound("status", status);
  require.at_most("the number of sensors", layout.sensors(), max_bank_sensors);
  const auto banks = detail::checked_banks(require, input, events);
  require.bound("dropped_words", dropped_words);
  if (dropped_words.size() > 0) require.equal("the size of dropped_words", dropped_words.size(), events);
  require.ragged("blocks", blocks, events);
  const auto scratch = detail::carve<detail::DecodeScratch>(require, workspace, events);

  Index* const dropped = dropped_words.size() > 0 ? dropped_words.data() : nullptr;
  detail::launch_teams<Traits::decode>(exec, events,
                                       detail::CountSuperPixels{layout, banks, scratch.counts, dropped, status});
  detail::allot(exec, status, detail::allotment(scratch.counts, blocks, Quantity::pixel_blocks));
  detail::launch_teams<Traits::decode>(exec, events, detail::FillSuperPixels{layout, banks, blocks, status});
}

/// With no `dropped_words`, so that no word is lost unseen.
template <class Exec>
void decode_super_pixels(const Exec& exec, const PixelLayout& layout, const SuperPixelBanks<MemoryOf<Exec>>& input,
                         const Ragged<PixelBlockFields, MemoryOf<Exec>>& blocks,
                         const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  decode_super_pixels(exec, layout, input, blocks, {}, workspace, status);
}

}  // namespace reko
