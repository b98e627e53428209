// SPDX-License-Identifier: Apache-2.0
// The GPU of this process, for code that does not include Kokkos. Defined with Runtime, in stream.cpp.
#pragma once

#include <optional>

namespace common {

/// A later Runtime takes its GPU by choose_device().
void set_rank_in_node(std::optional<int> rank);

/// Counted among the visible ones; empty on the CPU. Needs a Runtime.
std::optional<int> device_in_use();

}  // namespace common
