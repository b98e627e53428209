// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace reko {

/// A space point.
template <template <class> class Field>
struct HitFields {
  Field<float> x, y, z;  ///< mm, global frame
  Field<std::uint16_t> layer;
  Field<std::uint32_t> id;  ///< the channel for a cluster; track finding only passes it on
};

}  // namespace reko
