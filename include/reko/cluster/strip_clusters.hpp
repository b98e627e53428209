// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include <reko/core/ragged.hpp>

namespace reko {

template <template <class> class Field>
struct StripClusterFields {
  Field<Index> module;
  Field<std::uint16_t> first_strip, width;
  Field<std::uint32_t> charge;   ///< the sum of its amplitudes
  Field<float> barycentre;       ///< strip s spans s to s + 1
  Field<Index> first_amplitude;  ///< it has `width` of them, and the next cluster's follow
};

template <class Memory>
struct StripClusters {
  /// A segment for each event and module, at event * modules + module, in which first strips rise.
  Ragged<StripClusterFields, Memory> clusters;
  /// After gain. 254 stands for 254 to 1022, and 255 for more.
  Span<std::uint8_t, Memory> amplitudes;
};

}  // namespace reko
