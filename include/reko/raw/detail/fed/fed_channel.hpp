// SPDX-License-Identifier: Apache-2.0
// The runs of a zero-suppressed channel, and their samples.
#pragma once

#include <cstdint>

#include <reko/core/detail/pack.hpp>
#include <reko/core/detail/wave.hpp>
#include <reko/core/span.hpp>
#include <reko/raw/fed_config.hpp>

namespace reko::detail {

/// The first three are also the shift of a byte.
enum class Samples : std::uint8_t { byte, half_byte_scale, quarter_byte_scale, ten_bits, two_bytes, unknown };

/// Where a channel's runs lie. It has no bytes if it has a fault.
struct alignas(8) FedChannel {
  Index first_byte;  ///< in reading order, from the start of the batch's words
  std::uint16_t bytes;
  std::uint8_t layout;  ///< Samples in bits 4 to 6; in bits 0 to 2, what turns reading order into memory order by XOR
  FedFault fault;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Samples samples() const { return static_cast<Samples>(layout >> 4U); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index flip() const { return layout & 7U; }
  /// What `count` samples of a run take.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index bytes_of(Index count) const {
#if !defined(REKO_DETAIL_ON_GPU)  // a CPU predicts this, and so takes the product out of a walk's chain of loads
    if (samples() < Samples::ten_bits) [[likely]]
      return count;
#endif
    const Index bits = samples() < Samples::ten_bits ? 8 : (samples() == Samples::ten_bits ? 10 : 16);
    return (bits * count + 7) / 8;
  }
};

KOKKOS_FORCEINLINE_FUNCTION FedChannel dropped_channel(FedFault fault) { return {0, 0, 0, fault}; }

/// The bytes of payloads in reading order.
struct FedBytes {
  const std::uint64_t* words;
  Index flip;

  KOKKOS_FORCEINLINE_FUNCTION Index operator[](Index i) const {
    return reinterpret_cast<const std::uint8_t*>(words)[i ^ flip];
  }

  /// Bytes i to i + 7, the first lowest. Reads the word after that of byte i, which a payload always has.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t eight(Index i) const {
    const auto in_order = [&](std::uint64_t word) { return flip == 7 ? word : word << 32U | word >> 32U; };
    const Index shift = i % 8 * 8;
    const std::uint64_t own = in_order(words[i / 8]), next = in_order(words[i / 8 + 1]);
    return Kokkos::Experimental::byteswap_builtin(own << shift | next >> 1U >> (63 - shift));
  }

  /// Sample k of the run whose samples start at byte `first`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index sample(Samples samples, Index first, Index k) const {
    const FedBytes& at = *this;
    if (samples < Samples::ten_bits) return at[first + k] << static_cast<Index>(samples);
    if (samples == Samples::two_bytes) return (at[first + 2 * k] | at[first + 2 * k + 1] << 8U) & 0x3FFU;
    const Index byte = first + 10 * k / 8;
    return (at[byte] << 8U | at[byte + 1]) >> (6 - 10 * k % 8) & 0x3FFU;
  }

  /// sample(), or else that as a byte, in which 254 stands for 254 to 1022 and 255 for 1023.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index adc(Samples samples, Index first, Index k, bool keep_ten_bits) const {
    if (samples == Samples::byte) return (*this)[first + k];
    const Index wide = sample(samples, first, k);
    if (keep_ten_bits) return wide;
    return wide == 1023 ? 255 : lesser(wide, Index{254});
  }
};

/// The most samples of a run that are copied at once.
inline constexpr Index piece_strips = 8;

/// Writes a word for each of a run's samples: its strip, and then AdcBits for its adc().
template <Index AdcBits>
KOKKOS_FORCEINLINE_FUNCTION void copy_run(const FedBytes& at, Samples samples, Index byte, Index count, Index strip,
                                          Index* words, bool keep_ten_bits = false) {
  if (samples != Samples::byte) {
    REKO_DETAIL_KEEP_LOOP
    for (Index k = 0; k < count; ++k) words[k] = (strip + k) << AdcBits | at.adc(samples, byte, k, keep_ten_bits);
    return;
  }
  REKO_DETAIL_KEEP_LOOP
  for (Index first = 0; first < count; first += piece_strips) {
    const std::uint64_t eight = at.eight(byte + first);
    const Index left = count - first, word = (strip + first) << AdcBits;
    Index* const own = words + first;
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < piece_strips; ++k) {
      if (k == 0 || k < left) own[k] = with_byte(word + (k << AdcBits), static_cast<Index>(eight >> k / 4 * 32), k % 4);
    }
  }
}

/// visit(first strip, samples, their first byte) for each run, up to the first fault. The runs visited lie within the
/// channel's bytes and its 256 strips, and do not overlap.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION FedFault for_each_run(const FedBytes& at, const FedChannel& channel, const Visit& visit) {
  const Index end = channel.first_byte + channel.bytes;
  Index free_strip = 0;
  REKO_DETAIL_KEEP_LOOP
  for (Index byte = channel.first_byte + 2; byte < end;) {
    const Index strip = at[byte - 2], count = at[byte - 1];
    const Index size = channel.bytes_of(count);
    const bool too_long = size > end - byte || strip + count > strips_in_fed_channel;
    if (too_long || strip < free_strip) return too_long ? FedFault::bad_run : FedFault::unordered_runs;
    visit(strip, count, byte);
    free_strip = strip + count;
    byte += size + 2;
  }
  return FedFault::ok;
}

}  // namespace reko::detail
