// SPDX-License-Identifier: Apache-2.0
// Offsets from counts.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/limits.hpp>
#include <reko/scan/detail/offsets/device_scan.hpp>

namespace reko {
namespace detail {

struct OffsetsJob {
  std::size_t size;
  const Index* counts;
  Index* offsets;
  Index capacity;
  AnyStatus status;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index read(std::size_t i) const { return counts[i]; }
  template <class Running>
  KOKKOS_FORCEINLINE_FUNCTION void write(std::size_t i, Running before, Index /*value*/) const {
    offsets[i] = static_cast<Index>(lesser<Running>(before, capacity));
  }
  KOKKOS_FUNCTION void finish(Total total) const {
    write(size, total, 0);
    if (total > capacity) flag(status, 0, {Fault::overflow, saturated(total)});
  }

  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Words<W> read_pack(std::size_t i) const {
    return load<W>(counts + i);
  }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void write_pack(std::size_t i, const Words<W>& before) const {
    store<W>(offsets + i, lesser(before, broadcast<W>(capacity)));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_quads() const {
    return (reinterpret_cast<std::uintptr_t>(counts) | reinterpret_cast<std::uintptr_t>(offsets)) % alignof(Quad) == 0;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Quad read_quad(std::size_t i) const {
    return *reinterpret_cast<const Quad*>(counts + i);
  }
  KOKKOS_FORCEINLINE_FUNCTION void write_quad(std::size_t i, Quad before) const {
    for (Index& offset : before.value) offset = lesser(offset, capacity);
    *reinterpret_cast<Quad*>(offsets + i) = before;
  }
};

}  // namespace detail

/// For up to limits.rows counts.
template <class Exec>
std::size_t offsets_from_counts_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::ScanScratch<Exec>>(limits.rows);
}

/// offsets[i] = the sum of counts[0, i), for i up to counts.size(): the last is the total. The two may start at the
/// same address. If the total exceeds `capacity`, offsets stop rising there and the one row of `status` gets overflow
/// and the total (at most 2^32 - 1).
template <class Exec>
void offsets_from_counts(const Exec& exec, Index capacity, const Span<const Index, MemoryOf<Exec>>& counts,
                         const Span<Index, MemoryOf<Exec>>& offsets, const Workspace<MemoryOf<Exec>>& workspace,
                         const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("offsets_from_counts");
  require.bound("counts", counts);
  require.bound("offsets", offsets);
  require.bound("status", status);
  require.equal("the number of offsets", offsets.size(), counts.size() + 1);
  require.equal("the size of status", status.size(), 1);
  const auto scratch = detail::carve<detail::ScanScratch<Exec>>(require, workspace, counts.size());
  detail::device_scan(exec, detail::OffsetsJob{counts.size(), counts.data(), offsets.data(), capacity, status},
                      scratch);
}

}  // namespace reko
