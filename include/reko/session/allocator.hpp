// SPDX-License-Identifier: Apache-2.0
// Where a Session's memory comes from.
#pragma once

#include <memory_resource>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <reko/core/span.hpp>

namespace reko {

/// Host memory that Exec can copy from and to without waiting: pinned memory on a GPU.
template <class Exec>
using HostMemoryOf = std::conditional_t<Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible, MemoryOf<Exec>,
                                        Kokkos::SharedHostPinnedSpace>;

/// A framework's memory resources, which must outlive their users. Where one is null, Kokkos allocates.
struct Allocator {
  std::pmr::memory_resource* device = nullptr;
  std::pmr::memory_resource* host = nullptr;  ///< should give pinned memory, or else copies wait
};

}  // namespace reko
