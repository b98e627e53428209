// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

/// The signal on one strip. A batch has a segment for each event and module, at event * modules + module, in which
/// strips rise.
template <template <class> class Field>
struct StripDigiFields {
  Field<std::uint16_t> strip;
  Field<std::uint16_t> adc;

  static constexpr ColumnInfo columns[] = {{"strip"}, {"adc"}};
};

}  // namespace reko
