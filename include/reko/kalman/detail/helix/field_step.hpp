// SPDX-License-Identifier: Apache-2.0
// One step of a helix through any field: whole where the field is nearly constant along it, and else in pieces.
#pragma once

#include <type_traits>

#include <reko/math/field.hpp>
#include <reko/math/helix.hpp>

namespace reko::detail {

/// A polynomial has no structure between a step's ends and its middle. A user's field may have any.
template <class Field>
inline constexpr bool is_smooth = std::is_same_v<Field, PolynomialField>;

inline constexpr float field_spacing = 10;   // mm between readings of a user's field
inline constexpr float max_readings = 8192;  // in a step

/// Corrects a step_to() in b.z, to first order, for the rest of the field and for the share of the momentum that is
/// lost. `from` is in a frame that lies `turn` before that of the step and of `b`.
template <bool AlongZ, class Real>
KOKKOS_FORCEINLINE_FUNCTION void correct_step(HelixStep<Real>& step, const Helix<Real>& from,
                                              [[maybe_unused]] const Turn<Real>& turn, const FieldVector<Real>& b,
                                              Real loss) {
  Helix<Real>& to = step.helix;
  const Real t = from.tan_dip;
  const Real cos_phi = cosine_of(to.sin_phi);
  Real more_phi{};     // the change of direction beyond that by b.z
  Real more_q = loss;  // the relative change of q_over_pt
  if constexpr (!AlongZ) {
    const Real secant2 = 1 + t * t;
    const Real dx = to.x - (from.x * turn.cos + from.y * turn.sin);
    const Real dy = to.y - (from.y * turn.cos - from.x * turn.sin);
    const Real per_tesla = as<Real>(-curvature_per_tesla) * from.q_over_pt;
    const Real more_dip = per_tesla * (b.y * dx - b.x * dy);
    more_phi = per_tesla * t * (b.x * dx + b.y * dy);
    more_q += t * more_dip;
    to.z += more_dip * secant2 * step.path / 2;
    to.tan_dip += more_dip * secant2;
  }
  const Real tightening = curvature(from.q_over_pt, b.z) * step.path * more_q / 2;
  const Real more_y = (more_phi / 2 + tightening * as<Real>(1. / 3)) * step.path * reciprocal(cos_phi);
  to.y += more_y;
  to.z += more_y * t * to.sin_phi;
  to.sin_phi += (more_phi + tightening) * cos_phi + curvature(from.q_over_pt, b.z) * more_y * to.sin_phi * cos_phi;
  to.q_over_pt += from.q_over_pt * more_q;
  step.ok = step.ok && to.sin_phi * to.sin_phi <= steepest_step * steepest_step;
}

/// A step_to(), and the field for which correct_step() has yet to correct it.
template <class Real>
struct FieldStep {
  HelixStep<Real> step;
  FieldVector<Real> b;
};

/// Where a step goes.
template <class Real>
struct StepAim {
  Turn<Real> turn, global;  ///< to the new frame, from the helix's and from the global one
  Real x, y, z;             ///< in the new frame; y and z only tell where to read the field
  Real tolerance;           ///< mm: by how much a piece of the step may misplace the track
  MaskOf<Real> wanted;      ///< whether the result will be used
};

/// For a fit: small against its errors, and also against those that later hits may bring.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real fit_tolerance(Real var_y) {
  return lesser(greater(0.03F * square_root(var_y), as<Real>(1e-4F)), as<Real>(0.01F));
}

template <class Field, class Real>
class FieldStepper {
  using Mask = MaskOf<Real>;
  using Vector = FieldVector<Real>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION FieldStepper(const Field& field, const Helix<Real>& from, const StepAim<Real>& aim)
      : field_(field), from_(from), aim_(aim) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FieldStep<Real> step() const {
    const Turn<Real>& turn = aim_.turn;
    const Real x = from_.x * turn.cos + from_.y * turn.sin, y = from_.y * turn.cos - from_.x * turn.sin;
    const Vector middle{(x + aim_.x) / 2, (y + aim_.y) / 2, (from_.z + aim_.z) / 2};
    const Vector b = read(middle.x, middle.y, middle.z);
    if constexpr (!std::is_same_v<Field, ConstantField>) {
      constexpr float short_half = is_smooth<Field> ? 25 : field_spacing;
      const Vector half{aim_.x - middle.x, aim_.y - middle.y, aim_.z - middle.z};
      const Real half2 = half.x * half.x + half.y * half.y + half.z * half.z;
      const Mask is_long = aim_.wanted && half2 > short_half * short_half;
      if (anywhere(is_long)) [[unlikely]] {
        const Real length = 2 * square_root(half2);
        const Real error = bending() * change_along(middle, half, b, length, is_long) * length * length / 6;
        // Pieces end on planes of x, so they fail unless the track runs towards +x all the way.
        const Mask runs_on = cosine_of(from_.sin_phi) * turn.cos + from_.sin_phi * turn.sin > 0.1F;
        const Mask rough = is_long && error > (runs_on ? aim_.tolerance : as<Real>(max_error_in_one_piece));
        if (anywhere(rough)) {
          const FieldStep<Real> pieces = walk(read(x, y, from_.z).z, length, rough);
          return choose_step(rough, pieces, {step_to(from_, turn.cos, turn.sin, aim_.x, b.z), b});
        }
      }
    }
    return {step_to(from_, turn.cos, turn.sin, aim_.x, b.z), b};
  }

 private:
  static constexpr float max_error_in_one_piece = 0.1F;  // mm

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Vector read(Real x, Real y, Real z) const {
    return field_in_frame(field_, aim_.global.cos, aim_.global.sin, x, y, z);
  }
  /// The curvature in a tesla. A straight track counts as one of 10 GeV, since its Jacobian must be right too.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real bending() const {
    return as<Real>(-curvature_per_tesla) * greater(magnitude(from_.q_over_pt), as<Real>(0.1F));
  }
  KOKKOS_FORCEINLINE_FUNCTION static Real distance(const Vector& a, const Vector& b) {
    return magnitude(a.x - b.x) + magnitude(a.y - b.y) + magnitude(a.z - b.z);
  }

  /// The share of `length` that is `spacing` long, within `least` and 1. A polynomial is read at the ends alone.
  KOKKOS_FORCEINLINE_FUNCTION static Real share_of(Real length, float spacing, float least) {
    if (is_smooth<Field>) return as<Real>(1);
    return lesser(greater(spacing * reciprocal(length), as<Real>(least)), as<Real>(1));
  }

  /// The most that the field on a chord differs from `b`, which is that at its middle.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real change_along(const Vector& middle, const Vector& half, const Vector& b,
                                                              Real length, Mask going) const {
    const Real stride = share_of(length, 2 * field_spacing, 2 / max_readings);
    Real change{};
    REKO_DETAIL_KEEP_LOOP
    for (Real share = as<Real>(1); anywhere(going); going = going && share > 0) {
      const Vector offset{share * half.x, share * half.y, share * half.z};
      const Real ahead = distance(read(middle.x + offset.x, middle.y + offset.y, middle.z + offset.z), b);
      const Real behind = distance(read(middle.x - offset.x, middle.y - offset.y, middle.z - offset.z), b);
      change = going ? greater(greater(ahead, behind), change) : change;
      share -= stride;
    }
    return change;
  }

  /// in_pieces(). In double that is a call on AMD's cards, whose registers would not hold it beside a fit.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FieldStep<Real> walk(Real first_bz, Real length, Mask going) const {
#if defined(__HIP_DEVICE_COMPILE__)
    if constexpr (!is_single<Real>) return call_in_pieces(first_bz, length, going);
#endif
    return in_pieces(first_bz, length, going);
  }
  __attribute__((noinline)) KOKKOS_FUNCTION FieldStep<Real> call_in_pieces(Real first_bz, Real length,
                                                                           Mask going) const {
    return in_pieces(first_bz, length, going);
  }

  /// Each piece is a helix in Simpson's mean of the field, and is halved until that is good enough.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FieldStep<Real> in_pieces(Real first_bz, Real length, Mask going) const {
    constexpr int fine_trials = is_smooth<Field> ? 1024 : 2048, max_trials = 2 * fine_trials;
    constexpr float coarse = is_smooth<Field> ? 0x1p-8F : 0x1p-10F, fine = coarse / 64;  // the least shares
    FieldStep<Real> all{rotate_frame(from_, aim_.turn.cos, aim_.turn.sin, first_bz), {}};
    all.step.ok = all.step.ok && magnitude(all.step.helix.sin_phi) < 0.996F;
    going = going && all.step.ok;
    const Real whole = aim_.x - all.step.helix.x;
    const Real largest = share_of(length, 10 * field_spacing, 10 / max_readings);
    Real share = largest;  // of the whole, for the next piece
    REKO_DETAIL_KEEP_LOOP
    for (int trial = 0; trial < max_trials && anywhere(going); ++trial) {
      const Helix<Real> h = all.step.helix;
      const Real finest = greater(as<Real>(trial < fine_trials ? fine : coarse),
                                  1e-6F * magnitude(aim_.x) * reciprocal(magnitude(whole) + 1e-20F));
      share = greater(share, finest);
      const Mask last = magnitude(share * whole) * 1.01F >= magnitude(aim_.x - h.x);
      const Real x = last ? aim_.x : h.x + share * whole, dx = x - h.x;

      const Real per_cos = reciprocal(cosine_of(h.sin_phi)), path = dx * per_cos;
      const Real y_by_k = path * path * per_cos / 2, dy = path * h.sin_phi, dz = path * h.tan_dip;
      const Vector start = read(h.x, h.y, h.z);
      const Real sag = curvature(h.q_over_pt, start.z) * y_by_k;
      const Vector end = read(x, h.y + dy + sag, h.z + dz);
      const Real slope = distance(start, end), y_by_q = curvature(y_by_k, start.z - end.z) * as<Real>(1. / 6);
      const Vector ends{(start.x + end.x) / 2, (start.y + end.y) / 2, (start.z + end.z) / 2};
      const Vector middle = read(h.x + dx / 2, h.y + dy / 2 + sag / 4, h.z + dz / 2);
      const Real own = square_root(path * path + dz * dz);
      Real bulge = distance(ends, middle);  // the most that the field departs from a linear one
      if constexpr (!is_smooth<Field>) {
        const Real stride = share_of(own, field_spacing, 1 / 16.F);
        REKO_DETAIL_KEEP_LOOP
        for (Real u = stride; anywhere(going && u < 1); u += stride) {
          const Vector linear{start.x + u * (end.x - start.x), start.y + u * (end.y - start.y),
                              start.z + u * (end.z - start.z)};
          const Vector there = read(h.x + u * dx, h.y + u * (dy + u * sag), h.z + u * dz);
          bulge = u < 1 ? greater(distance(linear, there), bulge) : bulge;
        }
      }
      const Real error = bending() * own * (bulge * length / 3 + slope * own / 12);
      const Mask taken = going && (share <= finest || !(error > aim_.tolerance));
      share = !taken ? share / 2 : error * 8 < aim_.tolerance ? lesser(2 * share, largest) : share;
      if (!anywhere(taken)) continue;

      const Vector b{(2 * middle.x + ends.x) / 3, (2 * middle.y + ends.y) / 3, (2 * middle.z + ends.z) / 3};
      HelixStep<Real> piece = step_to(h, x, b.z);
      correct_step<false>(piece, h, {as<Real>(1), Real{}}, b, Real{});
      piece.helix.y += y_by_q * h.q_over_pt;  // a field that falls along the piece bends the track earlier
      piece.jacobian.y_q += y_by_q;
      all = choose_step(taken, {chained(all.step, piece), {Real{}, Real{}, all.b.z + b.z * dx}}, all);
      going = going && !(taken && (last || !piece.ok));
    }
    all.step.ok = all.step.ok && !going;
    all.b.z = whole != 0 ? all.b.z * reciprocal(whole) : first_bz;
    return all;
  }

  /// `next` starts where `first` ends, and stays in its frame.
  KOKKOS_FORCEINLINE_FUNCTION static HelixStep<Real> chained(const HelixStep<Real>& first,
                                                             const HelixStep<Real>& next) {
    const HelixJacobian<Real>&a = first.jacobian, &b = next.jacobian;
    return {next.helix,
            {.y_y = a.y_y + b.y_sin * a.sin_y,
             .y_sin = a.y_sin + b.y_sin * a.sin_sin,
             .y_q = a.y_q + b.y_sin * a.sin_q + b.y_q,
             .z_y = a.z_y + b.z_sin * a.sin_y,
             .z_sin = a.z_sin + b.z_sin * a.sin_sin,
             .z_tan = a.z_tan + b.z_tan,
             .z_q = a.z_q + b.z_sin * a.sin_q + b.z_q,
             .sin_y = a.sin_y,
             .sin_sin = a.sin_sin,
             .sin_q = a.sin_q + b.sin_q},
            first.path + next.path,
            first.ok && next.ok};
  }

  KOKKOS_FORCEINLINE_FUNCTION static FieldStep<Real> choose_step(const Mask& first, const FieldStep<Real>& a,
                                                                 const FieldStep<Real>& b) {
    const auto pick = [&](const auto& own, const auto& other) { return first ? own : other; };
    const HelixJacobian<Real>&f = a.step.jacobian, &g = b.step.jacobian;
    return {{choose(first, a.step.helix, b.step.helix),
             {pick(f.y_y, g.y_y), pick(f.y_sin, g.y_sin), pick(f.y_q, g.y_q), pick(f.z_y, g.z_y),
              pick(f.z_sin, g.z_sin), pick(f.z_tan, g.z_tan), pick(f.z_q, g.z_q), pick(f.sin_y, g.sin_y),
              pick(f.sin_sin, g.sin_sin), pick(f.sin_q, g.sin_q)},
             pick(a.step.path, b.step.path),
             pick(a.step.ok, b.step.ok)},
            {pick(a.b.x, b.b.x), pick(a.b.y, b.b.y), pick(a.b.z, b.b.z)}};
  }

  const Field& field_;
  const Helix<Real>& from_;
  const StepAim<Real>& aim_;
};

}  // namespace reko::detail
