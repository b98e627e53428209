// SPDX-License-Identifier: Apache-2.0
// A track in a field along z, in a frame that is turned about z. Needs no Kokkos.
#pragma once

namespace reko {

/// The five parameters at a plane of fixed x. Covariances are in the order y, z, sin_phi, tan_dip, q_over_pt.
template <class Real>
struct Helix {
  using value_type = Real;
  Real x, y, z;
  Real sin_phi;    ///< phi is the direction's azimuth in the frame; cos phi > 0
  Real tan_dip;    ///< pz / pT
  Real q_over_pt;  ///< e / GeV
};

}  // namespace reko
