// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace reko {

/// A hit of a collection that has a segment for each track.
template <template <class> class Field>
struct TrackHitFields {
  Field<float> x, y, z;  ///< mm
  Field<std::uint32_t> id;
};

}  // namespace reko
