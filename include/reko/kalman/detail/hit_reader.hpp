// SPDX-License-Identifier: Apache-2.0
// Reads the hits of a Pack of tracks, one after the other.
#pragma once

#include <reko/kalman/detail/helix/helix_lanes.hpp>

namespace reko::detail {

/// Loads four hits of each track at a time: on a GPU their cache lines would not last from one step to the next.
template <class Real>
class HitReader {
  static constexpr int W = lanes_of<Real>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION HitReader(const ConstColumns<FrameHitFields, AnyMemory>& hits,
                                        const TrackLanes<W>& tracks)
      : hits_(hits), tracks_(tracks) {}

  /// To be called for 0, 1, 2... in turn. A lane whose track has ended gets some other hit.
  KOKKOS_FORCEINLINE_FUNCTION HitLanes<Real> read(int hit) {
    if (hit % 4 == 0) {
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 4; ++i) ahead_[i] = read_hits<Real>(hits_, tracks_.row(broadcast<W>(hit + i)));
    } else {
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 3; ++i) ahead_[i] = ahead_[i + 1];
    }
    return ahead_[0];
  }

 private:
  const ConstColumns<FrameHitFields, AnyMemory>& hits_;
  TrackLanes<W> tracks_;
  HitLanes<Real> ahead_[4]{};
};

#if defined(REKO_DETAIL_AVX2)
/// Transposes whole loads, since AVX2's gathers would take longer than the filter.
template <>
class HitReader<Floats<8>> {
 public:
  HitReader(const ConstColumns<FrameHitFields, AnyMemory>& hits, const TrackLanes<8>& tracks)
      : hits_(hits), tracks_(tracks) {}

  KOKKOS_FORCEINLINE_FUNCTION HitLanes<Floats<8>> read(int hit) {
    if (hit % 4 == 0) {
      const Ints<8> row = tracks_.row(broadcast<8>(hit));
      if (any_lane(row > static_cast<int>(hits_.size()) - 4)) {
        for (int i = 0; i < 4; ++i) ahead_[i] = read_hits<Floats<8>>(hits_, tracks_.row(broadcast<8>(hit + i)));
      } else {
        transpose(hits_.x, row, &HitLanes<Floats<8>>::x);
        transpose(hits_.y, row, &HitLanes<Floats<8>>::y);
        transpose(hits_.z, row, &HitLanes<Floats<8>>::z);
        transpose(hits_.alpha, row, &HitLanes<Floats<8>>::alpha);
      }
    }
    return ahead_[hit % 4];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void transpose(const float* column, Ints<8> row, Floats<8> HitLanes<Floats<8>>::*field) {
    const auto pair = [&](int i) { return _mm256_loadu2_m128(column + row[i + 4], column + row[i]); };
    const __m256 a = pair(0), b = pair(1), c = pair(2), d = pair(3);
    const __m256 low_ab = _mm256_unpacklo_ps(a, b), high_ab = _mm256_unpackhi_ps(a, b);
    const __m256 low_cd = _mm256_unpacklo_ps(c, d), high_cd = _mm256_unpackhi_ps(c, d);
    ahead_[0].*field = _mm256_shuffle_ps(low_ab, low_cd, 0x44);
    ahead_[1].*field = _mm256_shuffle_ps(low_ab, low_cd, 0xEE);
    ahead_[2].*field = _mm256_shuffle_ps(high_ab, high_cd, 0x44);
    ahead_[3].*field = _mm256_shuffle_ps(high_ab, high_cd, 0xEE);
  }

  const ConstColumns<FrameHitFields, AnyMemory>& hits_;
  TrackLanes<8> tracks_;
  HitLanes<Floats<8>> ahead_[4]{};
};
#endif

}  // namespace reko::detail
