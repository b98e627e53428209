// SPDX-License-Identifier: Apache-2.0
// The launch of layers that do little arithmetic for each value.
#pragma once

#include <cstddef>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/pack.hpp>

namespace reko::detail {

/// A task is Run consecutive values of one row.
template <class Kernel, int W, unsigned Run>
struct RowPacks {
  static constexpr const char* label = Kernel::label;
  Kernel kernel;
  unsigned width, runs;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::size_t task) const {
    const auto row = static_cast<int>(static_cast<unsigned>(task) / runs);
    const unsigned first = static_cast<unsigned>(task) % runs * Run;
    for (unsigned at = first; at < first + Run && at < width; at += W) {
      kernel.template run<W>(row, static_cast<int>(at), static_cast<int>(width - at));
    }
  }
};

/// Enqueues kernel.run<W>(row, first, values left in the row) for each pack of each row. W is 1 on a GPU.
template <class Exec, class Kernel>
void launch_row_packs(const Exec& exec, std::size_t rows, std::size_t width, const Kernel& kernel) {
  constexpr unsigned run = is_host<Exec> ? 4096 : 1;
  const std::size_t runs = (width + run - 1) / run;
  using Closure = RowPacks<Kernel, is_host<Exec> ? host_lanes : 1, run>;
  launch_range(exec, rows * runs, Closure{kernel, static_cast<unsigned>(width), static_cast<unsigned>(runs)});
}

}  // namespace reko::detail
