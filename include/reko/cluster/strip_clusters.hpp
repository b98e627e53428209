// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include <reko/cluster/strip_fields.hpp>
#include <reko/core/ragged.hpp>

namespace reko {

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
