// SPDX-License-Identifier: Apache-2.0
// A kernel's use of the workspace is a struct built from (Carver&, sizes...), so sizing and use cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/require.hpp>
#include <reko/core/workspace.hpp>

namespace reko::detail {

using ScratchCarver = Carver<AnyMemory>;

/// Scratch for a team function, with what a launcher would keep in shared memory.
template <class Scratch, class Shared>
struct WithShared {
  Scratch scratch;
  Shared* shared;

  template <class... Sizes>
  KOKKOS_FUNCTION explicit WithShared(ScratchCarver& carver, Sizes... sizes)
      : scratch(carver, sizes...), shared(carver.span<Shared>(1).data()) {}
};

template <class Scratch, class... Sizes>
KOKKOS_FUNCTION std::size_t scratch_bytes(Sizes... sizes) {
  ScratchCarver carver;
  [[maybe_unused]] const Scratch scratch(carver, sizes...);
  return carver.bytes();
}

/// Throws if the workspace is short or misaligned.
template <class Scratch, class... Sizes>
Scratch carve(const Require& require, const Workspace<AnyMemory>& workspace, Sizes... sizes) {
  ScratchCarver carver(workspace);
  require.at_least("the workspace, in bytes,", workspace.bytes(), scratch_bytes<Scratch>(sizes...));
  const Scratch scratch(carver, sizes...);
  const auto address = reinterpret_cast<std::uintptr_t>(workspace.data());
  require.that(carver.bytes() == 0 || (address != 0 && address % Workspace<AnyMemory>::alignment == 0),
               "the workspace must be aligned to 16 bytes, and not null");
  return scratch;
}

}  // namespace reko::detail
