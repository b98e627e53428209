// SPDX-License-Identifier: Apache-2.0
// A fitted primary vertex. Needs no Kokkos.
#pragma once

#include <reko/core/fields.hpp>

namespace reko {

/// In mm, in the frame of the tracks.
template <template <class> class Field>
struct PrimaryVertexFields {
  Field<float> x, y, z;
  Field<float> var_x, var_y, var_z, cov_xy, cov_xz, cov_yz;
  Field<float> tracks;  ///< the sum of the tracks' weights

  static constexpr ColumnInfo columns[] = {{"x", units::mm},       {"y", units::mm},
                                           {"z", units::mm},       {"var_x", units::mm2},
                                           {"var_y", units::mm2},  {"var_z", units::mm2},
                                           {"cov_xy", units::mm2}, {"cov_xz", units::mm2},
                                           {"cov_yz", units::mm2}, {"tracks"}};
};

}  // namespace reko
