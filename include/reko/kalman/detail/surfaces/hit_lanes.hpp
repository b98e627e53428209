// SPDX-License-Identifier: Apache-2.0
// A measurement of each of W tracks.
#pragma once

#include <reko/kalman/detail/surfaces/information.hpp>
#include <reko/kalman/measurements.hpp>

namespace reko::detail::geo {

/// The first fault of one track's measurements. Adds up their dimensions.
KOKKOS_INLINE_FUNCTION TrackStatus check_measurements(const MeasurementFields<ConstPointer>& hits, int first, int count,
                                                      std::size_t surfaces, int& coordinates) {
  if (count > static_cast<int>(max_track_hits)) return TrackStatus::bad_hits;
  for (int i = first; i < first + count; ++i) {
    const Symmetric<float, 2> c = hits.covariance[i];
    const int dimensions = hits.dimensions[i];
    const auto is_variance = [](float value) { return value >= 1e-14F && value <= 1e14F; };
    if (hits.surface[i] >= surfaces) return TrackStatus::unknown_surface;
    if (dimensions == 0) continue;
    if (dimensions > 2 || !(magnitude(hits.u[i]) + magnitude(hits.v[i]) <= 1e6F && magnitude(hits.angle[i]) <= 1e3F))
      return TrackStatus::bad_measurement;
    if (!is_variance(c(0, 0)) || (dimensions == 2 && !is_variance(c(1, 1) - c(1, 0) * c(1, 0) / c(0, 0))))
      return TrackStatus::bad_covariance;
    coordinates += dimensions;
  }
  return coordinates < 4 ? TrackStatus::too_few_hits : TrackStatus::ok;
}

/// What is not measured is 0.
template <class Real>
struct SurfaceHit {
  IntsOf<Real> surface, dimensions;
  Shape<Real> shape;
  Real u, v;
  Turn<Real> axes;
  Symmetric<Real, 2> covariance;

  /// For checked measurements.
  REKO_DETAIL_INLINE_ALL KOKKOS_INLINE_FUNCTION SurfaceHit(const SurfaceFields<ConstPointer>& surfaces,
                                                           const MeasurementFields<ConstPointer>& hits,
                                                           const IntsOf<Real>& rows)
      : surface{}, dimensions{}, u{}, v{}, covariance{} {
    Real angle{};
    REKO_DETAIL_UNROLL
    for (int l = 0; l < lanes_of<Real>; ++l) {
      const int row = lane(rows, l);
      set_lane(surface, l, hits.surface[row]);
      set_lane(dimensions, l, hits.dimensions[row]);
      set_lane(u, l, hits.u[row]);
      set_lane(v, l, hits.v[row]);
      set_lane(angle, l, hits.angle[row]);
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 3; ++i) set_lane(covariance.elements[i], l, hits.covariance[row].elements[i]);
    }
    shape = shape_of<Real>(surfaces, surface);
    u = dimensions > 0 ? u : Real{};
    v = dimensions > 0 ? v : Real{};
    axes = anywhere(angle != 0) ? turn_by(dimensions > 0 ? angle : Real{}) : Turn<Real>{as<Real>(1), Real{}};
    covariance = {{dimensions > 0 ? covariance(0, 0) : Real{}, dimensions > 1 ? covariance(1, 0) : Real{},
                   dimensions > 1 ? covariance(1, 1) : Real{}}};
  }

  /// Of the plane that touches a cylinder at the hit, and else 0.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real angle() const {
    return shape.is_cylinder() ? u * reciprocal(shape.radius) : Real{};
  }

  /// Whether it tells where on its surface the track is, which a ring about a cylinder does not.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_spot() const {
    return either(dimensions > 1, both(dimensions > 0, either(!shape.is_cylinder(), magnitude(axes.cos) > 0.5F)));
  }

  /// The hit, or for a line the point next to it, and the direction in which a strip does not measure.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ray<Real> strip() const {
    const Placement<Real> plane = shape.plane(angle());
    return {plane.centre + (shape.is_round() ? Real{} : u) * plane.u + v * plane.v,
            axes.cos * plane.v - axes.sin * plane.u};
  }

  /// The measurement less a track on the plane of this angle, along the measured axes.
  KOKKOS_FORCEINLINE_FUNCTION void residuals(const TrackParameters<Real>& x, Real angle, Real (&own)[2]) const {
    const Real radius = shape.cylinder_radius(), arc = u - radius * angle;
    const Real du = (anywhere(shape.is_cylinder()) ? on_circle(arc, radius) : arc) - x.u, dv = v - x.v;
    own[0] = dimensions > 0 ? axes.cos * du + axes.sin * dv : Real{};
    own[1] = dimensions > 1 ? axes.cos * dv - axes.sin * du : Real{};
  }

  /// Adds it to a filter whose reference is `x`, where it is `used`.
  REKO_DETAIL_INLINE_ALL KOKKOS_INLINE_FUNCTION void add_to(Information<Real>& filter, const TrackParameters<Real>& x,
                                                            Real angle, const MaskOf<Real>& used) const {
    Real r[2];
    residuals(x, angle, r);
    const Real weight = dimensions > 0 ? reciprocal(covariance(0, 0)) : Real{}, shared = covariance(1, 0) * weight;
    Real first[6] = {axes.cos, axes.sin, {}, {}, {}, r[0]};
    Real second[6] = {-axes.sin - shared * axes.cos, axes.cos - shared * axes.sin, {}, {}, {}, r[1] - shared * r[0]};
    const Real second_weight = dimensions > 1 ? reciprocal(covariance(1, 1) - shared * covariance(1, 0)) : Real{};
    filter.add(first, used ? weight : Real{});
    filter.add(second, used ? second_weight : Real{});
  }
};

}  // namespace reko::detail::geo
