// SPDX-License-Identifier: Apache-2.0
// One step of a track through a field, with its derivatives: the exact helix in a uniform field, and else Runge-Kutta.
#pragma once

#include <type_traits>

#include <reko/geometry/detail/planes.hpp>
#include <reko/geometry/field_grid.hpp>
#include <reko/math/helix.hpp>

namespace reko::detail::geo {

template <class Field>
inline constexpr bool is_uniform = std::is_same_v<Field, ConstantField> || std::is_same_v<Field, UniformField>;
template <class Field>
inline constexpr bool is_grid = false;
template <class Memory>
inline constexpr bool is_grid<FieldGrid<Memory>> = true;

/// mm. A step reads the field at its middle and its end.
template <class Field>
KOKKOS_FORCEINLINE_FUNCTION float max_step_in([[maybe_unused]] const Field& field) {
  if constexpr (is_grid<Field>) {
    return field.shape.max_step;
  } else if constexpr (requires { field.max_step; }) {
    return static_cast<float>(field.max_step);
  } else {
    return takes_packs<Field> ? 1e6F : 20;
  }
}

/// A field that is not finite is unknown. A functor is called only with finite positions.
template <class Real, class Field>
REKO_DETAIL_INLINE_ALL KOKKOS_INLINE_FUNCTION Vector3<Real> field_at(const Field& field, const Vector3<Real>& at,
                                                                     MaskOf<Real>& is_known) {
  if constexpr (is_grid<Field>) {
    const FieldReading<Real> own = field.read(at);
    is_known = own.is_known;
    return own.b;
  } else {
    const auto [x, y, z] = call_field(field, limited(at.x, 1e7F), limited(at.y, 1e7F), limited(at.z, 1e7F));
    is_known = is_finite(x * x + y * y + z * z);
    return blend<Real>(is_known, Vector3<Real>{x, y, z}, Vector3<Real>{});
  }
}
template <class Real, class Field>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> field_at(const Field& field, const Vector3<Real>& at) {
  MaskOf<Real> is_known{};
  return field_at(field, at, is_known);
}

/// With its derivatives, which for a functor are differences over 1 mm.
template <class Real, class Field>
REKO_DETAIL_INLINE_ALL KOKKOS_INLINE_FUNCTION FieldReading<Real> read_field(const Field& field,
                                                                            const Vector3<Real>& at) {
  if constexpr (is_grid<Field>) {
    return field.read(at);
  } else {
    MaskOf<Real> is_known{};
    const Vector3<Real> b = field_at(field, at, is_known);
    const auto change = [&](float x, float y, float z) {
      MaskOf<Real> is_too{};
      const Vector3<Real> there = field_at(field, Vector3<Real>{at.x + x, at.y + y, at.z + z}, is_too);
      return blend<Real>(both(is_known, is_too), there - b, Vector3<Real>{});
    };
    return {b, {change(1, 0, 0), change(0, 1, 0), change(0, 0, 1)}, is_known};
  }
}

/// d direction / d path is this, times q / p, times direction x field.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real bending() {
  return as<Real>(-curvature_per_tesla);
}

/// A trial step from `start`. `turn` is bending() q / p.
template <class Real>
struct HelixArc {
  Ray<Real> end;
  Vector3<Real> end_field;
  Real error{};
  MaskOf<Real> is_known = Real{} == Real{};

  /// For a turn of up to 1 radian.
  template <class Field>
  KOKKOS_FORCEINLINE_FUNCTION HelixArc(const Field& /*field*/, const Ray<Real>& start, const Vector3<Real>& b,
                                       Real turn, Real path)
      : end_field(b), omega_(turn * b), force_(bending<Real>() * cross(start.direction, b)), path_(path) {
    const Real angle2 = path * path * dot(omega_, omega_), angle = square_root(angle2);
    const Real deficit = sine_deficit(angle), half_sinc = 1 - angle2 / 4 * sine_deficit(angle / 2);
    f1_ = path * (1 - angle2 * deficit);
    f2_ = path * path * half_sinc * half_sinc / 2;
    f3_ = path * path * path * deficit;
    end = moved(start);
  }

  /// Takes the derivatives of the start by the five parameters to those of the end, in the lanes that are `wanted`.
  KOKKOS_FORCEINLINE_FUNCTION void vary(Ray<Real> (&by)[5], const MaskOf<Real>& wanted) const {
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 5; ++j) {
      Ray<Real> own = moved(by[j]);
      if (j == 4) {
        own.point = own.point + (path_ * f1_ - f2_) * force_ + (path_ * f2_ - f3_) * cross(force_, omega_);
        own.direction = own.direction + bending<Real>() * path_ * cross(end.direction, end_field);
      }
      assign_where<Real>(wanted, by[j], own);
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ray<Real> moved(const Ray<Real>& from) const {
    const Vector3<Real> once = cross(from.direction, omega_), twice = cross(once, omega_);
    return {from.point + path_ * from.direction + f2_ * once + f3_ * twice, from.direction + f1_ * once + f2_ * twice};
  }

  Vector3<Real> omega_, force_;
  Real path_, f1_, f2_, f3_;
};

/// The same by Nystrom's fourth-order rule. The derivatives take the field's gradient from the step's middle.
template <class Real>
struct RungeKuttaArc {
  Ray<Real> end;
  Vector3<Real> end_field;
  Real error;  ///< T mm
  MaskOf<Real> is_known;

  template <class Field>
  KOKKOS_FORCEINLINE_FUNCTION RungeKuttaArc(const Field& field, const Ray<Real>& start, const Vector3<Real>& b,
                                            Real turn, Real path)
      : start_field_(b), turn_(turn), path_(path) {
    const Vector3<Real>& t = start.direction;
    const Real half = path / 2;
    force_[0] = cross(t, b);
    const Vector3<Real> middle_direction = t + half * turn * force_[0];
    const FieldReading<Real> middle = read_field(field, start.point + half / 2 * (t + middle_direction));
    force_[1] = cross(middle_direction, middle.b);
    force_[2] = cross(t + half * turn * force_[1], middle.b);
    end_field = field_at(field, start.point + path * (t + half * turn * force_[2]), is_known);
    force_[3] = cross(t + path * turn * force_[2], end_field);
    end = summed(start, turn, force_);
    is_known = both(middle.is_known, is_known);
    const Vector3<Real> roughness = force_[0] - force_[1] - force_[2] + force_[3];
    // That far overstates the error in a smooth field, but not at an edge, where it is as large as the field itself.
    const Real rough2 = dot(roughness, roughness);
    const Real share2 = rough2 * reciprocal(dot(force_[0], force_[0]) + dot(force_[3], force_[3]) + rough2 + 1e-20F);
    error = magnitude(path) > 0.01F ? magnitude(path) * square_root(rough2) * (1 + 200 * share2) : Real{};
    middle_field_ = middle.b;
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i) pull_[i] = turn * cross(middle_direction, middle.by[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void vary(Ray<Real> (&by)[5], const MaskOf<Real>& wanted) const {
    const Real half = path_ / 2;
    const Vector3<Real> first = turn_ * start_field_, middle = turn_ * middle_field_, last = turn_ * end_field;
    const auto pulled = [&](const Vector3<Real>& shift) {
      return shift.x * pull_[0] + shift.y * pull_[1] + shift.z * pull_[2];
    };
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 5; ++j) {
      const auto stage = [&](int i, const Vector3<Real>& own) {
        return j == 4 ? own + bending<Real>() * force_[i] : own;
      };
      const Vector3<Real>&p = by[j].point, &t = by[j].direction;
      Vector3<Real> k[4];
      k[0] = stage(0, pulled(p) + cross(t, first));
      const Vector3<Real> in_middle = pulled(p + half * (t + half / 2 * k[0]));
      k[1] = stage(1, in_middle + cross(t + half * k[0], middle));
      k[2] = stage(2, in_middle + cross(t + half * k[1], middle));
      k[3] = stage(3, pulled(p + path_ * (t + half * k[2])) + cross(t + path_ * k[2], last));
      assign_where<Real>(wanted, by[j], summed(by[j], as<Real>(1), k));
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ray<Real> summed(const Ray<Real>& from, Real factor,
                                                             const Vector3<Real> (&k)[4]) const {
    const Real sixth = path_ * factor * as<Real>(1. / 6);
    const Vector3<Real> inner = k[1] + k[2], three = k[0] + inner;
    return {from.point + path_ * (from.direction + sixth * three), from.direction + sixth * (three + inner + k[3])};
  }

  Vector3<Real> start_field_, middle_field_;
  Vector3<Real> force_[4];  // direction x field, at each stage
  Vector3<Real> pull_[3];   // the derivatives of the curvature by x, y and z
  Real turn_, path_;
};

template <class Real, class Field>
using ArcIn = std::conditional_t<is_uniform<Field>, HelixArc<Real>, RungeKuttaArc<Real>>;

}  // namespace reko::detail::geo
