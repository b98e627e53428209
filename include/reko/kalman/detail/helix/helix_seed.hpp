// SPDX-License-Identifier: Apache-2.0
// The start of a helix fit: of five helices through three hits, the one that lies closest to nine well-spread hits.
#pragma once

#include <cstdint>
#include <type_traits>

#include <reko/kalman/detail/helix/helix_lanes.hpp>

namespace reko::detail {

template <class Real>
struct HelixSeed {
  Ints<lanes_of<Real>> row;  ///< of the middle hit, where the rest holds
  Real sin_phi, tan_dip, curvature;
  Real lever;     ///< mm from there to the nearer of the other two hits; 0 if there is no seed
  Real bz{};      ///< in which the track has that curvature; 0 if it meets too little field to measure its momentum
  Real spread{};  ///< of Bz along the track, as a share of the largest
};

template <class Real>
class HelixSeeder {
  static constexpr int W = lanes_of<Real>;
  static constexpr int samples = 9;
  static constexpr int triples = 5;
  // Three digits number the samples of a triple. Three triples share no sample, so two wrong hits leave one valid.
  static constexpr std::uint64_t triple_digits = 0x157'258'036'147'048;
  static constexpr float farthest2 = 1e12F;   // mm^2, for a hit that is not finite
  static constexpr float max_spread = 0.25F;  // for which a circle will do

 public:
  /// With `inset`, an eighth of the hits at either end are left out.
  KOKKOS_FORCEINLINE_FUNCTION HelixSeeder(const FrameHitPointers& hits, const TrackLanes<W>& tracks, bool inset)
      : hits_(hits),
        first_(tracks.first + (inset ? tracks.count / 8 : Ints<W>{})),
        span_(greater(tracks.count - 1 - (inset ? tracks.count / 8 * 2 : Ints<W>{}), Ints<W>{})) {}

  /// In a field that changes much, no circle lies close to the track. The seed is then the track through the outer
  /// samples and the middle one, to first order in its bending.
  template <class Field>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION HelixSeed<Real> in_field(const Field& field) const {
    HelixSeed<Real> seed = best();
    const HitLanes<Real> hit = read_hits<Real>(hits_, seed.row);
    const Turn<Real> global = turn_by(hit.alpha);
    const Real bz = field_in_frame(field, global.cos, global.sin, hit.x, hit.y, hit.z).z;
    seed.bz = magnitude(bz) >= least_bending_field ? bz : Real{};
    if constexpr (!std::is_same_v<Field, ConstantField>) {
      const Point first = point(0), middle = point(samples / 2), last = point(samples - 1);
      const Arm in(field, middle, first), out(field, middle, last);
      const Real low = lesser(in.low, out.low), high = greater(in.high, out.high), largest = greater(high, -low);
      const auto counts = in.is_sound && out.is_sound && largest >= least_bending_field;
      seed.spread = counts ? lesser((high - low) * reciprocal(largest), as<Real>(1)) : Real{};
      if (!anywhere(seed.spread > max_spread)) return seed;

      const Curve curve(first, middle, last);
      const Real mean = 2 * (in.bend + out.bend) * reciprocal(in.length + out.length), least = 0.002F * largest;
      const Real own_bz = magnitude(mean) > least ? mean : least;  // two magnets may cancel
      const Real more_phi = curve.k * (in.bend * reciprocal(own_bz) - in.length / 2);
      const Turn<Real> local =
          curve.direction + turn_by(more_phi - convert<Real>(gather<W>(hits_.alpha, row(samples / 2))));
      const auto better = seed.spread > max_spread && local.cos > 0.1F && is_finite(curve.k + curve.tan_dip);
      take(seed, better, samples / 2, curve, local);
      seed.bz = better ? own_bz : seed.bz;
    }
    return seed;
  }

 private:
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
      take(seed, better, middle, curve, local);
    }
    return seed;
  }

  struct Point {
    Real x, y, z;  // global
  };

  /// Bz on the chord from the middle of a track to one end.
  struct Arm {
    Real length;  // across z
    Real low = as<Real>(1e30F), high = as<Real>(-1e30F);
    Real bend{};  // its integral, with a weight that falls from 1 at the middle to 0 at the end
    MaskOf<Real> is_sound;

    template <class Field>
    KOKKOS_FORCEINLINE_FUNCTION Arm(const Field& field, const Point& from, const Point& to) {
      const Real dx = to.x - from.x, dy = to.y - from.y, dz = to.z - from.z;
      const Real across2 = dx * dx + dy * dy, whole2 = across2 + dz * dz;
      length = square_root(across2);
      is_sound = whole2 < farthest2;
      const Real wanted = is_smooth<Field> ? Real{} : square_root(whole2) * (1 / field_spacing);
      const auto readings = convert<Ints<W>>(is_sound ? lesser(wanted, as<Real>(max_readings)) : Real{}) + 3;
      const Real stride = reciprocal(convert<Real>(readings));
      REKO_DETAIL_KEEP_LOOP
      for (int i = 0; anywhere(i < readings); ++i) {
        const Real share = (as<Real>(i) + 0.5F) * stride;
        const Real bz =
            field_in_frame(field, as<Real>(1), Real{}, from.x + share * dx, from.y + share * dy, from.z + share * dz).z;
        low = i < readings ? lesser(bz, low) : low;
        high = i < readings ? greater(bz, high) : high;
        bend = i < readings ? bend + bz * (1 - share) * stride * length : bend;
      }
    }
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

  template <class Mask>
  KOKKOS_FORCEINLINE_FUNCTION void take(HelixSeed<Real>& seed, const Mask& better, int middle, const Curve& curve,
                                        const Turn<Real>& local) const {
    seed.row = better ? row(middle) : seed.row;
    seed.sin_phi = better ? local.sin : seed.sin_phi;
    seed.tan_dip = better ? curve.tan_dip : seed.tan_dip;
    seed.curvature = better ? curve.k : seed.curvature;
    seed.lever = better ? curve.lever : seed.lever;
  }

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
