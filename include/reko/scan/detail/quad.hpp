// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <reko/core/span.hpp>

namespace reko::detail {

/// Four words that a GPU loads or stores in one instruction.
struct alignas(16) Quad {
  Index value[4];
};

}  // namespace reko::detail
