// SPDX-License-Identifier: Apache-2.0
// The headers and trailer of one FED buffer.
#pragma once

#include <cstdint>

#include <reko/core/detail/pack_memory.hpp>
#include <reko/raw/detail/fed/fed_channel.hpp>

namespace reko::detail {

/// Bits [first, first + count) of a word. count < 32.
KOKKOS_FORCEINLINE_FUNCTION Index bit_field(std::uint64_t word, Index first, Index count) {
  return static_cast<Index>(word >> first) & ((1U << count) - 1);
}

/// What a readout mode says of its channels.
struct FedMode {
  FedFault fault;
  Index header_bytes;
  Samples samples;  ///< unknown: each channel has a packet code
};

KOKKOS_INLINE_FUNCTION FedMode fed_mode(Index mode) {
  const auto refused = [](FedFault fault) { return FedMode{fault, 0, Samples::unknown}; };
  switch (mode) {
    case 0xA:
    case 0xB:
      return {FedFault::ok, 7, Samples::unknown};
    case 0xC:
    case 0x8:
      return {FedFault::ok, 2, Samples::byte};
    case 0x5:
    case 0x7:
      return {FedFault::ok, 2, Samples::half_byte_scale};
    case 0x9:
    case 0xD:
      return {FedFault::ok, 2, Samples::quarter_byte_scale};
    case 0x3:
    case 0x4:
      return {FedFault::ok, 2, Samples::ten_bits};
    case 0xF:
      return {FedFault::ok, 7, Samples::two_bytes};
    case 0x1:
      return refused(FedFault::scope_mode);
    case 0x2:
      return refused(FedFault::virgin_raw_mode);
    case 0x6:
      return refused(FedFault::processed_raw_mode);
    case 0xE:
      return refused(FedFault::spy_mode);
    default:
      return refused(FedFault::bad_mode);
  }
}

KOKKOS_FORCEINLINE_FUNCTION Samples samples_of_packet(Index code) {
  if (code == 0xEA || code == 0) return Samples::byte;  // an old packer left the code at 0
  if (code == 0xAA) return Samples::half_byte_scale;
  if (code == 0xCA) return Samples::quarter_byte_scale;
  return code == 0x8A ? Samples::ten_bits : Samples::unknown;
}

/// A buffer of at least three words.
class FedFrame {
 public:
  KOKKOS_FUNCTION FedFrame(const std::uint64_t* words, Index size) : words_(words), size_(size) {
    const Index code = bit_field(words[1], 56, 8);
    if (code == 0xED) {
      order_ = Order::as_received;
    } else if (code == 0xC5) {
      order_ = Order::inner_words_swapped;
    } else if (bit_field(words[1], 24, 8) == 0xED) {
      order_ = Order::all_words_swapped;
    }
  }

  /// In words.
  [[nodiscard]] KOKKOS_FUNCTION Index size() const { return size_; }
  /// With its halves in the right order.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t word(Index i) const {
    // With no branch on i, so that a GPU can have several loads under way.
    const bool inner = order_ == Order::inner_words_swapped;
    const Index first = inner ? 2 : 0, swapped = inner ? size_ - 3 : (order_ == Order::all_words_swapped ? size_ : 0);
    const std::uint64_t stored = words_[i];
    return i - first < swapped ? Kokkos::rotl(stored, 32) : stored;
  }
  /// W times word(), after the first two and before the last.
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<std::uint64_t, W> inner_words(Index first) const {
    const Pack<std::uint64_t, W> stored = load<W>(words_ + first);
    return order_ == Order::as_received ? stored : stored << 32U | stored >> 32U;
  }
  [[nodiscard]] KOKKOS_FUNCTION Index byte(Index i) const { return bit_field(word(i / 8), i % 8 * 8, 8); }

  [[nodiscard]] KOKKOS_FUNCTION Index payload_flip() const { return order_ == Order::as_received ? 7 : 3; }
  [[nodiscard]] KOKKOS_FUNCTION bool is_full_debug() const { return byte(14) >> 4U == 1; }
  [[nodiscard]] KOKKOS_FUNCTION FedMode mode() const { return fed_mode(byte(14) & 0xFU); }
  [[nodiscard]] KOKKOS_FUNCTION Index payload_begin() const { return is_full_debug() ? 144 : 40; }
  [[nodiscard]] KOKKOS_FUNCTION Index payload_end() const { return 8 * (size_ - 1); }

  /// The members that follow this one need it to be ok.
  [[nodiscard]] KOKKOS_FUNCTION FedFault header_fault(std::int32_t fed_id) const {
    if (order_ == Order::invalid) return FedFault::bad_format;
    if (!is_full_debug() && byte(14) >> 4U != 2) return FedFault::bad_header_type;
    if (mode().fault != FedFault::ok) return mode().fault;
    if (payload_end() < payload_begin()) return FedFault::too_short;
    const std::uint64_t trailer = word(size_ - 1);
    if (bit_field(trailer, 32, 24) != size_) return FedFault::bad_size;
    if (byte(10) != 0) return FedFault::unit_overflow;
    if (bit_field(word(0), 8, 12) != static_cast<Index>(fed_id)) return FedFault::bad_fed_id;
    return (word(0) & 8U) != 0 || (trailer & 0xC008U) != 0 ? FedFault::transmission_error : FedFault::ok;
  }

  /// The low 24 bits of the event's number.
  [[nodiscard]] KOKKOS_FUNCTION Index event_counter() const { return bit_field(word(0), 32, 24); }
  /// The link found the CRC wrong, and may have replaced it with one that fits the damaged bytes.
  [[nodiscard]] KOKKOS_FUNCTION bool has_link_crc_error() const { return (word(size_ - 1) & 4U) != 0; }

  [[nodiscard]] KOKKOS_FUNCTION bool has_unit(Index unit) const {
    const bool present = is_full_debug() ? word(3 + 2 * unit) >> 48U != 0 : (byte(9) >> unit & 1U) == 0;
    return present && (byte(11) >> unit & 1U) != 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION bool has_right_address(Index unit) const { return (byte(12) >> unit & 1U) != 0; }

  /// Bit 11 - k is set if all status bits of the unit's channel k are good.
  [[nodiscard]] KOKKOS_FUNCTION Index good_channels(Index unit) const {
    const Index width = is_full_debug() ? 6 : 2;
    const Index first = 16 + unit * (is_full_debug() ? 16 : 3);
    const std::uint64_t low =
        is_full_debug() ? word(first / 8) : byte(first) | byte(first + 1) << 8U | byte(first + 2) << 16U;
    const std::uint64_t high = is_full_debug() ? low >> 60U | byte(first + 8) << 4U : low >> 20U;
    Index good = 0;
    for (Index k = 0; k < 12; ++k) {
      good |= (bit_field(k < 10 ? ~low : ~high, (k < 10 ? k : k - 10) * width, width) == 0 ? 1U : 0U) << k;
    }
    return good;
  }

 private:
  enum class Order : std::uint8_t { invalid, as_received, inner_words_swapped, all_words_swapped };

  const std::uint64_t* words_;
  Index size_;
  Order order_ = Order::invalid;
};

}  // namespace reko::detail
