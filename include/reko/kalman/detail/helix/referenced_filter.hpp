// SPDX-License-Identifier: Apache-2.0
// The full filter, linearised about a reference track.
#pragma once

#include <reko/kalman/detail/helix/helix_lanes.hpp>
#include <reko/kalman/detail/helix/transport.hpp>
#include <reko/kalman/full_filter.hpp>

namespace reko::detail {

inline constexpr float max_var_q_over_pt = 1e4F;  // what it stays at without a field

/// The first hits of a pass throw the state about, so steps are taken with the direction and momentum of a reference.
/// That follows the state in each parameter that is known well enough, or it would miss a track that scatters much.
template <class Real>
struct ReferencedFilter {
  Frame<Real> frame;
  Helix<Real> helix;
  Symmetric<Real, 5> covariance;
  Real sin_phi, tan_dip, q_over_pt;  ///< of the reference, which passes through the state's point
  Real hit_z;                        ///< of the last hit
  Real chi2;
  Ints<lanes_of<Real>> hits;

  /// Forgets the hits, and takes the state as the reference. The start is as loose as float can take, whatever the
  /// detector, and counts the hits of the last pass again with about a thousandth of their weight.
  KOKKOS_FORCEINLINE_FUNCTION void restart() {
    const Real looseness = as<Real>(1000);
    const Symmetric<Real, 5>& c = covariance;
    covariance =
        Symmetric<Real, 5>::diagonal({c(0, 0) * looseness, c(1, 1) * looseness, c(2, 2) * looseness,
                                      c(3, 3) * looseness, lesser(c(4, 4) * looseness, as<Real>(max_var_q_over_pt))});
    sin_phi = magnitude(helix.sin_phi) < steepest_update ? helix.sin_phi : sin_phi;
    tan_dip = helix.tan_dip;
    q_over_pt = helix.q_over_pt;
    chi2 = Real{};
    hits = Ints<lanes_of<Real>>{};
  }

  /// Goes to a hit's plane. Where that fails, the filter is unspecified. The material sees `fixed_q` if that is not 0.
  template <class Field, class Material>
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> move_to(const HitLanes<Real>& hit, const Field& field,
                                                   const Material& material, Real fixed_q, MaskOf<Real> wanted) {
    const HelixStep<Real> step =
        transport(Helix<Real>{helix.x, helix.y, helix.z, sin_phi, tan_dip, q_over_pt}, covariance,
                  aim_at(hit, frame, covariance(0, 0), wanted), field, material, fixed_q == 0 ? q_over_pt : fixed_q);
    const HelixJacobian<Real>& f = step.jacobian;
    const Real more_sin = helix.sin_phi - sin_phi;
    const Real more_tan = helix.tan_dip - tan_dip;
    const Real more_q = helix.q_over_pt - q_over_pt;
    sin_phi = step.helix.sin_phi;
    tan_dip = step.helix.tan_dip;
    q_over_pt = step.helix.q_over_pt;
    helix = {hit.x,
             step.helix.y + f.y_sin * more_sin + f.y_q * more_q,
             step.helix.z + f.z_sin * more_sin + f.z_tan * more_tan + f.z_q * more_q,
             sin_phi + f.sin_sin * more_sin + f.sin_q * more_q,
             tan_dip + more_tan,
             q_over_pt + more_q};
    return step.ok;
  }

  /// Fails if the track is then known to graze the plane.
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> update(const HitLanes<Real>& hit, const HitVariances<Real>& variances) {
    constexpr float known_angle2 = 0.05F * 0.05F;
    constexpr float known_share2 = 0.1F * 0.1F;
    chi2 += take_in<0>(helix, covariance, hit.y - helix.y, variances.y);
    chi2 += take_in<1>(helix, covariance, hit.z - helix.z, variances.z);
    hit_z = hit.z;
    hits += 1;
    const auto phi_is_known = covariance(2, 2) < known_angle2 * (1 - sin_phi * sin_phi);
    sin_phi = phi_is_known ? helix.sin_phi : sin_phi;
    tan_dip = covariance(3, 3) < known_angle2 * (1 + tan_dip * tan_dip) ? helix.tan_dip : tan_dip;
    q_over_pt = covariance(4, 4) < known_share2 * helix.q_over_pt * helix.q_over_pt ? helix.q_over_pt : q_over_pt;
    return magnitude(sin_phi) < steepest_update;
  }
};

template <class Mask, class Real>
KOKKOS_FORCEINLINE_FUNCTION ReferencedFilter<Real> choose(const Mask& first, const ReferencedFilter<Real>& a,
                                                          const ReferencedFilter<Real>& b) {
  return {{first ? a.frame.alpha : b.frame.alpha,
           {first ? a.frame.global.cos : b.frame.global.cos, first ? a.frame.global.sin : b.frame.global.sin}},
          choose(first, a.helix, b.helix),
          choose(first, a.covariance, b.covariance),
          first ? a.sin_phi : b.sin_phi,
          first ? a.tan_dip : b.tan_dip,
          first ? a.q_over_pt : b.q_over_pt,
          first ? a.hit_z : b.hit_z,
          first ? a.chi2 : b.chi2,
          first ? a.hits : b.hits};
}

}  // namespace reko::detail
