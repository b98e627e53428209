// SPDX-License-Identifier: Apache-2.0
// Filters and Jacobians know only planes. A cylinder stands for its tangent plane, and a line for the plane through it
// that faces the track. Both are the surface's own axes, turned about v by an angle.
#pragma once

#include <numbers>

#include <reko/core/detail/pack_memory.hpp>
#include <reko/core/detail/pack_records.hpp>
#include <reko/geometry/surface.hpp>
#include <reko/geometry/track_state.hpp>
#include <reko/math/symmetric.hpp>

namespace reko::detail::geo {

template <class Real>
using IntsOf = Ints<lanes_of<Real>>;

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real sign_of(Real value) {
  return value < 0 ? as<Real>(-1) : as<Real>(1);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> unit(const Vector3<Real>& a) {
  return reciprocal(square_root(dot(a, a))) * a;
}

/// `value`, less the nearest multiple of a full turn on a circle of this radius. Unchanged for a radius of 0.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real on_circle(Real value, Real radius) {
  const Real full = as<Real>(2 * std::numbers::pi) * radius, turns = limited(value * reciprocal(full), 1e6F);
  return value - full * convert<Real>(convert<IntsOf<Real>>(turns + sign_of(turns) / 2));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> in_axes(const Placement<Real>& frame, const Vector3<Real>& a) {
  return {dot(frame.u, a), dot(frame.v, a), dot(frame.w, a)};
}

template <class Real>
struct Ray {
  Vector3<Real> point, direction;
};

/// How far a track is from a surface, as a function that is 0 there, with its derivatives by the path.
template <class Real>
struct Gap {
  Real value, slope, bend;

  /// The path at which that parabola crosses 0 with a slope of this sign. NaN if it never does.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real root(Real sense) const {
    const Real there = sense * square_root(slope * slope - 2 * value * bend);
    const auto heads_there = slope * sense > 0;
    return (heads_there ? -2 * value : there - slope) * reciprocal(heads_there ? slope + there : bend);
  }
};

/// A surface without its bounds and material.
template <class Real>
struct Shape {
  Placement<Real> frame;
  Real radius;  ///< positive for a cylinder, 0 for a plane, and -1 for a line

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_cylinder() const { return radius > 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_line() const { return radius < 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_round() const { return radius != 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real cylinder_radius() const { return greater(radius, Real{}); }

  /// `curvature` is the derivative of the direction. The gap of a line rises through 0 where the track is closest.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Gap<Real> gap(const Ray<Real>& ray,
                                                          const Vector3<Real>& curvature = Vector3<Real>{}) const {
    const Vector3<Real> from_centre = ray.point - frame.centre;
    const Gap<Real> flat{dot(frame.w, from_centre), dot(frame.w, ray.direction), dot(frame.w, curvature)};
    if (!anywhere(is_round())) return flat;
    const Real p = dot(frame.u, from_centre), t = dot(frame.u, ray.direction);
    const Real outwards = p * t + flat.value * flat.slope;
    const Real turning = t * t + flat.slope * flat.slope + p * dot(frame.u, curvature) + flat.value * flat.bend;
    const Gap<Real> cylinder{(p * p + (flat.value - radius) * (flat.value + radius)) / 2, outwards, turning};
    return blend<Real>(is_round(), blend<Real>(is_line(), Gap<Real>{outwards, turning, Real{}}, cylinder), flat);
  }

  /// The angle of the plane that stands for the surface, for a track at or near it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real angle_at(const Ray<Real>& ray) const {
    if (!anywhere(is_round())) return Real{};
    const Vector3<Real> normal = blend<Real>(is_line(), ray.direction, ray.point - frame.centre);
    return is_round() ? angle_of(dot(frame.w, normal) + 1e-30F, dot(frame.u, normal)) : Real{};
  }

  /// `angle` must be 0 for a plane.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Placement<Real> plane(Real angle) const {
    const Turn<Real> turn = anywhere(is_round()) ? turn_by(angle) : Turn<Real>{as<Real>(1), Real{}};
    const Vector3<Real> w = turn.cos * frame.w + turn.sin * frame.u;
    return {frame.centre + cylinder_radius() * w, turn.cos * frame.u - turn.sin * frame.w, frame.v, w};
  }
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Shape<Real> shape_of(const SurfaceFields<ConstPointer>& surfaces, const IntsOf<Real>& row) {
  Real radius{};
  REKO_DETAIL_UNROLL
  for (int l = 0; l < lanes_of<Real>; ++l)
    set_lane(radius, l, surfaces.kind[lane(row, l)] == SurfaceKind::line ? -1 : surfaces.radius[lane(row, l)]);
  return {gather_records<Real>(surfaces.placement, row), radius};
}

/// One surface in all lanes.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Shape<Real> shape_of(SurfaceKind kind, const Placement<float>& frame, float radius) {
  const auto all = [](const Vector3<float>& a) { return Vector3<Real>{as<Real>(a.x), as<Real>(a.y), as<Real>(a.z)}; };
  return {{all(frame.centre), all(frame.u), all(frame.v), all(frame.w)},
          as<Real>(kind == SurfaceKind::line ? -1 : radius)};
}

/// A track on the plane that has this angle.
template <class Real>
struct OnPlane {
  TrackParameters<Real> x;
  Real sense, angle;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real secant2() const { return 1 + x.tu * x.tu + x.tv * x.tv; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ray<Real> ray(const Placement<Real>& plane) const {
    return {plane.centre + x.u * plane.u + x.v * plane.v,
            sense * reciprocal(square_root(secant2())) * (x.tu * plane.u + x.tv * plane.v + plane.w)};
  }
};

/// Where a straight track meets the plane that has this angle.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION OnPlane<Real> meet(const Placement<Real>& plane, Real angle, const Ray<Real>& ray, Real q) {
  const Vector3<Real> p = in_axes(plane, ray.point - plane.centre), t = in_axes(plane, ray.direction);
  const Real per_w = reciprocal(t.z), tu = t.x * per_w, tv = t.y * per_w;
  return {{p.x - tu * p.z, p.y - tv * p.z, tu, tv, q}, sign_of(t.z), angle};
}

/// The same track on the plane that suits it: on a cylinder u becomes 0, and on a line tu.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION OnPlane<Real> settled(const Shape<Real>& shape, const OnPlane<Real>& track) {
  if (!anywhere(shape.is_round())) return track;
  const Real one = as<Real>(1), zero{}, radius = shape.cylinder_radius();
  const Shape<Real> own{{{zero, zero, -radius}, {one, zero, zero}, {zero, one, zero}, {zero, zero, one}}, shape.radius};
  const TrackParameters<Real>& x = track.x;
  Ray<Real> ray{{x.u, x.v, zero}, track.sense * Vector3<Real>{x.tu, x.tv, one}};
  const Real path = own.gap(ray).root(shape.is_line() ? one : track.sense);
  ray.point = ray.point + (is_finite(path) ? path : zero) * ray.direction;
  const Real angle = own.angle_at(ray);
  OnPlane<Real> there = meet(own.plane(angle), track.angle + angle, ray, x.q_over_p);
  there.x.u = shape.is_line() ? there.x.u : zero;
  there.x.tu = shape.is_line() ? zero : there.x.tu;
  return blend<Real>(shape.is_round(), there, track);
}

/// The parameters of a TrackState, for a track that is settled().
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION TrackParameters<Real> on_surface(const Shape<Real>& shape, const OnPlane<Real>& track) {
  TrackParameters<Real> x = track.x;
  const Real azimuth = on_circle(track.angle, as<Real>(1));
  x.u = shape.is_cylinder() ? shape.radius * azimuth : x.u;
  x.tu = shape.is_line() ? azimuth : x.tu;
  return x;
}

/// The reverse.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION OnPlane<Real> on_plane(const Shape<Real>& shape, TrackParameters<Real> x, Real sense) {
  const Real angle = shape.is_cylinder() ? x.u * reciprocal(shape.radius) : shape.is_line() ? x.tu : Real{};
  x.u = shape.is_cylinder() ? Real{} : x.u;
  x.tu = shape.is_line() ? Real{} : x.tu;
  return {x, sense, angle};
}

/// Takes the rows of a matrix from changes on a settled track's plane to those on its surface, where the plane turns
/// with the track. With a `way` of -1 it takes them back. A changed track comes closest to a line elsewhere, so its
/// `bend` counts a little there: the derivatives of tu and tv by w.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void turn_rows(Matrix<Real, 5>& m, const Shape<Real>& shape, const TrackParameters<Real>& x,
                                           float way = 1, const Kokkos::Array<Real, 2>& bend = {}) {
  const Real by_u = shape.is_cylinder() ? way * reciprocal(shape.radius) : Real{};
  const Real lever = shape.is_line() ? x.u : Real{}, stiffness = 1 + lever * bend[0];
  REKO_DETAIL_UNROLL
  for (int j = 0; j < 5; ++j) {
    const Real azimuth = way > 0 ? m(2, j) * reciprocal(stiffness) : m(2, j), further = -way * lever * azimuth;
    m(1, j) += further * x.tv;
    m(2, j) = (way > 0 ? azimuth : azimuth * stiffness) - by_u * (1 + x.tu * x.tu) * m(0, j);
    m(3, j) += further * bend[1] - by_u * x.tu * x.tv * m(0, j);
  }
}

/// F D F^T for a diagonal D >= 0. Its diagonal is raised by more than any rounding, so it is positive definite.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Symmetric<Real, 5> positive_product(const Matrix<Real, 5>& f, const Real (&diagonal)[5]) {
  Symmetric<Real, 5> c{};
  REKO_DETAIL_UNROLL
  for (int i = 0; i < 5; ++i) {
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 5; ++k) {
      const Real weighted = f(i, k) * diagonal[k];
      REKO_DETAIL_UNROLL
      for (int j = 0; j <= i; ++j) c(i, j) += weighted * f(j, k);
    }
    c(i, i) *= 1 + 8 * Kokkos::Experimental::epsilon_v<ScalarOf<Real>>;
  }
  return c;
}

}  // namespace reko::detail::geo
