// SPDX-License-Identifier: Apache-2.0
// The Kalman filter that follows a seed. Its frame moves with the track, so barrels and discs are alike to it.
#pragma once

#include <reko/find/detail/tracker/state.hpp>
#include <reko/math/symmetric.hpp>

namespace reko::detail::tracker {

/// A hit against the track, on the upright plane through the hit that faces the track.
struct Miss {
  float path;  ///< to there
  float side, z;
  float var_side, covariance, var_z;  ///< of the hit alone
};

/// The covariance is that of: the distance to the left, z, the azimuth, `slope` and `q`. Paths are across the beam.
struct Filter {
  Vector at;
  float cos, sin;
  float slope;  ///< dz / d path
  float q;      ///< the charge over pT
  Symmetric<float, 5> c;
  Vector field;

  /// The curvature over q. A radial field bends a steep track too.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float bending_in(const Vector& b, float own_cos, float own_sin) const {
    return geo::bending<float>() * (slope * (b.x * own_cos + b.y * own_sin) - b.z);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float curvature() const { return q * bending_in(field, cos, sin); }

  struct Arc {
    float ahead, left, cos, sin, sinc;
  };
  /// For a turn of up to 2.5 radians.
  KOKKOS_FORCEINLINE_FUNCTION static Arc arc_of(float curvature, float path) {
    const float half = curvature * path / 2, h2 = half * half;
    const float sinc = polynomial(h2, 1, -1. / 6, 1. / 120, -1. / 5040), sine = half * sinc;
    const float cosine = polynomial(h2, 1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320);
    return {path * sinc * cosine, path * sinc * sine, 1 - 2 * sine * sine, 2 * sine * cosine, sinc};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Vector after(float ahead, float left, float rise) const {
    return {at.x + ahead * cos - left * sin, at.y + ahead * sin + left * cos, at.z + rise};
  }

  /// To a cylinder about the z axis, while the radius grows along the flight. NaN if it does not get there.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float path_to_radius(float radius, float bend) const {
    const float ahead = at.x * cos + at.y * sin, left = at.y * cos - at.x * sin;
    const float gap = radius * radius - at.x * at.x - at.y * at.y;
    const float tangents =
        gap * reciprocal(ahead + square_root(ahead * ahead + (1 + bend * left - gap * bend * bend / 4) * gap));
    const float tan2 = bend * bend * tangents * tangents / 4;
    return tangents * (15 + 4 * tan2) * reciprocal(15 + 9 * tan2);
  }

  /// Takes the field as linear between the two ends. `rough` is the arc for the field at the start.
  template <class Field>
  KOKKOS_FORCEINLINE_FUNCTION void move(const Field& map, float path, const Arc& rough) {
    const Vector there = geo::field_at(map, after(rough.ahead, rough.left, slope * path));
    const float end_cos = cos * rough.cos - sin * rough.sin, end_sin = sin * rough.cos + cos * rough.sin;
    const float first = bending_in(field, cos, sin), last = bending_in(there, end_cos, end_sin),
                by_q = (first + last) / 2;
    const float bend = q * by_q, lift = geo::bending<float>() * q * path;
    const float first_lift = lift * (field.y * cos - field.x * sin),
                last_lift = lift * (there.y * end_cos - there.x * end_sin);
    const Arc arc = arc_of(bend, path);
    const float early = q * (first - last) * path * path / 12, secant2 = 1 + slope * slope;
    at = after(arc.ahead - early * arc.sin / 2, arc.left + early,
               path * (slope + secant2 * (first_lift / 3 + last_lift / 6)));
    const float old_cos = cos;
    cos = cos * arc.cos - sin * arc.sin;
    sin = sin * arc.cos + old_cos * arc.sin;
    field = there;

    const float side_by_q = by_q * path * path * arc.sinc * arc.sinc / 2, lag = by_q * bend * path * path * path / 6;
    transform([&](float d, float z, float phi, float t, float k) {
      return Kokkos::Array<float, 3>{arc.cos * d + arc.ahead * phi + side_by_q * k,
                                     z + path * t - slope * (arc.sin * d + arc.left * phi + lag * k),
                                     arc.cos * phi - bend * arc.sin * d + by_q * arc.ahead * k};
    });
    const float dip = (first_lift + last_lift) / 2;
    q *= 1 + slope * dip;
    slope += secant2 * dip;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Miss miss_of(const SpaceHit& hit, float bend) const {
    const Vector d = hit.at - at;
    const float left = d.y * cos - d.x * sin, path = (d.x * cos + d.y * sin) * (1 + bend * left), turn = bend * path;
    Miss miss{path, left - turn * path / 2, d.z - slope * path, 0, 0, 0};
    for (const Vector& error : hit.errors) {
      const float ahead = error.x * cos + error.y * sin;
      const float side = error.y * cos - error.x * sin - turn * ahead, z = error.z - slope * ahead;
      miss.var_side += side * side;
      miss.covariance += side * z;
      miss.var_z += z * z;
    }
    return miss;
  }

  struct Match {
    float chi2, determinant;
  };
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Match match(const Miss& m) const {
    const float a = m.var_side + c(0, 0) + m.path * (2 * c(2, 0) + m.path * c(2, 2));
    const float d = m.var_z + c(1, 1) + m.path * (2 * c(3, 1) + m.path * c(3, 3));
    const float b = m.covariance + c(1, 0) + m.path * (c(3, 0) + c(2, 1) + m.path * c(3, 2));
    const float determinant = greater(a * d - b * b, 1e-4F * a * d);
    return {(m.side * (d * m.side - 2 * b * m.z) + a * m.z * m.z) * reciprocal(determinant), determinant};
  }

  /// Goes to the hit, and takes it in.
  KOKKOS_FORCEINLINE_FUNCTION void update(const Miss& m, float bend) {
    transform([&](float d, float z, float phi, float t, float /*k*/) {
      return Kokkos::Array<float, 3>{d + m.path * phi, z + m.path * t, phi};
    });
    at = after(m.path, bend * m.path * m.path / 2, slope * m.path);
    turn(bend * m.path);
    // The second coordinate is freed of the error that it shares with the first.
    const float shared = m.covariance * reciprocal(m.var_side);
    float change[5]{};
    measure({1, 0, 0, 0, 0}, m.side, m.var_side, change);
    measure({-shared, 1, 0, 0, 0}, m.z - shared * m.side, greater(m.var_z - shared * m.covariance, 1e-4F * m.var_z),
            change);
    apply(change);
  }

  /// From a line along z. Its error is that of the track alone.
  struct Approach {
    float path, d0, z0;
    float by[5];  ///< the derivatives of -d0
    float var_d0;
  };
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Approach approach(float beam_x, float beam_y) const {
    const float x = at.x - beam_x, y = at.y - beam_y, by_q = bending_in(field, cos, sin), bend = q * by_q;
    const float ahead = x * cos + y * sin, left = y * cos - x * sin, power = bend * (x * x + y * y) + 2 * left;
    const float scale = square_root(greater(1 + bend * power, 1e-6F)), chord = -ahead * reciprocal(scale);
    const float cosine = (1 + bend * left) * reciprocal(scale),
                path = chord * 3 * reciprocal(2 + greater(cosine, -0.9F));
    Approach own{
        path, power * reciprocal(1 + scale), at.z + slope * path, {cosine, 0, chord, 0, by_q * path * path / 2}, 0};
    for (int i = 0; i < 5; i += 2) {
      for (int j = 0; j < 5; j += 2) own.var_d0 += own.by[i] * own.by[j] * c(i, j);
    }
    return own;
  }
  KOKKOS_FORCEINLINE_FUNCTION void constrain(const Approach& beam, float variance) {
    float change[5]{};
    measure(beam.by, -beam.d0, variance, change);
    apply(change);
  }

  /// Adds scattering and ionisation. `way` is -1 against the flight.
  KOKKOS_FORCEINLINE_FUNCTION void cross(const Slab& slab, float mass, float way) {
    const float secant2 = 1 + slope * slope, per_secant2 = reciprocal(secant2), q2 = q * q + c(4, 4) / 4;
    const float normal2 =
        slab.is_disc ? slope * slope
                     : (at.x * cos + at.y * sin) * (at.x * cos + at.y * sin) * reciprocal(at.x * at.x + at.y * at.y);
    const float secant = square_root(secant2 * reciprocal(greater(normal2, 0.003F * secant2)));
    const float per_p2 = q2 * per_secant2, per_beta2 = 1 + mass * mass * per_p2;
    const float var_phi = slab.scattering * secant * per_beta2 * q2, q_by_slope = q * slope * per_secant2;
    const float loss = lesser(slab.loss * secant * per_beta2 * square_root(per_beta2 * per_p2), 0.3F);
    const float var_slope = var_phi * secant2;
    c(2, 2) += var_phi;
    c(3, 3) += var_slope;
    c(4, 3) += var_slope * q_by_slope;
    c(4, 4) += var_slope * q_by_slope * q_by_slope + q * q * (0.1F * loss * loss + 1e-5F);
    q *= 1 + way * loss;
  }

 private:
  /// For a linear function that gives the first three parameters, and keeps the others.
  template <class Rows>
  KOKKOS_FORCEINLINE_FUNCTION void transform(const Rows& rows) {
    Kokkos::Array<float, 3> half[5];
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 5; ++j) half[j] = rows(c(0, j), c(1, j), c(2, j), c(3, j), c(4, j));
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Kokkos::Array<float, 3> whole = rows(half[0][i], half[1][i], half[2][i], half[3][i], half[4][i]);
      REKO_DETAIL_UNROLL
      for (int j = 0; j < 5; ++j) {
        if (j <= i || j > 2) c(i, j) = j > 2 ? half[j][i] : whole[j % 3];
      }
    }
  }

  /// Of the sum of by[i] times each parameter's deviation. `change` has the deviations so far.
  KOKKOS_FORCEINLINE_FUNCTION void measure(const float (&by)[5], float value, float variance, float (&change)[5]) {
    float gain[5]{};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) {
      REKO_DETAIL_UNROLL
      for (int j = 0; j < 5; ++j) gain[i] += by[j] == 0 ? -0.0F : by[j] * c(i, j);
      variance += by[i] == 0 ? -0.0F : by[i] * gain[i];
      value -= by[i] == 0 ? 0.0F : by[i] * change[i];
    }
    const float weight = reciprocal(variance);
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) {
      change[i] += gain[i] * weight * value;
      // A trace of the old variance stays, which is more than the subtraction's rounding.
      c(i, i) *= 1.000002F;
      REKO_DETAIL_UNROLL
      for (int j = 0; j <= i; ++j) c(i, j) -= gain[i] * weight * gain[j];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void turn(float angle) {
    const float tangent = angle * (1 + angle * angle / 3), x = cos - tangent * sin, y = sin + tangent * cos;
    const float scale = reciprocal(square_root(x * x + y * y));
    cos = x * scale;
    sin = y * scale;
  }

  KOKKOS_FORCEINLINE_FUNCTION void apply(const float (&change)[5]) {
    at = after(0, change[0], change[1]);
    turn(change[2]);
    slope += change[3];
    q += change[4];
  }
};

}  // namespace reko::detail::tracker
