// SPDX-License-Identifier: Apache-2.0
// Models of a hit's errors: trivially copyable functors that a kernel can call as errors(layer, z, sin_phi, tan_dip),
// for the hit's layer and z and the track's direction. Your own needs to take only an int and the fit's scalar type.
#pragma once

#include <type_traits>

#include <reko/core/detail/pack_math.hpp>

namespace reko {

/// mm^2
template <class Real>
struct HitVariances {
  Real y, z;
};

struct ConstantErrors {
  float var_y = 0, var_z = 0;  ///< mm^2

  template <class Layer, class Real>
  KOKKOS_FORCEINLINE_FUNCTION HitVariances<Real> operator()(Layer /*layer*/, Real /*z*/, Real /*sin_phi*/,
                                                            Real /*tan_dip*/) const {
    return {detail::as<Real>(var_y), detail::as<Real>(var_z)};
  }
};

/// For a drift chamber that is read out at z = +-drift_length. A variance is the magnitude of a quadratic in the drift
/// L = max(0, drift_length - |z|) and in a, which is tan^2 phi for y, and tan^2 dip / cos^2 phi for z.
struct DriftErrors {
  static constexpr int max_zones = 4;

  struct Zone {
    int first_layer =
        256;               ///< rising from zone to zone; the default leaves a zone unused. The first zone's is not read
    float y[6]{}, z[6]{};  ///< the factors of 1, L, a, LL, aa and La, for mm^2 from mm
  };

  Zone zones[max_zones]{};
  float drift_length = 0;        ///< mm
  float least_variance = 1e-6F;  ///< mm^2
  float max_sin_phi = 0.95F;     ///< a steeper track has the errors of this one

  template <class Layer, class Real>
  KOKKOS_FORCEINLINE_FUNCTION HitVariances<Real> operator()(Layer layer, Real z, Real sin_phi, Real tan_dip) const {
    const Real drift = detail::greater(drift_length - detail::magnitude(z), Real{});
    const Real sin2 = detail::lesser(sin_phi * sin_phi, detail::as<Real>(max_sin_phi * max_sin_phi));
    const Real per_cos2 = detail::reciprocal(1 - sin2);
    const Real a_y = sin2 * per_cos2;
    const Real a_z = tan_dip * tan_dip * per_cos2;
    Real var_y = quadratic(zones[0].y, drift, a_y);
    Real var_z = quadratic(zones[0].z, drift, a_z);
    REKO_DETAIL_UNROLL
    for (int i = 1; i < max_zones; ++i) {  // indexing the zones by layer would copy them to a GPU's local memory
      const auto reached = layer >= zones[i].first_layer;
      var_y = reached ? quadratic(zones[i].y, drift, a_y) : var_y;
      var_z = reached ? quadratic(zones[i].z, drift, a_z) : var_z;
    }
    const Real least = detail::as<Real>(least_variance);
    return {detail::greater(detail::magnitude(var_y), least), detail::greater(detail::magnitude(var_z), least)};
  }

 private:
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Real quadratic(const float (&factors)[6], Real drift, Real a) {
    const auto f = [&](int i) { return detail::widened_here<Real>(factors[i]); };
    return f(0) + drift * (f(1) + drift * f(3) + a * f(5)) + a * (f(2) + a * f(4));
  }
};

namespace detail {

/// Calls a user's model lane by lane.
template <class Errors, class Real>
KOKKOS_FORCEINLINE_FUNCTION HitVariances<Real> variances_of(const Errors& errors, Ints<lanes_of<Real>> layer, Real z,
                                                            Real sin_phi, Real tan_dip) {
  if constexpr (std::is_same_v<Errors, ConstantErrors> || std::is_same_v<Errors, DriftErrors>) {
    return errors(layer, z, sin_phi, tan_dip);
  } else {
    HitVariances<Real> variances{};
    for (int i = 0; i < lanes_of<Real>; ++i) {
      const auto own = errors(int{lane(layer, i)}, lane(z, i), lane(sin_phi, i), lane(tan_dip, i));
      set_lane(variances.y, i, own.y);
      set_lane(variances.z, i, own.z);
    }
    return variances;
  }
}

}  // namespace detail
}  // namespace reko
