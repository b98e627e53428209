// SPDX-License-Identifier: Apache-2.0
// Loads and stores of Packs. Each has a portable body, and may have an AVX2 or AVX-512 instruction before it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include <reko/core/detail/pack.hpp>

namespace reko::detail {

#if defined(REKO_DETAIL_AVX512)
inline __mmask16 first_lanes(int count) { return static_cast<__mmask16>((1U << lesser(count, 16)) - 1); }
#endif

template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, W> load(const T* from) {
  if constexpr (W == 1) {
    return *from;
  } else {
    Pack<T, W> pack;
    memcpy(&pack, from, sizeof(pack));
    return pack;
  }
}

/// Reads from[0, count) only; further lanes are zero. count >= 1.
template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, W> load(const T* from, [[maybe_unused]] int count) {
  if constexpr (W == 1) {
    return *from;
  } else {
#if defined(REKO_DETAIL_AVX512)
    if constexpr (W == 16 && sizeof(T) == 4) {
      return same_bits<Pack<T, W>>(_mm512_maskz_loadu_epi32(first_lanes(count), from));
    }
#endif
#if defined(REKO_DETAIL_AVX2)
    if constexpr (W == 8 && sizeof(T) == 4) {
      const auto mask = same_bits<__m256i>(lane_numbers<W>() < count);
      return same_bits<Pack<T, W>>(_mm256_maskload_epi32(reinterpret_cast<const int*>(from), mask));
    }
#endif
    if (count >= W) return load<W>(from);
    Pack<T, W> pack{};
    for (int i = 0; i < count; ++i) pack[i] = from[i];
    return pack;
  }
}

template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION void store(T* to, const Pack<T, W>& pack) {
  if constexpr (W == 1) {
    *to = pack;
  } else {
    memcpy(to, &pack, sizeof(pack));
  }
}

/// Writes to[0, count) only, or all lanes if there are fewer. count >= 1.
template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION void store(T* to, const Pack<T, W>& pack, [[maybe_unused]] int count) {
  if constexpr (W == 1) {
    *to = pack;
  } else {
#if defined(REKO_DETAIL_AVX512)
    if constexpr (W == 16 && sizeof(T) == 4) {
      _mm512_mask_storeu_epi32(to, first_lanes(count), same_bits<__m512i>(pack));
      return;
    }
#endif
#if defined(REKO_DETAIL_AVX2)
    if constexpr (W == 8 && sizeof(T) == 4) {
      if (count >= W) return store<W>(to, pack);  // AMD's masked stores are slow
      const auto mask = same_bits<__m256i>(lane_numbers<W>() < count);
      _mm256_maskstore_epi32(reinterpret_cast<int*>(to), mask, same_bits<__m256i>(pack));
      return;
    }
#endif
    if (count >= W) {
      memcpy(to, &pack, sizeof(pack));
    } else {
      for (int i = 0; i < count; ++i) to[i] = pack[i];
    }
  }
}

/// from[index] for each lane. Every lane's index must be in range.
template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, W> gather(const T* from, const Ints<W>& index) {
  if constexpr (W == 1) {
    return from[index];
  } else {
#if defined(REKO_DETAIL_AVX512)
    if constexpr (W == 16 && sizeof(T) == 4) {
      return same_bits<Pack<T, W>>(_mm512_mask_i32gather_epi32(__m512i{}, 0xFFFF, same_bits<__m512i>(index), from, 4));
    }
#endif
#if defined(REKO_DETAIL_AVX2)
    if constexpr (W == 8 && sizeof(T) == 4) {
      return same_bits<Pack<T, W>>(
          _mm256_i32gather_epi32(reinterpret_cast<const int*>(from), same_bits<__m256i>(index), 4));
    }
#endif
    Pack<T, W> pack{};
    for (int i = 0; i < W; ++i) pack[i] = from[index[i]];
    return pack;
  }
}

/// from[first + lane], with indices clamped to [0, size). size >= 1.
template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, W> load_clamped(const T* from, int first, int size) {
  if (W > 1 && first >= 0 && first + W <= size) return load<W>(from + first);
  return gather<W>(from, greater(lesser(lane_numbers<W>() + first, broadcast<W>(size - 1)), Ints<W>{}));
}

/// load() of bytes or 16-bit numbers.
template <int W, class Narrow>
KOKKOS_FORCEINLINE_FUNCTION Words<W> load_widened(const Narrow* from, int count) {
#if defined(REKO_DETAIL_AVX512)
  if constexpr (W == 16 && sizeof(Narrow) == 1) {
    return same_bits<Words<W>>(_mm512_maskz_cvtepu8_epi32(0xFFFF, _mm_maskz_loadu_epi8(first_lanes(count), from)));
  } else if constexpr (W == 16) {
    return same_bits<Words<W>>(_mm512_maskz_cvtepu16_epi32(0xFFFF, _mm256_maskz_loadu_epi16(first_lanes(count), from)));
  }
#endif
#if defined(REKO_DETAIL_AVX2)  // GCC converts a lane at a time
  if constexpr (W == 8) {
    const auto narrow = load<W>(from, count);
    if constexpr (sizeof(Narrow) == 1) {
      return same_bits<Words<W>>(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(same_bits<long long>(narrow))));
    } else {
      return same_bits<Words<W>>(_mm256_cvtepu16_epi32(same_bits<__m128i>(narrow)));
    }
  }
#endif
  return convert<Words<W>>(load<W>(from, count));
}

/// store() of each lane's low 8 or 16 bits.
template <int W, class Narrow>
KOKKOS_FORCEINLINE_FUNCTION void store_narrowed(Narrow* to, const Words<W>& pack, int count) {
#if defined(REKO_DETAIL_AVX512)
  if constexpr (W == 16 && sizeof(Narrow) == 1) {
    return _mm512_mask_cvtepi32_storeu_epi8(to, first_lanes(count), same_bits<__m512i>(pack));
  } else if constexpr (W == 16) {
    return _mm512_mask_cvtepi32_storeu_epi16(to, first_lanes(count), same_bits<__m512i>(pack));
  }
#endif
#if defined(REKO_DETAIL_AVX2)
  if constexpr (W == 8) {
    const auto low = same_bits<__m256i>(pack & (sizeof(Narrow) == 1 ? 0xFFU : 0xFFFFU));
    const __m128i halves = _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
    if constexpr (sizeof(Narrow) == 1) {
      return store<W>(to, same_bits<Pack<Narrow, W>>(_mm_cvtsi128_si64(_mm_packus_epi16(halves, halves))), count);
    } else {
      return store<W>(to, same_bits<Pack<Narrow, W>>(halves), count);
    }
  }
#endif
  store<W>(to, convert<Pack<Narrow, W>>(pack), count);
}

#if defined(REKO_DETAIL_AVX2)
/// For each set of eight lanes, the numbers of its lanes, four bits each.
inline constexpr auto listed_lanes = [] {
  std::array<std::uint32_t, 256> lists{};
  for (std::uint32_t set = 0; set < 256; ++set) {
    for (std::uint32_t i = 8; i-- > 0;) lists[set] = (set >> i & 1U) != 0 ? lists[set] << 4U | i : lists[set];
  }
  return lists;
}();
#endif

/// The lanes whose bits are set, moved to the front. The other lanes are unspecified.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Words<W> compressed(const Words<W>& pack, [[maybe_unused]] unsigned bits) {
  if constexpr (W == 1) {
    return pack;
  } else {
#if defined(REKO_DETAIL_AVX512)
    if constexpr (W == 16) {
      return same_bits<Words<W>>(_mm512_maskz_compress_epi32(static_cast<__mmask16>(bits), same_bits<__m512i>(pack)));
    }
#endif
#if defined(REKO_DETAIL_AVX2)
    if constexpr (W == 8) {
      const auto lanes = same_bits<__m256i>(listed_lanes[bits] >> convert<Words<W>>(4 * lane_numbers<W>()));
      return same_bits<Words<W>>(_mm256_permutevar8x32_epi32(same_bits<__m256i>(pack), lanes));
    }
#endif
    Words<W> front{};
    for (int i = 0, place = 0; i < W; place += static_cast<int>(bits >> i++ & 1U)) front[place] = pack[i];
    return front;
  }
}

/// Writes the lanes in which a comparison holds, one after the other.
template <int W, class T, class Mask>
KOKKOS_FORCEINLINE_FUNCTION void store_where(T* to, const Pack<T, W>& pack, const Mask& wanted) {
#if defined(REKO_DETAIL_AVX2)
  if constexpr (W >= 8 && W <= host_lanes && sizeof(T) == 4) {
    const unsigned bits = lane_bits(wanted);
    return store<W>(to, same_bits<Pack<T, W>>(compressed<W>(same_bits<Words<W>>(pack), bits)),
                    __builtin_popcount(bits));
  }
#endif
  for_each_lane(wanted, [&](int i) { *to++ = lane(pack, i); });
}

}  // namespace reko::detail
