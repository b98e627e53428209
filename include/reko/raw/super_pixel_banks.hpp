// SPDX-License-Identifier: Apache-2.0
// The super-pixel bank format of LHCb's VELO, versions 2 to 4.
#pragma once

#include <cstdint>

#include <reko/core/ragged.hpp>
#include <reko/raw/pixel_blocks.hpp>

namespace reko {

/// The format's limits: version 4 names 512 pairs of sensors, and a sensor has up to 512 by 64 blocks.
inline constexpr int max_bank_sensors = 1024;
inline constexpr int max_words_in_bank = 2 * 512 * 64;
/// Bounds the time that an event can take. It is two words for each hit that Search by Triplet takes.
inline constexpr Index max_words_in_event = 131072;

template <template <class> class Field>
struct BankFields {
  Field<std::uint16_t> source;  ///< versions 2 and 3: the sensor; version 4: its low 9 bits number a pair of sensors
  Field<std::uint8_t> version;

  static constexpr ColumnInfo columns[] = {{"source"}, {"version"}};
};

/// The banks of a batch, in any order within an event. A body is a count and that many words (versions 2 and 3), or the
/// words alone (version 4).
template <class Memory>
struct SuperPixelBanks {
  ConstRagged<BankFields, Memory> banks;   ///< a segment for each event
  Span<const Index, Memory> word_offsets;  ///< bank b's body is words[word_offsets[b], word_offsets[b + 1])
  Span<const std::uint32_t, Memory> words;
};

template <class Number>
struct SuperPixel {
  Number sensor;  ///< counted from the bank's first; more than 1 if the word has reserved bits set
  Number column;  ///< of the block's first pixel
  Number row;
  Number pixels;  ///< as in PixelBlockFields
};

/// Bit 31, the hint that a block has no neighbours, is not relied on.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION SuperPixel<Number> unpack_super_pixel(Number word) {
  return {word >> 23U & 0xFFU, (word >> 14U & 0x1FFU) * 2U, (word >> 8U & 0x3FU) * 4U, word & 0xFFU};
}

}  // namespace reko
