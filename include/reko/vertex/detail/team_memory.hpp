// SPDX-License-Identifier: Apache-2.0
// For a team function whose whole workspace is what its launcher keeps in shared memory.
#pragma once

#include <cstddef>

#include <reko/core/detail/scratch.hpp>

namespace reko::detail {

template <class Shared>
KOKKOS_FUNCTION std::size_t bytes_for_one() {
  ScratchCarver carver;
  carver.span<Shared>(1);
  return carver.bytes();
}

/// Null if the workspace is short.
template <class Shared>
KOKKOS_FUNCTION Shared* carve_one(const Workspace<AnyMemory>& workspace) {
  return ScratchCarver(workspace).span<Shared>(1).data();
}

}  // namespace reko::detail
