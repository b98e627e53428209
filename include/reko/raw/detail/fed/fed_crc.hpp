// SPDX-License-Identifier: Apache-2.0
// The CRC of a FED buffer, by a wave or by vector lanes. Its polynomial 0x8005 is (x + 1)(x^15 + x + 1), so a message
// is valid if its parity is even and the second factor divides it. The powers of x that move a remainder on by whole
// words have few terms there, so no table is needed.
#pragma once

#include <cstdint>

#include <reko/core/detail/loops.hpp>
#include <reko/raw/detail/fed/fed_frame.hpp>

namespace reko::detail {

/// By x^15 + x + 1.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t crc_remainder(std::uint64_t bits) {
  while (bits >> 15U != 0) bits = (bits & 0x7FFFU) ^ bits >> 15U << 1U ^ bits >> 15U;
  return bits;
}

/// The remainder of x^(64 words). That of x^64 is x^8 + x^4.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t crc_shift(int words) {
  std::uint64_t power = 1;
  for (int i = 0; i < words; ++i) power = crc_remainder(power << 8U ^ power << 4U);
  return power;
}

/// 36 bits with the remainder of rest * x^(64 Distance) + next, for a `rest` of as many. x^30 leaves x^2 + 1.
template <int Distance, class P>
KOKKOS_FORCEINLINE_FUNCTION P crc_step(P rest, P next) {
  constexpr std::uint64_t factor = crc_shift(Distance);
  REKO_DETAIL_UNROLL
  for (unsigned k = 0; k < 15; ++k) {
    if ((factor >> k & 1U) != 0) next ^= rest << k;
  }
  return (next & 0x3FFFFFFFU) ^ next >> 30U << 2U ^ next >> 30U;
}

/// Word i of what the polynomial must divide: the buffer with the CRC's start value added and the CRC taken out, then
/// the CRC, then any number of zeros.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t crc_word(const FedFrame& frame, Index i) {
  constexpr std::uint64_t start = 0xFFFFULL << 48U, crc_bits = 0xFFFF0000U;
  const Index last = frame.size() - 1;
  const std::uint64_t word = frame.word(lesser(i, last));
  const std::uint64_t own = (word ^ (i == 0 ? start : 0)) & ~(i == last ? crc_bits : 0);
  return i <= last ? own : (i == last + 1 ? (word & crc_bits) << 32U : 0);
}

template <int W>
KOKKOS_FORCEINLINE_FUNCTION Pack<std::uint64_t, W> crc_words(const FedFrame& frame, Index first) {
  if constexpr (W > 1) {
    if (first >= 2 && first + W < frame.size()) return frame.inner_words<W>(first);
  }
  std::uint64_t words[W];
  for (Index k = 0; k < W; ++k) words[k] = crc_word(frame, first + k);
  return load<W>(words);
}

struct ExclusiveOr {
  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index a, Index b) const { return a ^ b; }
};

/// Collective, for one thread or one wave. Neighbouring lanes take neighbouring words.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool crc_matches(const Team& team, const FedFrame& frame) {
  constexpr int W = (Team::lanes + 1) / 2, stride = W * Team::size();
  constexpr Index run = Team::alone ? 1 : 4;  // packs whose loads are under way together
  using Packed = Pack<std::uint64_t, W>;
  Packed rests{}, parities{};
  REKO_DETAIL_KEEP_LOOP
  for (Index start = 0; start <= frame.size(); start += run * stride) {
    Packed words[run];
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < run; ++k) words[k] = crc_words<W>(frame, start + k * stride + W * team.rank());
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < run; ++k) {
      rests = crc_step<stride>(rests, words[k]);
      parities ^= words[k];
    }
  }
  std::uint64_t rest = 0, parity = 0;
  for (int k = 0; k < W; ++k) {
    rest = crc_step<1, std::uint64_t>(rest, lane(rests, k));
    parity ^= lane(parities, k);
  }
  int later_words = W * (Team::size() - 1 - team.rank());
  for (; later_words >= 8; later_words -= 8) rest = crc_step<8, std::uint64_t>(rest, 0);
  for (; later_words > 0; --later_words) rest = crc_step<1, std::uint64_t>(rest, 0);
  const auto is_odd = static_cast<Index>(Kokkos::Experimental::popcount_builtin(parity) % 2);
  return team.reduce(static_cast<Index>(crc_remainder(rest)) << 1U | is_odd, ExclusiveOr{}) == 0;
}

}  // namespace reko::detail
