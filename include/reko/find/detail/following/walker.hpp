// SPDX-License-Identifier: Apache-2.0
// A simplified filter on its way through the sectors.
#pragma once

#include <cmath>
#include <numbers>

#include <reko/core/detail/require.hpp>
#include <reko/find/detail/automaton/row_grid.hpp>
#include <reko/find/follow_config.hpp>
#include <reko/find/layer_geometry.hpp>
#include <reko/kalman/hit_errors.hpp>
#include <reko/kalman/simplified_filter.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const TrackModel& model) {
  const detail::Require require("TrackModel");
  const auto is_within = [](float value, float most) { return value >= 0 && value <= most; };
  require.that(is_within(std::abs(model.bz), 100), "bz must be from -100 to 100");
  require.that(model.max_q_over_pt > 0 && model.max_q_over_pt <= 1000, "max_q_over_pt must be above 0 and up to 1000");
  require.that(is_within(model.extra_error, 1000), "extra_error must be from 0 to 1000");
  require.that(is_within(model.scattering, 1) && is_within(model.curvature_drift, 1) && is_within(model.distortion, 1),
               "scattering, curvature_drift and distortion must be from 0 to 1");
}

namespace detail {

struct Sectors {
  Index around, layers;
  float first_alpha, angle, cos_angle, sin_angle;

  template <class Memory>
  Sectors(const Require& require, const LayerGeometry<Memory>& geometry)
      : around(geometry.sectors),
        layers(static_cast<Index>(geometry.layers.size())),
        first_alpha(geometry.first_alpha),
        angle(2 * std::numbers::pi_v<float> / static_cast<float>(around)),
        cos_angle(std::cos(angle)),
        sin_angle(std::sin(angle)) {
    require.at_least("the number of sectors on a side", around, 6);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float alpha(Index sector) const {
    return first_alpha + angle * static_cast<float>(sector % around);
  }
  /// The row of the same layer in the next sector, towards rising azimuth if `turn` is 1, and falling if it is -1.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index beside(Index row, Index sector, int turn) const {
    const bool wraps = sector % around == (turn > 0 ? around - 1 : 0);
    return row + turn * layers * (wraps ? 1 - around : 1);
  }
};

/// What kernels that follow tracks share.
template <class Errors>
struct Walker {
  using Filter = SimplifiedFilter<float>;
  Grids grids;
  Sectors sectors;
  TrackModel model;
  Errors errors;

  /// At `from`, heading for `to` in the same frame, with errors that any track fits in.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter start(const GridHit& from, const GridHit& to) const {
    const float dx = to.x - from.x, dy = to.y - from.y;
    const float per_path = reciprocal(square_root(dx * dx + dy * dy + 1e-6F));
    Filter filter{};
    filter.helix = {from.x, from.y, from.z, limited(dy * per_path, 0.95F), (to.z - from.z) * per_path, 0};
    filter.bend(0, 0) = filter.dip(0, 0) = 100;
    filter.bend(1, 1) = 0.1F;
    filter.bend(2, 2) = model.max_q_over_pt * model.max_q_over_pt / 64;
    filter.dip(1, 1) = 1;
    return filter;
  }

  /// Before the same hits are taken again, the other way.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void loosen(SimplifiedFilter<Real>& filter, float factor) {
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i) {
      REKO_DETAIL_UNROLL
      for (int j = 0; j <= i; ++j) {
        filter.bend(i, j) *= factor;
        if (i < 2) filter.dip(i, j) *= factor;
      }
    }
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> move(SimplifiedFilter<Real>& filter, Real x) const {
    const Real dx = magnitude(x - filter.helix.x);
    const MaskOf<Real> arrived = filter.move_to(x, as<Real>(model.bz));
    if (scalar_fails(arrived)) return arrived;
    add_noise(filter, dx);
    return arrived && magnitude(filter.helix.q_over_pt) <= model.max_q_over_pt;
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void add_noise(SimplifiedFilter<Real>& filter, Real path) const {
    const Real q2 = filter.helix.q_over_pt * filter.helix.q_over_pt;
    const Real angle = path * (model.scattering * model.scattering * q2 + model.distortion * model.distortion);
    filter.bend(1, 1) += angle;
    filter.dip(1, 1) += angle * (1 + filter.helix.tan_dip * filter.helix.tan_dip);
    filter.bend(2, 2) += path * model.curvature_drift * model.curvature_drift * q2 * q2;
  }

  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION HitVariances<Real> variances(const SimplifiedFilter<Real>& filter,
                                                                         Ints<lanes_of<Real>> layer) const {
    const HitVariances<Real> own =
        variances_of(errors, layer, filter.helix.z, filter.helix.sin_phi, filter.helix.tan_dip);
    return {own.y + model.extra_error * model.extra_error, own.z + model.extra_error * model.extra_error};
  }
};

}  // namespace detail
}  // namespace reko
