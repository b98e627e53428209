// SPDX-License-Identifier: Apache-2.0
// The settings and limits of strip clustering. Needs no Kokkos.
#pragma once

#include <cstdint>

namespace reko {

inline constexpr int max_module_strips = 2048;

/// A strip's condition is its noise code, plus bad_strip if it is bad.
inline constexpr std::uint16_t max_noise_code = 4095;
inline constexpr std::uint16_t bad_strip = 0x8000;

/// The defaults are those of CMS's offline reconstruction.
struct StripClusterConfig {
  float channel = 2;         ///< a strip is used from this many times its noise
  float seed = 3;            ///< a cluster needs a strip with this many times its noise
  float cluster = 5;         ///< and a sum of this many times the noise of its strips, added in quadrature
  int max_holes = 0;         ///< the widest gap in a cluster
  int max_bad = 1;           ///< the widest gap of bad strips only
  int max_adjacent_bad = 0;  ///< bad strips appended on each side
  int max_size = 768;        ///< wider clusters are dropped
  float min_charge = 0;      ///< charge over thickness must exceed this; 0 for no cut
};

}  // namespace reko
