// SPDX-License-Identifier: Apache-2.0
// The surfaces that a detector is made of: planes, cylinders and lines. Lengths are mm. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <reko/core/fields.hpp>
#include <reko/math/vector3.hpp>

namespace reko {

/// Each kind has two local coordinates, u and v. The second is always measured from the centre along the axis v.
enum class SurfaceKind : std::uint8_t {
  plane,     ///< through the centre, with the normal w
  cylinder,  ///< about the axis v. u is the radius times the azimuth, which runs from the axis w towards the axis u
  line,      ///< along the axis v. u is a track's closest distance, positive towards v x (the track's direction)
};

inline constexpr std::size_t max_surfaces = std::size_t{1} << 24U;
inline constexpr float unbounded = std::numeric_limits<float>::infinity();

/// Where a surface lies: its centre and its three axes, which are unit vectors with w = u x v.
template <class Real>
struct alignas(std::max<std::size_t>(alignof(Real), 16)) Placement {
  using value_type = Real;
  Vector3<Real> centre, u, v, w;
};

/// A point is within the bounds if |v| <= half_v and |u| <= half_u + taper v, and if (u, v) is from r_min to r_max
/// long. They say where a surface's material is. A measurement may lie outside them.
struct Bounds {
  using value_type = float;
  float half_u = unbounded, half_v = unbounded, taper = 0;
  float r_min = 0, r_max = unbounded;
};

/// A surface's material, for a track that crosses it at right angles. The last two defaults are silicon's.
template <class Real = float>
struct alignas(std::max<std::size_t>(alignof(Real), 16)) ThinMaterial {
  using value_type = Real;
  Real x_over_x0{};                    ///< the thickness in radiation lengths
  Real grams{};                        ///< g / cm^2; 0 for no ionisation
  Real z_over_a = Real{} + 0.4985F;    ///< mol / g
  Real excitation = Real{} + 173e-9F;  ///< the mean excitation energy, GeV
};

constexpr ThinMaterial<> silicon(float thickness) { return {thickness / 93.7F, thickness * 0.2329F}; }

template <template <class> class Field>
struct SurfaceFields {
  Field<SurfaceKind> kind;
  Field<Placement<float>> placement;
  Field<float> radius;  ///< of a cylinder
  Field<Bounds> bounds;
  Field<ThinMaterial<>> material;

  // clang-format off
  static constexpr ColumnInfo columns[] = {
      {"kind"}, {"x", units::mm}, {"y", units::mm}, {"z", units::mm}, {"u_x"}, {"u_y"}, {"u_z"}, {"v_x"}, {"v_y"},
      {"v_z"}, {"w_x"}, {"w_y"}, {"w_z"}, {"radius", units::mm}, {"half_u", units::mm}, {"half_v", units::mm},
      {"taper"}, {"r_min", units::mm}, {"r_max", units::mm}, {"x_over_x0"}, {"grams"}, {"z_over_a"},
      {"excitation", units::gev}};
  // clang-format on
};

using Surface = Row<SurfaceFields>;

namespace detail {

inline Vector3<float> unit_vector(const Vector3<float>& a) { return 1 / std::sqrt(dot(a, a)) * a; }

/// Keeps the direction of v, and makes u the nearest that is at right angles to it.
inline Placement<float> placed(const Vector3<float>& centre, const Vector3<float>& u, const Vector3<float>& v) {
  const Vector3<float> own_v = unit_vector(v), w = unit_vector(cross(u, v));
  return {centre, cross(own_v, w), own_v, w};
}

}  // namespace detail

/// `u` and `v` are the directions of its axes.
inline Surface plane_surface(const Vector3<float>& centre, const Vector3<float>& u, const Vector3<float>& v,
                             const Bounds& bounds = {}, const ThinMaterial<>& material = {}) {
  return {SurfaceKind::plane, detail::placed(centre, u, v), 0, bounds, material};
}

/// A ring about the z axis, on which u is x and v is y.
inline Surface disc_surface(float z, float r_min, float r_max, const ThinMaterial<>& material = {}) {
  return plane_surface({0, 0, z}, {1, 0, 0}, {0, 1, 0}, {.r_min = r_min, .r_max = r_max}, material);
}

/// A cylinder about the z axis, on which u is the radius times the usual azimuth, and v is z.
inline Surface cylinder_surface(float radius, float half_length, const ThinMaterial<>& material = {}) {
  return {SurfaceKind::cylinder, detail::placed({}, {0, 1, 0}, {0, 0, 1}), radius, {.half_v = half_length}, material};
}

/// A wire or a beam; for a straw, half_u is its radius. About a line along z, a track's azimuth is the usual one.
inline Surface line_surface(const Vector3<float>& centre, const Vector3<float>& direction, const Bounds& bounds = {},
                            const ThinMaterial<>& material = {}) {
  const bool is_along_x = std::abs(detail::unit_vector(direction).x) > 0.9F;
  const Vector3<float> w = is_along_x ? Vector3<float>{0, 0, 1} : Vector3<float>{1, 0, 0};
  return {SurfaceKind::line, detail::placed(centre, cross(direction, w), direction), 0, bounds, material};
}

/// A correction of a surface's place, in the surface's own axes u, v and w.
struct Alignment {
  Vector3<float> shift{};     ///< of the centre
  Vector3<float> rotation{};  ///< about the centre. Its length is the angle, in radians, and it turns u towards v for w
};

inline Surface aligned(Surface surface, const Alignment& correction) {
  const Placement<float> old = surface.placement;
  const auto global = [&](const Vector3<float>& a) { return a.x * old.u + a.y * old.v + a.z * old.w; };
  const Vector3<float> axis = global(correction.rotation);
  const float half = std::max(std::sqrt(dot(axis, axis)) / 2, 1e-20F), sinc = std::sin(half) / half;
  const auto turned = [&](const Vector3<float>& a) {
    return a + sinc * std::cos(half) * cross(axis, a) + sinc * sinc / 2 * cross(axis, cross(axis, a));
  };
  surface.placement = detail::placed(old.centre + global(correction.shift), turned(old.u), turned(old.v));
  return surface;
}

/// What is wrong with a surface, or null if nothing is.
inline const char* flaw_of(const Surface& surface) {
  const auto& [centre, u, v, w] = surface.placement;
  const Bounds& bounds = surface.bounds;
  const ThinMaterial<>& material = surface.material;
  const auto within = [](float value, float min, float max) { return value >= min && value <= max; };
  const Vector3<float> skew = cross(u, v) - w;
  if (surface.kind > SurfaceKind::line) return "its kind is unknown";
  if (!(dot(centre, centre) <= 1e12F)) return "its centre must be within 1e6 mm";
  if (!(std::abs(dot(u, u) - 1) + std::abs(dot(v, v) - 1) + std::abs(dot(u, v)) < 4e-6F && dot(skew, skew) < 4e-12F))
    return "its axes must be unit vectors at right angles, with w = u x v";
  if (surface.kind == SurfaceKind::cylinder ? !within(surface.radius, 1e-3F, 1e6F) : surface.radius != 0)
    return "its radius must be from 0.001 to 1e6 mm for a cylinder, and 0 for any other kind";
  if (!(bounds.half_u > 0 && bounds.half_v > 0 && within(bounds.taper, -1e3F, 1e3F)))
    return "half_u and half_v must be positive, and taper within 1000";
  if (!(bounds.r_min >= 0 && bounds.r_max > bounds.r_min)) return "r_min must be at least 0, and below r_max";
  if (!within(material.x_over_x0, 0, 100) || !within(material.grams, 0, 1e4F))
    return "x_over_x0 must be from 0 to 100, and grams from 0 to 10000";
  if (material.grams > 0 && material.x_over_x0 == 0) return "a material with grams needs x_over_x0 too";
  if (!within(material.z_over_a, 0.1F, 1) || !within(material.excitation, 1e-8F, 2e-6F))
    return "z_over_a must be from 0.1 to 1, and excitation from 1e-8 to 2e-6 GeV";
  return nullptr;
}

}  // namespace reko
