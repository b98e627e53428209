// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

/// A space point.
template <template <class> class Field>
struct HitFields {
  Field<float> x, y, z;  ///< mm, global frame
  Field<std::uint16_t> layer;
  Field<std::uint32_t> id;  ///< the channel for a cluster; track finding only passes it on

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm}, {"z", units::mm}, {"layer"}, {"id"}};
};

}  // namespace reko
