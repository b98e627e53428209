// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

/// A hit of a collection that has a segment for each track.
template <template <class> class Field>
struct TrackHitFields {
  Field<float> x, y, z;  ///< mm
  Field<std::uint32_t> id;

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm}, {"z", units::mm}, {"id"}};
};

}  // namespace reko
