// SPDX-License-Identifier: Apache-2.0
// The capacity of an output whose size the host cannot know. Needs no Kokkos.
#pragma once

#include <cstddef>

#include <reko/core/faults.hpp>

namespace reko {

/// A first guess, of per_input rows for each unit of input and a margin. After an overflow of this quantity a Session
/// enlarges the output, and takes later batches to be as dense.
struct Estimate {
  const char* name;  ///< a literal; the Session learns one density for each name and quantity
  Quantity quantity;
  double per_input = 0;
  std::size_t margin = 0;  ///< for small batches, which vary more
  /// If not 0, the capacity is that of each event: `margin` at first, and up to this.
  std::size_t max_for_each_event = 0;
};

}  // namespace reko
