// SPDX-License-Identifier: Apache-2.0
// The start of a helix fit: of five helices through three hits, the one that lies closest to nine well-spread hits.
#pragma once

#include <cstdint>

#include <reko/kalman/detail/helix_lanes.hpp>

namespace reko::detail {

template <class Real>
struct HelixSeed {
  Ints<lanes_of<Real>> row;  ///< of the middle hit, where the rest holds
  Real sin_phi, tan_dip, curvature;
  Real lever;  ///< mm from there to the nearer of the other two hits; 0 if there is no seed
};

template <class Real>
class HelixSeeder {
  static constexpr int W = lanes_of<Real>;
  static constexpr int samples = 9;
  static constexpr int triples = 5;
  // Three digits number the samples of a triple. Three triples share no sample, so two wrong hits leave one sound.
  static constexpr std::uint64_t triple_digits = 0x157'258'036'147'048;
  static constexpr float farthest2 = 1e12F;  // mm^2, for a hit that is not finite

 public:
  /// With `inset`, an eighth of the hits at either end are left out.
  KOKKOS_FORCEINLINE_FUNCTION HelixSeeder(const FrameHitPointers& hits, const TrackLanes<W>& tracks, bool inset)
      : hits_(hits),
        first_(tracks.first + (inset ? tracks.count / 8 : Ints<W>{})),
        span_(greater(tracks.count - 1 - (inset ? tracks.count / 8 * 2 : Ints<W>{}), Ints<W>{})) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION HelixSeed<Real> best() const {
    Point points[samples];
    REKO_DETAIL_UNROLL
    for (int i = 0; i < samples; ++i) points[i] = point(i);
    HelixSeed<Real> seed{first_, Real{}, Real{}, Real{}, Real{}};
    Real least = as<Real>(farthest2);
    REKO_DETAIL_KEEP_LOOP
    for (int triple = 0; triple < triples; ++triple) {
      const auto digits = static_cast<int>(triple_digits >> (12 * triple) & 0xFFF);
      const int middle = digits >> 4 & 15;
      const Curve curve(point(digits >> 8), point(middle), point(digits & 15));
      Real score{};                  // the root of each distance, so that a few far hits weigh less than many near ones
#if defined(__HIP_DEVICE_COMPILE__)  // nine distances in double take more registers than an RDNA card has
#pragma unroll is_single < Real> ? samples : 1
#else
      REKO_DETAIL_UNROLL
#endif
      for (const Point& p : points) score += square_root(square_root(lesser(curve.distance2(p), as<Real>(farthest2))));
      const Turn<Real> local = curve.direction + turn_by(-convert<Real>(gather<W>(hits_.alpha, row(middle))));
      const auto better = score < least && local.cos > 0.1F && is_finite(curve.k + curve.tan_dip);
      least = better ? score : least;
      seed = {better ? row(middle) : seed.row, better ? local.sin : seed.sin_phi, better ? curve.tan_dip : seed.tan_dip,
              better ? curve.k : seed.curvature, better ? curve.lever : seed.lever};
    }
    return seed;
  }

 private:
  struct Point {
    Real x, y, z;  // global
  };

  /// The circle through three points, and the dip from the first to the last.
  struct Curve {
    Point middle;
    Turn<Real> direction;
    Real k, tan_dip, lever;

    KOKKOS_FORCEINLINE_FUNCTION Curve(const Point& a, const Point& b, const Point& c) : middle(b) {
      const Real ux = b.x - a.x, uy = b.y - a.y, vx = c.x - b.x, vy = c.y - b.y;
      const Real u2 = ux * ux + uy * uy, v2 = vx * vx + vy * vy;
      const Real tangent_x = ux * v2 + vx * u2, tangent_y = uy * v2 + vy * u2;
      const Real per_sides = reciprocal(square_root(tangent_x * tangent_x + tangent_y * tangent_y));
      direction = {tangent_x * per_sides, tangent_y * per_sides};
      k = 2 * (ux * vy - uy * vx) * per_sides;
      tan_dip = (c.z - a.z) * reciprocal(path_towards(k, ahead(c), left(c)) - path_towards(k, ahead(a), left(a)));
      lever = square_root(lesser(u2, v2));
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real ahead(const Point& p) const {
      return (p.x - middle.x) * direction.cos + (p.y - middle.y) * direction.sin;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real left(const Point& p) const {
      return (p.y - middle.y) * direction.cos - (p.x - middle.x) * direction.sin;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real distance2(const Point& p) const {
      const Real a = ahead(p), l = left(p);
      const Real across = l - k * (a * a + l * l) / 2;
      const Real along_z = p.z - middle.z - tan_dip * path_towards(k, a, l);
      return across * across + along_z * along_z;
    }
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ints<W> row(int sample) const {
    return first_ + (span_ * sample + samples / 2) / (samples - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point point(int sample) const {
    const HitLanes<Real> hit = read_hits<Real>(hits_, row(sample));
    const Turn<Real> global = turn_by(hit.alpha) + Turn<Real>{hit.x, hit.y};
    return {global.cos, global.sin, hit.z};
  }

  const FrameHitPointers& hits_;
  Ints<W> first_, span_;
};

}  // namespace reko::detail
