// SPDX-License-Identifier: Apache-2.0
// A track as analyses take it. Needs no Kokkos.
#pragma once

#include <reko/core/fields.hpp>

namespace reko {

/// Global, where the track comes nearest to the z axis. Without a field the charge is 0, and pT is given as 1.
template <template <class> class Field>
struct MomentumFields {
  Field<int> charge;
  Field<float> px, py, pz;
  Field<float> vx, vy, vz;

  static constexpr ColumnInfo columns[] = {{"charge"},         {"px", units::gev}, {"py", units::gev},
                                           {"pz", units::gev}, {"vx", units::mm},  {"vy", units::mm},
                                           {"vz", units::mm}};
};

/// `approach` is what nearest_to_beam() gave. The momentum has the unit of `pt`.
template <class Approach>
REKO_DETAIL_INLINE constexpr Row<MomentumFields> momentum_at(const Approach& approach, int charge, float pt) {
  return {charge,    pt * approach.cos_phi, pt * approach.sin_phi, pt * approach.tan_dip, approach.x, approach.y,
          approach.z};
}

}  // namespace reko
