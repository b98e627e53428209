// SPDX-License-Identifier: Apache-2.0
// A first guess of a track, from three of its hits and the mean field between them.
#pragma once

#include <reko/kalman/detail/helix/helix_lanes.hpp>
#include <reko/kalman/detail/surfaces/hit_lanes.hpp>

namespace reko::detail::geo {

template <class Real>
struct TrackSeed {
  Ray<Real> ray;
  Real q_over_p;
};

/// Seeds in the order in which they are tried.
enum class SeedKind : std::uint8_t { outer_hits, inner_hits, straight };

template <class Real, class Field>
class TrackSeeder {
  using Mask = MaskOf<Real>;
  using Lanes = IntsOf<Real>;
  using Vector = Vector3<Real>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION TrackSeeder(const SurfaceFields<ConstPointer>& surfaces, const Field& field,
                                          const MeasurementFields<ConstPointer>& hits,
                                          const TrackLanes<lanes_of<Real>>& tracks)
      : surfaces_(surfaces), field_(field), hits_(hits), tracks_(tracks) {}

  [[nodiscard]] KOKKOS_INLINE_FUNCTION TrackSeed<Real> seed(SeedKind kind) const {
    const int skipped = kind == SeedKind::inner_hits ? 1 : 0;
    const Lanes first_place = end_of(1, skipped, 1), last_place = end_of(-1, skipped, 1);
    Spot spots[3] = {spot(first_place), Spot{}, spot(last_place)};
    const Mask has_middle = find_middle(first_place, last_place, skipped > 0, spots);
    if (anywhere(spots[0].extent + spots[1].extent + spots[2].extent > 0)) slide_to_pixels(skipped, spots);
    const Vector &first = spots[0].point, &middle = spots[1].point, &last = spots[2].point;
    const TrackSeed<Real> straight{{first, unit(last - first)}, {}};
    if (kind == SeedKind::straight) return straight;

    const Vector a = middle - first, b = last - middle;
    const Real length_a = square_root(dot(a, a)), length_b = square_root(dot(b, b));
    Vector near{}, far{}, unused{}, later{};
    average(first, a, length_a, near, far);
    average(middle, b, length_b, later, unused);
    // The kink at the middle hit sees the field with a weight that falls to both ends.
    const Vector mean = reciprocal(length_a + length_b) * (length_a * far + length_b * later);
    const Real strength = square_root(dot(mean, mean));
    const Vector axis = reciprocal(strength) * mean;
    const auto across = [&](const Vector& v) { return v - dot(v, axis) * axis; };
    const Vector chord = across(a), other = across(b), whole = chord + other, side = cross(chord, axis);
    const Real chord_length = square_root(dot(chord, chord));
    const Real sine =
        limited(dot(side, other) * reciprocal(square_root(dot(other, other) * dot(whole, whole))), 0.999F);
    const Real half_turn = angle_of(cosine_of(sine), sine);
    const Real stretch = magnitude(sine) > 1e-3F ? half_turn * reciprocal(sine) : as<Real>(1);
    const Turn<Real> back = turn_by(limited(half_turn * dot(near, axis) * reciprocal(strength), 1.5F));
    const Vector tangent = stretch * (back.cos * chord - back.sin * side) + dot(a, axis) * axis;
    const Real per_path = reciprocal(square_root(dot(tangent, tangent)));
    const TrackSeed<Real> curved{{first, per_path * tangent},
                                 2 * half_turn * per_path * reciprocal(bending<Real>() * strength)};

    // A strip that is not across the bend may put its hit far to the side.
    Real doubt{};
    for (const Spot& own : spots)
      doubt = greater(lesser(own.extent, 0.3F * (length_a + length_b)) * magnitude(dot(own.along, side)), doubt);
    const Real lever = lesser(chord_length, square_root(dot(other, other)));
    const Mask is_sound = both(both(has_middle, strength > least_bending_field / 10),
                               both(doubt < 0.15F * chord_length * lever, is_finite(curved.q_over_p)));
    return blend<Real>(is_sound, curved, straight);
  }

 private:
  /// A hit. A strip may be anywhere `along` it, by up to `extent`; both are 0 for a pixel.
  struct Spot {
    Vector point, along;
    Real extent;
  };

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Spot spot(const Lanes& place) const {
    const SurfaceHit<Real> hit(surfaces_, hits_, tracks_.row(place));
    const Ray<Real> strip = hit.strip();
    Real extent{};
    for_each_lane(hit.dimensions == 1, [&](int l) {
      const Bounds& bounds = surfaces_.bounds[lane(hit.surface, l)];
      const bool is_along_v = magnitude(lane(hit.axes.sin, l)) < 0.5F;
      set_lane(extent, l, lesser(is_along_v ? bounds.half_v : greater(bounds.half_u, bounds.half_v), bounds.r_max));
    });
    return {strip.point, blend<Real>(hit.dimensions == 1, strip.direction, Vector{}), extent};
  }

  /// A ring about a cylinder tells nothing of where the track is.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_spot(int l, int place, int dimensions) const {
    const int row = lane(tracks_.first, l) + place, own = hits_.dimensions[row];
    return own >= dimensions && (own > 1 || surfaces_.kind[hits_.surface[row]] != SurfaceKind::cylinder ||
                                 magnitude(turn_by(hits_.angle[row]).cos) > 0.5F);
  }

  /// The first spot with so many dimensions, from the end where `way` starts, or else the other end. A track of five
  /// hits or more may skip one.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Lanes end_of(int way, int skipped, int dimensions) const {
    Lanes places{};
    for (int l = 0; l < lanes_of<Real>; ++l) {
      const int count = lane(tracks_.count, l);
      int place = way > 0 ? 0 : count - 1, skips = count < 5 ? 0 : skipped;
      for (int i = 1; i < count && (!is_spot(l, place, dimensions) || skips-- > 0); ++i) place += way;
      set_lane(places, l, place);
    }
    return places;
  }

  /// The square of the least distance that two hits surely have.
  KOKKOS_FORCEINLINE_FUNCTION static Real apart(const Spot& a, const Spot& b) {
    const Vector d = a.point - b.point;
    return dot(d, d) - greater(dot(d, a.along) * dot(d, a.along), dot(d, b.along) * dot(d, b.along));
  }

  /// The hit that is farthest from both ends, or the second farthest. Returns the lanes that have one.
  KOKKOS_INLINE_FUNCTION Mask find_middle(const Lanes& first, const Lanes& last, bool takes_second,
                                          Spot (&spots)[3]) const {
    Real best{}, second{};
    Spot runner_up = spots[1] = spots[0];
    for (int i = 1, longest = tracks_.longest(); i < longest - 1; ++i) {
      Mask counts{};
      for_each_lane(both(first<i, last> i), [&](int l) { set_lane(counts, l, is_spot(l, i, 1) ? -1 : 0); });
      const Spot own = spot(broadcast<lanes_of<Real>>(i));
      const Real merit = counts ? apart(own, spots[0]) * apart(own, spots[2]) : Real{};
      runner_up = blend<Real>(merit > best, spots[1], blend<Real>(merit > second, own, runner_up));
      second = greater(second, lesser(merit, best));
      assign_where<Real>(merit > best, spots[1], own);
      best = greater(best, merit);
    }
    if (takes_second) assign_where<Real>(second > 0, spots[1], runner_up);
    return best > 0;
  }

  /// Along a strip, the line through the track's outermost pixels tells more than the strip's middle.
  KOKKOS_INLINE_FUNCTION void slide_to_pixels(int skipped, Spot (&spots)[3]) const {
    const Lanes first = end_of(1, skipped, 2), last = end_of(-1, 0, 2);
    if (!anywhere(first < last)) return;
    const Vector start = spot(first).point, line = spot(last).point - start;
    for (Spot& own : spots) {
      const Vector d = own.point - start;
      const Real rise = dot(line, own.along), has_risen = dot(d, own.along);
      const Real scale = square_root((dot(d, d) - has_risen * has_risen) * reciprocal(dot(line, line) - rise * rise));
      const Real shift = sign_of(dot(d, line) - rise * has_risen) * scale * rise - has_risen;
      own.point = own.point + (both(first < last, magnitude(shift) < 1.5F * own.extent) ? shift : Real{}) * own.along;
    }
  }

  /// The mean field on a chord, with weights that fall to 0 at its far end, and at its near end.
  KOKKOS_INLINE_FUNCTION void average(const Vector& start, const Vector& chord, Real length, Vector& near,
                                      Vector& far) const {
    const Real wanted = lesser(greater(length * (2 / max_step_in(field_)) + 1, as<Real>(2)), as<Real>(64));
    const Real count = convert<Real>(convert<IntsOf<Real>>(wanted)), stride = reciprocal(count);
    for (Real i = as<Real>(0.5F); anywhere(i < count); i += 1) {
      const Real share = lesser(i * stride, as<Real>(1));
      const Vector b = (i < count ? 2 * stride : Real{}) * field_at(field_, start + share * chord);
      near = near + (1 - share) * b;
      far = far + share * b;
    }
  }

  const SurfaceFields<ConstPointer>& surfaces_;
  const Field& field_;
  const MeasurementFields<ConstPointer>& hits_;
  const TrackLanes<lanes_of<Real>>& tracks_;
};

}  // namespace reko::detail::geo
