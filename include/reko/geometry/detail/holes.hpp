// SPDX-License-Identifier: Apache-2.0
// Finds the first material that a track crosses within one step.
#pragma once

#include <reko/geometry/detail/planes.hpp>
#include <reko/geometry/detector.hpp>

namespace reko::detail::geo {

/// mm along a track. Surfaces that are closer than this count as one, with the material of all.
inline constexpr float same_place = 0.02F;

template <class Real>
struct Hole {
  IntsOf<Real> surface = broadcast<lanes_of<Real>>(-1);  ///< negative for none
  IntsOf<Real> count{};                                  ///< of the surfaces at that place
  Real sense{}, distance = as<Real>(unbounded);
  ThinMaterial<Real> material;
};

/// A step, as the parabola through its two ends.
template <class Real>
class HoleSearch {
 public:
  /// `path` is negative against the flight.
  KOKKOS_FORCEINLINE_FUNCTION HoleSearch(const Ray<Real>& start, const Ray<Real>& end, Real path)
      : start_(start),
        end_(end),
        chord_(end.point - start.point),
        bow_(path / 2 * (start.direction - end.direction)),
        path_(path) {}

  /// is_own(surface, sense, mask) gives the lanes of the mask whose tracks are to pass over that crossing.
  template <class IsOwn>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Hole<Real> first(const Detector<AnyMemory>& detector,
                                                             const MaskOf<Real>& wanted, const IsOwn& is_own) const {
    const Vector3<Real>&a = start_.point, &b = end_.point;
    const Real margin = square_root(dot(bow_, bow_)) * 0.3F;
    const Real across2 = chord_.x * chord_.x + chord_.y * chord_.y + 1e-20F;
    const Real share = lesser(greater(-(a.x * chord_.x + a.y * chord_.y) * reciprocal(across2), Real{}), as<Real>(1));
    const Vector3<Real> nearest = a + share * chord_;
    const auto r2 = [](const Vector3<Real>& p) { return p.x * p.x + p.y * p.y; };
    const Real low[] = {wanted ? lesser(a.x, b.x) - margin : as<Real>(unbounded), lesser(a.y, b.y) - margin,
                        lesser(a.z, b.z) - margin, square_root(r2(nearest)) - margin};
    const Real high[] = {greater(a.x, b.x) + margin, greater(a.y, b.y) + margin, greater(a.z, b.z) + margin,
                         square_root(greater(r2(a), r2(b))) + margin};

    Hole<Real> hole;
    for (Index i = 0; i < detector.boxes.size();) {
      const SurfaceBox box = detector.boxes[i++];
      Real apart = low[0] - box.high[0];
      REKO_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) apart = greater(greater(low[k] - box.high[k], box.low[k] - high[k]), apart);
      if (!anywhere(apart <= 0)) {
        i = greater(box.end, i);
      } else if (box.end == i) {
        visit(detector.surfaces, box.surface, apart <= 0, is_own, hole);
      }
    }
    return hole;
  }

 private:
  template <class IsOwn>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const SurfaceFields<ConstPointer>& surfaces, Index row,
                                         const MaskOf<Real>& near, const IsOwn& is_own, Hole<Real>& hole) const {
    const SurfaceKind kind = surfaces.kind[row];
    const Shape<Real> shape = shape_of<Real>(kind, surfaces.placement[row], surfaces.radius[row]);
    // Signs at the ends decide, so that a crossing belongs to just one of two steps that share an end.
    const Gap<Real> first = shape.gap(start_);
    const Real last = shape.gap(end_).value, slope = first.slope * path_;
    const Gap<Real> gap{first.value, slope, 2 * (last - first.value - slope)};
    const auto changes = (first.value > 0) != (last > 0);
    const auto dips =
        both(both(slope * gap.value < 0, slope * (slope + gap.bend) < 0), slope * slope > 2 * gap.value * gap.bend);
    REKO_DETAIL_KEEP_LOOP
    for (int side = -1; side < 2; side += 2) {
      const Real rise = as<Real>(side), sense = rise * sign_of(path_);
      auto crosses = both(near, changes ? last * rise > gap.value * rise : dips);
      if (kind == SurfaceKind::line) crosses = both(crosses, sense > 0);
      if (!anywhere(crosses)) continue;
      crosses = both(crosses, !is_own(row, sense, crosses, false));
      if (!anywhere(crosses)) continue;
      const Real share = lesser(greater(gap.root(rise), Real{}), as<Real>(1)), distance = share * magnitude(path_);
      crosses =
          both(both(crosses, distance < hole.distance + same_place), is_within(shape, surfaces.bounds[row], share));
      if (!anywhere(crosses)) continue;
      crosses = both(crosses, !is_own(row, sense, crosses, true));
      const auto is_first = both(crosses, distance < hole.distance - same_place);
      const ThinMaterial<> own = surfaces.material[row];
      const ThinMaterial<Real> none{{}, {}, as<Real>(own.z_over_a), as<Real>(own.excitation)};
      assign_where<Real>(is_first, hole.material, none);
      hole.material.x_over_x0 += crosses ? as<Real>(own.x_over_x0) : Real{};
      hole.material.grams += crosses ? as<Real>(own.grams) : Real{};
      hole.count = is_first ? 1 : crosses ? hole.count + 1 : hole.count;
      hole.surface = is_first ? static_cast<int>(row) : hole.surface;
      hole.sense = is_first ? sense : hole.sense;
      hole.distance = is_first ? distance : hole.distance;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_within(const Shape<Real>& shape, const Bounds& bounds,
                                                                   Real share) const {
    const Ray<Real> ray{start_.point + share * (chord_ + (1 - share) * bow_),
                        sign_of(path_) * (chord_ + (1 - 2 * share) * bow_)};
    const Real angle = shape.angle_at(ray);
    const TrackParameters<Real> x = meet(shape.plane(angle), angle, ray, Real{}).x;
    const Real u = x.u + shape.cylinder_radius() * angle, r = square_root(u * u + x.v * x.v);
    const Real beyond = greater(magnitude(u) - (bounds.half_u + bounds.taper * x.v), magnitude(x.v) - bounds.half_v);
    return greater(beyond, greater(bounds.r_min - r, r - bounds.r_max)) <= 0;
  }

  Ray<Real> start_, end_;
  Vector3<Real> chord_, bow_;
  Real path_;
};

}  // namespace reko::detail::geo
