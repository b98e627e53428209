// SPDX-License-Identifier: Apache-2.0
// For kernels that give a thread to each row of a batch, whatever its event. They suit events of any size.
#pragma once

#include <cstddef>

#include <reko/core/detail/batch.hpp>

namespace reko::detail {

/// Which event each row is in. Holds for any offsets, once check_offsets() has seen them.
struct RowEvents {
  const Index* offsets;
  AnyStatus status;

  [[nodiscard]] KOKKOS_FUNCTION Index events() const { return static_cast<Index>(status.size()); }
  /// events() unless the row is in an event that is ok.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index event_of(std::size_t row) const {
    if (row >= offsets[events()]) return events();
    const Index event = count_below(offsets, events(), static_cast<Index>(row) + 1) - 1;
    return event < events() && is_ok(status, event) ? event : events();
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_live(std::size_t row) const { return event_of(row) < events(); }
};

template <class Kernel>
struct SharedOf {};
template <SharesMemory Kernel>
struct SharedOf<Kernel> {
  using Shared = typename Kernel::Shared;
};

template <class Kernel>
struct EachByWave : SharedOf<Kernel> {
  static constexpr const char* label = Kernel::label;
  Kernel kernel;
  const Index* count;
  Index scale, capacity, teams;

  template <class Team, class... Fast>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, Fast&... shared) const {
    for (auto i = static_cast<Index>(task), end = scale * lesser(*count, capacity); i < end; i += teams)
      kernel(team, i, shared...);
  }
};

/// Enqueues kernel(team, i), with a team of one wave, for each i below scale * min(*count, capacity). Its cost follows
/// the count, which is on the device, and not the capacity. A `Shared` serves one i after the other.
template <class Exec, class Kernel>
void launch_waves(const Exec& exec, const Index* count, std::size_t capacity, const Kernel& kernel, Index scale = 1) {
  const auto teams = static_cast<Index>(lesser(scale * capacity, Traits<Exec>::strided_teams));
  launch_teams<Traits<Exec>::short_segment>(
      exec, teams, EachByWave<Kernel>{{}, kernel, count, scale, static_cast<Index>(capacity), teams});
}

}  // namespace reko::detail
