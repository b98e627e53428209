// SPDX-License-Identifier: Apache-2.0
// Takes a track from a plane to another surface, through the field and all the material between.
#pragma once

#include <reko/geometry/detail/holes.hpp>
#include <reko/geometry/detail/steps.hpp>
#include <reko/geometry/detail/thin_material.hpp>

namespace reko::detail::geo {

/// The derivatives of u, v, tu and tv on one plane by the five parameters on another.
template <class Real>
using LegJacobian = Matrix<Real, 4, 5>;

template <class Real>
struct Goal {
  Shape<Real> shape;
  Real sense;  ///< of the crossing; 0 for that in which the track is heading
  Real angle;  ///< for a plane that stands for another surface
};

/// `status`, or `failure` where it is ok and `fails` holds.
template <class Statuses, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Statuses failing(const Statuses& status, const Mask& fails, TrackStatus failure) {
  return status == 0 && fails ? static_cast<int>(failure) : status;
}

/// A lane's results never depend on the others.
template <class Real>
struct Navigator {
  using Mask = MaskOf<Real>;

  /// From one surface of a call to the next, trials included. They are enough for 80 m at 20 mm.
  static constexpr int max_steps = 4096;

  Placement<Real> plane;
  OnPlane<Real> track;
  Particle<Real> particle;
  float tolerance;
  IntsOf<Real> status{};  ///< where it is not ok, the track is unspecified
  /// What does not keep the track from going on: left_field_map or stopped. A fit's first guess may have these.
  IntsOf<Real> doubt{};
  IntsOf<Real> holes{};
  Real thickness{};                  ///< the sum of x_over_x0
  Real length{};                     ///< of the path, where that against the way of travel counts as negative
  Mask searches = Real{} == Real{};  ///< for material between the ends
  Real step = as<Real>(1e6F);

  /// `way` is 1 if the goal lies along the flight, and -1 if against it. `material` is that of the end which the track
  /// passes first in flight, since states are before their surface's material. For the lanes of a mask, the cargo gets
  /// move(jacobian, mask) for each leg from plane to plane and cross(step, mask) for each material. Other lanes stay.
  template <class Field, class Cargo, class IsOwn>
  KOKKOS_FORCEINLINE_FUNCTION void go_to(const Detector<AnyMemory>& detector, const Field& field,
                                         const Goal<Real>& goal, Real way, const ThinMaterial<Real>& material,
                                         Mask going, Cargo& cargo, const IsOwn& is_own) {
    going = both(going, status == 0);
    Mask is_at_material = both(going, way > 0), is_at_hole{};
    ThinMaterial<Real> here = material;
    Effort effort;
    while (true) {
      is_at_material = both(is_at_material, here.x_over_x0 > 0);
      if (anywhere(is_at_material)) cross_material(here, way, is_at_material, cargo);
      if (!anywhere(going)) break;
      // Material at the same place as an end counts as lying after it in flight.
      const Real start_shift = same_place * (is_at_hole ? way : as<Real>(-1));
      LegJacobian<Real> jacobian;
      const Hole<Real> hole = leg(detector, field, goal, way, start_shift, going, is_own, effort, jacobian);
      going = both(going, status == 0);
      cargo.move(jacobian, going);
      is_at_hole = both(going, hole.surface >= 0);
      is_at_material = either(is_at_hole, both(going, way < 0));
      here = blend<Real>(is_at_hole, hole.material, material);
      holes += is_at_hole ? hole.count : 0;
      going = is_at_hole;
    }
  }

 private:
  /// Since the call began.
  struct Effort {
    IntsOf<Real> steps{};
    Real turned{};  ///< radians
  };

  template <class Cargo>
  REKO_DETAIL_INLINE_ALL KOKKOS_INLINE_FUNCTION void cross_material(const ThinMaterial<Real>& material, Real way,
                                                                    const Mask& wanted, Cargo& cargo) {
    const MaterialStep<Real> crossing = material_step(material, particle, track, way);
    cargo.cross(crossing, wanted);
    track.x.q_over_p = wanted ? crossing.q_over_p : track.x.q_over_p;
    thickness += wanted ? material.x_over_x0 : Real{};
    doubt = failing(doubt, both(wanted, crossing.stops), TrackStatus::stopped);
  }

  /// To the goal, or to the first material before it.
  template <class Field, class IsOwn>
  KOKKOS_INLINE_FUNCTION Hole<Real> leg(const Detector<AnyMemory>& detector, const Field& field,
                                        const Goal<Real>& final_goal, Real way, Real start_shift, const Mask& wanted,
                                        const IsOwn& is_own, Effort& effort, LegJacobian<Real>& jacobian) {
    constexpr float max_turn = 0.5F, full_turn = 6.3F;
    const Real turn = bending<Real>() * track.x.q_over_p;
    Ray<Real> ray = track.ray(plane);
    const Real normal = dot(plane.w, ray.direction);
    const auto tilted = [&](const Vector3<Real>& axis, Real slope) {
      return Ray<Real>{{}, normal * (axis - slope * normal * ray.direction)};
    };
    const Vector3<Real> none{};
    Ray<Real> by[5] = {
        {plane.u, none}, {plane.v, none}, tilted(plane.u, track.x.tu), tilted(plane.v, track.x.tv), {none, none}};
    Mask is_known{};
    Vector3<Real> b = field_at(field, ray.point, is_known);
    doubt = failing(doubt, both(wanted, !is_known), TrackStatus::left_field_map);

    Hole<Real> hole;
    Goal<Real> goal = final_goal;
    Mask skips{};  // the search in the next step
    Mask going = wanted, seeks = detector.boxes.size() > 0 ? both(wanted, searches) : Mask{};
    Real rest{};
    auto& [steps, turned] = effort;
    while (true) {
      const Real omega = magnitude(turn) * square_root(dot(b, b));
      rest = path_to(goal, ray, turn * cross(ray.direction, b), way);
      // The track may pass by a surface that the search's parabola has grazed.
      if (const Mask passes = both(both(going, hole.surface >= 0), !is_finite(rest)); anywhere(passes)) {
        assign_where<Real>(passes, goal, final_goal);
        hole.surface = passes ? -1 : hole.surface;
        skips = either(skips, passes);
        seeks = either(seeks, passes);
        continue;
      }
      const Mask is_near = is_last_bit(rest, omega);
      status = failing(status, both(going, turned > full_turn), TrackStatus::misses_surface);
      status = failing(status, both(going, steps >= max_steps), TrackStatus::too_many_steps);
      going = both(both(going, status == 0), either(seeks, !is_near));
      if (!anywhere(going)) break;

      steps += going ? 1 : 0;
      const Real most = lesser(lesser(step, as<Real>(max_step_in(field))), max_turn * reciprocal(omega + 1e-20F));
      const Real path = both(going, !is_near) ? sign_of(rest) * lesser(magnitude(rest), most) : Real{};
      const ArcIn<Real, Field> arc(field, ray, b, turn, path);
      Mask takes = both(going, !(arc.error > tolerance));
      if constexpr (!is_uniform<Field>) {
        const Real factor = 0.9F * square_root(square_root(tolerance * reciprocal(arc.error + 1e-20F)));
        const Real next = magnitude(path) * lesser(greater(factor, as<Real>(0.2F)), as<Real>(4));
        step = both(going, either(factor<1, next> step)) ? next : step;
      }
      const Ray<Real> end{arc.end.point, unit(arc.end.direction)};
      if (const Mask looks = both(takes, seeks); anywhere(looks)) {
        // The search ends at the goal, even if the step falls a little short of it or passes it.
        const Real beyond = path_to(goal, end, turn * cross(end.direction, arc.end_field), way);
        const Mask is_last = either(is_last_bit(beyond, omega), beyond * way < 0);
        const Real end_shift = is_last ? beyond - same_place : Real{}, reach = path + end_shift - start_shift;
        const HoleSearch<Real> search({ray.point + start_shift * ray.direction, ray.direction},
                                      {end.point + end_shift * end.direction, end.direction}, reach);
        const Hole<Real> found = search.first(detector, both(both(looks, !skips), reach * way > 0), is_own);
        const Mask is_found = found.surface >= 0;
        if (anywhere(is_found)) {
          hole.surface = is_found ? found.surface : hole.surface;
          hole.count = is_found ? found.count : hole.count;
          assign_where<Real>(is_found, hole.material, found.material);
          const Shape<Real> shape = shape_of<Real>(detector.surfaces, greater(found.surface, IntsOf<Real>{}));
          assign_where<Real>(is_found, goal, Goal<Real>{shape, found.sense, {}});
        }
        seeks = both(seeks, !both(looks, either(is_found, is_last)));
        skips = both(skips, !looks);
        start_shift = looks ? Real{} : start_shift;
        takes = both(takes, !is_found);
      }
      takes = both(takes, !is_near);
      if (!anywhere(takes)) continue;
      arc.vary(by, takes);
      assign_where<Real>(takes, ray, end);
      assign_where<Real>(takes, b, arc.end_field);
      length += takes ? way * path : Real{};
      turned += takes ? magnitude(path) * omega : Real{};
      doubt = failing(doubt, both(takes, !arc.is_known), TrackStatus::left_field_map);
      status = failing(status, both(takes, !(dot(ray.point, ray.point) < 1e13F)), TrackStatus::misses_surface);
    }
    arrive(goal, ray, by, b, rest, both(wanted, status == 0), jacobian);
    return hole;
  }

  /// Signed. It is infinite, in the way of travel, if the track has to turn further before it can tell.
  KOKKOS_FORCEINLINE_FUNCTION static Real path_to(const Goal<Real>& goal, const Ray<Real>& ray,
                                                  const Vector3<Real>& curvature, Real way) {
    const Gap<Real> gap = goal.shape.gap(ray, curvature);
    const Real sense = goal.sense == 0 ? sign_of(gap.slope) : goal.sense, path = gap.root(sense);
    const Mask is_right = both(is_finite(path), either(gap.slope * sense > 0, path * way > 0));
    return is_right ? path : way * unbounded;
  }

  /// Whether a parabola will do for the rest.
  KOKKOS_FORCEINLINE_FUNCTION static Mask is_last_bit(Real rest, Real omega) {
    return magnitude(rest) * greater(omega, as<Real>(0.004F)) < (is_single<Real> ? 0.004F : 0.0004F);
  }

  KOKKOS_FORCEINLINE_FUNCTION void arrive(const Goal<Real>& goal, const Ray<Real>& near, const Ray<Real> (&by)[5],
                                          const Vector3<Real>& b, Real rest, const Mask& wanted,
                                          LegJacobian<Real>& jacobian) {
    const Real q = track.x.q_over_p;
    const Vector3<Real> omega = bending<Real>() * q * b, force = bending<Real>() * cross(near.direction, b);
    const Ray<Real> ray{near.point + rest * (near.direction + rest / 2 * q * force), near.direction + rest * q * force};
    const Real angle = goal.shape.angle_at(ray);
    const Placement<Real> there = goal.shape.plane(angle);
    const OnPlane<Real> arrived = meet(there, goal.angle + angle, ray, q);
    const Real per_normal = reciprocal(dot(there.w, ray.direction));
    const Vector3<Real> across[] = {there.u - arrived.x.tu * there.w, there.v - arrived.x.tv * there.w};
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 5; ++j) {
      const Vector3<Real> shift = by[j].point + rest * by[j].direction;
      // A shifted track meets the plane sooner or later, and turns meanwhile.
      const Real pushed = (j == 4 ? rest : Real{}) - q * dot(there.w, shift) * per_normal;
      const Vector3<Real> tilt = by[j].direction + rest * cross(by[j].direction, omega) + pushed * force;
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 2; ++i) {
        jacobian(i, j) = dot(across[i], shift);
        jacobian(2 + i, j) = dot(across[i], tilt) * per_normal;
      }
    }
    status = failing(status, both(wanted, !(arrived.secant2() < 1e8F)), TrackStatus::misses_surface);
    assign_where<Real>(wanted, plane, there);
    assign_where<Real>(wanted, track, arrived);
  }
};

}  // namespace reko::detail::geo
