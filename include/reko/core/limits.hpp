// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

namespace reko {

/// The most that one call will be given: all that is needed to size its workspace.
struct Limits {
  std::size_t events = 0;  ///< or segments
  std::size_t rows = 0;    ///< the size of the input columns, over the whole batch
};

}  // namespace reko
