// SPDX-License-Identifier: Apache-2.0
// Steps that look at a whole batch. With them a launcher is: check the input's offsets, count, allot, fill.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/loops.hpp>
#include <reko/core/status.hpp>

namespace reko::detail {

using AnyStatus = Status<AnyMemory>;

KOKKOS_FORCEINLINE_FUNCTION bool is_ok(const AnyStatus& status, std::size_t event) {
  return status.fault[event] == Fault::ok;
}

/// Keeps an earlier fault. For one thread an event.
KOKKOS_FORCEINLINE_FUNCTION void flag(const AnyStatus& status, std::size_t event, Outcome outcome) {
  if (outcome.fault != Fault::ok && is_ok(status, event))
    status.set_row(event, {outcome.fault, outcome.count, outcome.quantity});
}

/// Collective: records a team's outcome, once every thread has read the status that it started from.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void report(const Team& team, const AnyStatus& status, std::size_t event, Outcome outcome) {
  team.barrier();
  if (team.rank() == 0) flag(status, event, outcome);
}

struct CheckOffsets {
  static constexpr const char* label = "reko::check_offsets";
  const Index* offsets;
  std::size_t stride;
  Index capacity;
  AnyStatus status;
  int share;  ///< events that a team checks. Each that finds damage flags all events, with the same values

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task) const {
    const auto events = static_cast<int>(status.size()), first = static_cast<int>(task) * share;
    const auto is_damaged = [&](int event) {
      const Index end = offsets[(event + 1) * stride];
      return end > capacity || end < offsets[event * stride];
    };
    if (!any_of(team, lesser(share, events - first), [&](int i) { return is_damaged(first + i); })) return;
    const Outcome outcome = bad_input(Flaw::event_offsets, first_of(team, events, is_damaged));
    for_each(team, events, [&](int event) { flag(status, event, outcome); });
  }
};

/// Event e starts at offsets[e * stride]. If these fall or pass `capacity`, all events get bad_input, since their
/// ranges may overlap. After this an ok event may use its own range of the workspace.
template <class Exec>
void check_offsets(const Exec& exec, const Index* offsets, std::size_t capacity, const AnyStatus& status,
                   std::size_t stride = 1) {
  const std::size_t events = status.size(), share = is_host<Exec> ? max_rows : greater<std::size_t>(events / 128, 2048);
  launch_teams<Traits<Exec>::whole_batch>(
      exec, (events + share - 1) / share,
      CheckOffsets{offsets, stride, static_cast<Index>(capacity), status, static_cast<int>(share)});
}

/// Starts the large events first, so that none is left running alone at the end. The launch passes over the events once
/// for each class of size, and a task whose event is in another class ends at once.
struct LargestFirst {
  const Index* offsets;  ///< event e starts at offsets[e * stride]
  Index stride;
  Index events;
  Index classes;  ///< each as wide as two thirds of the mean size

  [[nodiscard]] std::size_t tasks() const { return std::size_t{events} * classes; }

  /// The task's event, or `events` if it has none.
  [[nodiscard]] KOKKOS_FUNCTION Index event(std::size_t task) const {
    const Index own = static_cast<Index>(task) % events;
    const Index width = (offsets[events * stride] - offsets[0]) / events / 3 * 2 + 1;
    const Index size_class = lesser((offsets[(own + 1) * stride] - offsets[own * stride]) / width, classes - 1);
    return size_class == classes - 1 - static_cast<Index>(task) / events ? own : events;
  }
};

inline constexpr std::uint64_t largest_index = 0xFFFFFFFF;

/// A count that no output has room for, if it does not fit in an Index.
KOKKOS_FORCEINLINE_FUNCTION Index saturated(std::uint64_t count) {
  return static_cast<Index>(lesser(count, largest_index));
}

/// One output's counts for each event, to be turned into events + 1 offsets.
struct Allotment {
  const Index* counts;  ///< read for ok events only
  Index* offsets;
  Index capacity;
  Quantity quantity;
};

template <class Output>
Allotment allotment(const Index* counts, const Output& ragged, Quantity quantity) {
  return {counts, ragged.offsets.data(), static_cast<Index>(ragged.rows.size()), quantity};
}

template <int Outputs>
struct Allot {
  static constexpr const char* label = "reko::allot";
  Kokkos::Array<Allotment, Outputs> outputs;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t /*task*/) const {
    bool all_fit = true;
    for (int k = 0; k < Outputs; ++k) all_fit = sum(team, outputs[k]) && all_fit;
    if (all_fit) return;
    team.barrier();
    if (team.rank() == 0) flag_what_does_not_fit();
    team.barrier();
    for (int k = 0; k < Outputs; ++k) sum(team, outputs[k]);
  }

  template <class Team>
  KOKKOS_FUNCTION bool sum(const Team& team, const Allotment& output) const {
    const auto events = static_cast<int>(status.size());
    const auto total = exclusive_sums<std::uint64_t>(
        team, events, [&](int event) { return is_ok(status, event) ? output.counts[event] : 0; },
        [&](int event, std::uint64_t before) { output.offsets[event] = static_cast<Index>(before); });
    if (team.rank() == 0) output.offsets[events] = static_cast<Index>(total);
    return total <= output.capacity;
  }

  KOKKOS_FUNCTION void flag_what_does_not_fit() const {
    Kokkos::Array<Index, Outputs> taken{};
    for (std::size_t event = 0; event < status.size(); ++event) {
      for (int k = 0; k < Outputs && is_ok(status, event); ++k) {
        const Index count = outputs[k].counts[event];
        if (count > outputs[k].capacity - taken[k]) flag(status, event, {Fault::overflow, count, outputs[k].quantity});
      }
      for (int k = 0; k < Outputs && is_ok(status, event); ++k) taken[k] += outputs[k].counts[event];
    }
  }
};

/// Gives each ok event its rows, in order. One that does not fit in what is left gets overflow and no rows, and later
/// events may still fit.
template <class Exec, class... Allotments>
void allot(const Exec& exec, const AnyStatus& status, const Allotments&... outputs) {
  launch_teams<Traits<Exec>::whole_batch>(exec, 1, Allot<sizeof...(outputs)>{{{outputs...}}, status});
}

}  // namespace reko::detail
