// SPDX-License-Identifier: Apache-2.0
// The bank format of the clusters that LHCb's VELO makes in its FPGAs, versions 2 to 4.
#pragma once

#include <cstdint>

#include <reko/raw/super_pixel_banks.hpp>

namespace reko {

/// A cluster's ID has eight bits for its sensor.
inline constexpr int max_retina_sensors = 256;

/// They are framed as super-pixel banks are, with a word for each cluster. A word of 0 is padding.
template <class Memory>
using RetinaBanks = SuperPixelBanks<Memory>;

struct RetinaCluster {
  Index sensor;                       ///< counted from the bank's first
  Index column, row;                  ///< rounded down
  Index column_eighths, row_eighths;  ///< of a pixel, beyond that
};

/// The bits that describe the cluster's shape are passed over.
KOKKOS_FORCEINLINE_FUNCTION RetinaCluster unpack_retina_cluster(std::uint32_t word, Index version) {
  if (version == 2) return {0, word >> 14U & 0x3FFU, word >> 3U & 0xFFU, word >> 11U & 7U, word & 7U};
  return {version == 4 ? word >> 22U & 1U : 0, word >> 12U & 0x3FFU, word >> 2U & 0xFFU, word >> 9U & 6U,
          word << 1U & 6U};
}

/// LHCb's ID of a cluster in a bank whose first sensor is this. From version 3 on, bits 27 and 26 say whether the
/// column and the row have a fraction.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t retina_cluster_id(const RetinaCluster& cluster, Index first_sensor,
                                                            Index version) {
  const Index fractions = (cluster.column_eighths != 0 ? 2U : 0U) | (cluster.row_eighths != 0 ? 1U : 0U);
  return 2U << 28U | (version == 2 ? 0 : fractions) << 26U | (first_sensor + cluster.sensor) << 18U |
         cluster.column << 8U | cluster.row;
}

}  // namespace reko
