// SPDX-License-Identifier: Apache-2.0
// A stream for one thread of a test.
#pragma once

#include <future>
#include <string_view>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

inline Exec own_instance() {
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP)
  return Exec(1);  // partition_space may return the default instance
#else
  return Kokkos::Experimental::partition_space(Exec{}, std::vector{1, 1}).front();
#endif
}

/// A thread of its own for a job, except on the Threads back end, which only the main thread may use.
inline std::launch own_thread() {
  return std::string_view(Exec::name()) == "Threads" ? std::launch::deferred : std::launch::async;
}

}  // namespace reko::test
