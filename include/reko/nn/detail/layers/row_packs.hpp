// SPDX-License-Identifier: Apache-2.0
// The launch of layers that do little arithmetic for each value. For a pack of a row, such a kernel has
//   read<W>(row, first, values left in the row)     which gives the pack, and
//   write<W>(row, first, values left, the pack).
#pragma once

#include <cstddef>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/pack.hpp>

namespace reko::detail {

/// For a CPU: a task is some consecutive values of one row.
template <class Kernel>
struct RowRuns {
  static constexpr const char* label = Kernel::label;
  static constexpr unsigned run = 4096;
  Kernel kernel;
  unsigned width, runs;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::size_t task) const {
    const auto row = static_cast<int>(static_cast<unsigned>(task) / runs);
    const unsigned first = static_cast<unsigned>(task) % runs * run;
    for (unsigned at = first; at < first + run && at < width; at += host_lanes) {
      const auto place = static_cast<int>(at), left = static_cast<int>(width - at);
      kernel.template write<host_lanes>(row, place, left, kernel.template read<host_lanes>(row, place, left));
    }
  }
};

/// For a GPU: a task reads Together values before it writes any. With one, the card would wait for its memory.
template <class Kernel, unsigned Together>
struct SpreadValues {
  static constexpr const char* label = Kernel::label;
  Kernel kernel;
  unsigned width, count, tasks;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::size_t task) const {
    int rows[Together], places[Together];
    float values[Together];
    REKO_DETAIL_UNROLL
    for (unsigned k = 0; k < Together; ++k) {
      const unsigned next = static_cast<unsigned>(task) + k * tasks;
      const unsigned i = next < count ? next : static_cast<unsigned>(task);
      rows[k] = static_cast<int>(i / width);
      places[k] = static_cast<int>(i % width);
      values[k] = kernel.template read<1>(rows[k], places[k], 1);
    }
    REKO_DETAIL_UNROLL
    for (unsigned k = 0; k < Together; ++k) kernel.template write<1>(rows[k], places[k], 1, values[k]);
  }
};

/// Enqueues the kernel for each pack of each row.
template <unsigned Together = 4, class Exec, class Kernel>
void launch_row_packs(const Exec& exec, std::size_t rows, std::size_t width, const Kernel& kernel) {
  if constexpr (is_host<Exec>) {
    const std::size_t runs = (width + RowRuns<Kernel>::run - 1) / RowRuns<Kernel>::run;
    launch_range(exec, rows * runs, RowRuns<Kernel>{kernel, static_cast<unsigned>(width), static_cast<unsigned>(runs)});
  } else {
    const auto count = static_cast<unsigned>(rows * width), tasks = (count + Together - 1) / Together;
    launch_range(exec, tasks, SpreadValues<Kernel, Together>{kernel, static_cast<unsigned>(width), count, tasks});
  }
}

}  // namespace reko::detail
