// SPDX-License-Identifier: Apache-2.0
// Compaction.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/limits.hpp>
#include <reko/scan/detail/offsets/device_scan.hpp>

namespace reko {
namespace detail {

struct CompactJob {
  std::size_t size;
  const std::uint8_t* keep;
  Span<Index, AnyMemory> kept;
  Index* count;
  AnyStatus status;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index read(std::size_t i) const { return keep[i] != 0 ? 1 : 0; }
  KOKKOS_FORCEINLINE_FUNCTION void write(std::size_t i, Total before, Index value) const {
    if (value != 0 && before < kept.size()) kept[before] = static_cast<Index>(i);
  }
  KOKKOS_FUNCTION void finish(Total total) const {
    *count = total > kept.size() ? 0 : static_cast<Index>(total);
    if (total > kept.size()) flag(status, 0, {Fault::overflow, static_cast<Index>(total)});
  }
};

}  // namespace detail

/// For up to limits.rows flags.
template <class Exec>
std::size_t compact_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::ScanScratch<Exec>>(limits.rows);
}

/// Lists in `kept`, in rising order, each i whose keep[i] is not zero, and puts their number in count[0]. If `kept` is
/// too small the count is 0, and the one row of `status` gets overflow and the size needed.
template <class Exec>
void compact(const Exec& exec, const Span<const std::uint8_t, MemoryOf<Exec>>& keep,
             const Span<Index, MemoryOf<Exec>>& kept, const Span<Index, MemoryOf<Exec>>& count,
             const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("compact");
  require.bound("keep", keep);
  require.bound("kept", kept);
  require.bound("count", count);
  require.bound("status", status);
  require.equal("the size of count", count.size(), 1);
  require.equal("the size of status", status.size(), 1);
  const auto scratch = detail::carve<detail::ScanScratch<Exec>>(require, workspace, keep.size());
  detail::device_scan(exec, detail::CompactJob{keep.size(), keep.data(), kept, count.data(), status}, scratch);
}

/// compact() for a team: write(place, i) for each i in [0, count) that is keep(i).
/// Places count from 0 in the order of i. Returns the number kept. See Outcome for the rules of a team call.
template <class Member, class Keep, class Write>
KOKKOS_FUNCTION int team_compact(const Member& member, int count, const Keep& keep, const Write& write) {
  return detail::with_team(member, [&](const auto& team) {
    int kept = 0;
    detail::for_each_in_step(team, count, [&](int i, bool inside) {
      const bool wanted = inside && keep(i);
      const int place = team.append(wanted, kept);
      if (wanted) write(place, i);
    });
    team.barrier();
    return kept;
  });
}

}  // namespace reko
