// SPDX-License-Identifier: Apache-2.0
// Kokkos does not ask whether a GPU has accepted a kernel. A refused one would leave old bytes in place of its results.
#pragma once

#include <atomic>
#include <stdexcept>
#include <string>

#include <Kokkos_Core.hpp>

#include <reko/core/detail/traits.hpp>
#include <reko/core/out_of_memory.hpp>

// The calls that CUDA and HIP share, under one name. It is not defined on a CPU.
#if defined(KOKKOS_ENABLE_CUDA)
#define REKO_DETAIL_GPU(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define REKO_DETAIL_GPU(name) hip##name
#endif

namespace reko::detail {

/// Runs `call`, and throws if that leaves a new error with the GPU's runtime. One that was there before is the
/// framework's, and stays; but a lack of memory is cleared, because it would hide this call's.
template <class Exec, class Call>
void throw_if_refused([[maybe_unused]] const char* label, const Call& call) {
#if defined(REKO_DETAIL_GPU)
  if constexpr (!is_host<Exec>) {
    auto earlier = REKO_DETAIL_GPU(PeekAtLastError)();
    if (earlier == REKO_DETAIL_GPU(ErrorMemoryAllocation)) {
      static_cast<void>(REKO_DETAIL_GPU(GetLastError)());
      earlier = REKO_DETAIL_GPU(Success);
    }
    const auto throw_new_error = [&] {
      const auto error = REKO_DETAIL_GPU(PeekAtLastError)();
      if (error == REKO_DETAIL_GPU(Success) || error == earlier) return;
      const std::string cause = REKO_DETAIL_GPU(GetErrorString)(REKO_DETAIL_GPU(GetLastError)());
      const std::string message = std::string("the GPU cannot start ") + label + ": " + cause;
      if (error == REKO_DETAIL_GPU(ErrorMemoryAllocation)) throw OutOfMemory(message);
      throw std::runtime_error(message);
    };
    try {
      call();
    } catch (const std::runtime_error&) {  // Kokkos' own, if the kernel's code cannot be loaded
      throw_new_error();
      throw;
    }
    throw_new_error();
  } else
#endif
  {
    call();
  }
}

/// The same, until this call has once passed on the device, which then keeps the kernel's code and room for its stack.
/// Asking every time would add 3 % to a launch.
template <class Exec, class Call>
void throw_if_first_is_refused([[maybe_unused]] const Exec& exec, [[maybe_unused]] const char* label,
                               const Call& call) {
#if defined(REKO_DETAIL_GPU)
  if constexpr (!is_host<Exec>) {
    static std::atomic<int> passed_on = -1;
#if defined(KOKKOS_ENABLE_CUDA)
    const int device = exec.cuda_device();
#else
    const int device = exec.hip_device();
#endif
    if (passed_on == device) return call();
    throw_if_refused<Exec>(label, call);
    passed_on = device;
  } else
#endif
  {
    call();
  }
}

}  // namespace reko::detail
