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

/// What clustering left out, other than the noise that the three thresholds reject.
template <template <class> class Field>
struct StripCountFields {
  Field<Index> digis;           ///< all that it was given
  Field<Index> masked_digis;    ///< above 0, on bad strips
  Field<Index> wide_clusters;   ///< over the thresholds, but wider than max_size
  Field<Index> faint_clusters;  ///< not too wide, but cut by min_charge
};

template <class Memory>
struct StripClusters {
  /// A segment for each event and module, at event * modules + module, in which first strips rise.
  Ragged<StripClusterFields, Memory> clusters;
  /// After gain. 254 stands for 254 to 1022, and 255 for more.
  Span<std::uint8_t, Memory> amplitudes;
  /// None, or a row for each event. Zeros for an event that is skipped or gets bad_input.
  Columns<StripCountFields, Memory> counts{};
  /// None, or a part of the detector for each module. Then `counts` has a row for each event and part, at
  /// event * parts + part, and modules of any higher part are not counted. Each change of part ends a tile, so
  /// neighbouring modules should share theirs.
  Span<const Index, Memory> part_of_module{};
};

}  // namespace reko
