// SPDX-License-Identifier: Apache-2.0
// What the clustering of strips gives. Needs no Kokkos.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

template <template <class> class Field>
struct StripClusterFields {
  Field<Index> module;
  Field<std::uint16_t> first_strip, width;
  Field<std::uint32_t> charge;   ///< the sum of its amplitudes
  Field<float> barycentre;       ///< strip s spans s to s + 1
  Field<Index> first_amplitude;  ///< it has `width` of them, and the next cluster's follow

  static constexpr ColumnInfo columns[] = {{"module"}, {"first_strip"}, {"width"},
                                           {"charge"}, {"barycentre"},  {"first_amplitude"}};
};

/// What clustering left out, other than the noise that the three thresholds reject.
template <template <class> class Field>
struct StripCountFields {
  Field<Index> digis;           ///< all that it was given
  Field<Index> masked_digis;    ///< above 0, on bad strips
  Field<Index> wide_clusters;   ///< over the thresholds, but wider than max_size
  Field<Index> faint_clusters;  ///< not too wide, but cut by min_charge

  static constexpr ColumnInfo columns[] = {{"digis"}, {"masked_digis"}, {"wide_clusters"}, {"faint_clusters"}};
  bool operator==(const StripCountFields&) const = default;
};

template <template <class> class Field>
struct StripPointFields {
  Field<float> x, y, z;                                      ///< mm, global frame
  Field<float> var_x, var_y, var_z, cov_xy, cov_xz, cov_yz;  ///< mm^2

  static constexpr ColumnInfo columns[] = {{"x", units::mm},       {"y", units::mm},       {"z", units::mm},
                                           {"var_x", units::mm2},  {"var_y", units::mm2},  {"var_z", units::mm2},
                                           {"cov_xy", units::mm2}, {"cov_xz", units::mm2}, {"cov_yz", units::mm2}};
};

}  // namespace reko
