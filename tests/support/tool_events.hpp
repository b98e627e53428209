// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace reko::test {

/// Counts, while it lives, what Kokkos Tools see.
class ToolEvents {
 public:
  static inline std::atomic<int> allocations, fences, copies, kernels, unlabelled_kernels;

  ToolEvents() {
    namespace tools = Kokkos::Tools::Experimental;
    allocations = fences = copies = kernels = unlabelled_kernels = 0;
    // By default Kokkos fences around each kernel as soon as a tool listens.
    tools::set_request_tool_settings_callback(
        [](std::uint32_t, tools::ToolSettings* settings) { settings->requires_global_fencing = false; });
    Kokkos::Tools::initialize("");
    tools::set_allocate_data_callback([](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) {
      allocations += bytes > 0 ? 1 : 0;  // Kokkos reports one of no bytes for each team launch on CUDA
    });
    tools::set_begin_fence_callback([](const char* name, std::uint32_t, std::uint64_t*) {
      const std::string_view own(name);
      // The Threads back end ends each kernel with the second.
      if (!own.starts_with("Kokkos::Tools::invoke_kokkosp_callback") && !own.starts_with("Kokkos::ThreadsInternal")) {
        ++fences;
      }
    });
    tools::set_begin_deep_copy_callback([](Kokkos_Profiling_SpaceHandle, const char*, const void*,
                                           Kokkos_Profiling_SpaceHandle, const char*, const void*,
                                           std::uint64_t) { ++copies; });
    tools::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t*) {
      ++(std::string_view(label).starts_with("reko::") ? kernels : unlabelled_kernels);
    });
  }
  ToolEvents(const ToolEvents&) = delete;
  ToolEvents& operator=(const ToolEvents&) = delete;
  ~ToolEvents() { Kokkos::Tools::Experimental::set_callbacks({}); }
};

}  // namespace reko::test
