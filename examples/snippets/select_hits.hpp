// SPDX-License-Identifier: Apache-2.0
// The worked kernel of docs/adding-a-kernel.md, which uses public names alone.
#pragma once

#include <cstddef>

#include <reko/cluster/hits.hpp>
#include <reko/core.hpp>

namespace example {

using namespace reko;
using namespace reko::kernel;

// [config]
struct HitCuts {
  float max_radius = 0;  ///< mm, from the z axis
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const HitCuts& cuts) {
  Require("HitCuts").that(cuts.max_radius > 0, "max_radius must be positive");
}

KOKKOS_INLINE_FUNCTION bool passes_hit_cuts(const HitCuts& cuts, float x, float y) {
  return x * x + y * y < cuts.max_radius * cuts.max_radius;
}
// [/config]

// [kernels]
struct SelectHitsScratch {
  Index* counts;  ///< for each event

  KOKKOS_FUNCTION SelectHitsScratch(ScratchCarver& carver, std::size_t events)
      : counts(carver.span<Index>(events).data()) {}
};

struct CountSelectedHits {
  static constexpr const char* label = "reko::select_hits::count";
  HitCuts cuts;
  ConstRagged<HitFields, AnyMemory> hits;
  Index* counts;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (!is_ok(status, event)) return;
    const auto own = hits[event];
    const auto size = static_cast<int>(own.size());
    const auto is_bad = [&](int i) { return !is_finite(own.x[i]) || !is_finite(own.y[i]); };
    if (any_of(team, size, is_bad)) {
      return report(team, status, event, bad_input(Flaw::hit_position, first_of(team, size, is_bad)));
    }
    int passed = 0;
    for_each(team, size, [&](int i) { passed += passes_hit_cuts(cuts, own.x[i], own.y[i]) ? 1 : 0; });
    passed = team.reduce(passed, Sum{});
    if (team.rank() == 0) counts[event] = static_cast<Index>(passed);
  }
};

struct CopySelectedHits {
  static constexpr const char* label = "reko::select_hits::copy";
  HitCuts cuts;
  ConstRagged<HitFields, AnyMemory> hits;
  Ragged<HitFields, AnyMemory> selected;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (!is_ok(status, event)) return;
    const auto from = hits[event];
    const auto to = selected[event];
    int count = 0;
    for_each_in_step(team, static_cast<int>(from.size()), [&](int i, bool exists) {
      const bool passes = exists && passes_hit_cuts(cuts, from.x[i], from.y[i]);
      const int place = team.append(passes, count);
      if (passes && place < static_cast<int>(to.size())) to.set_row(place, from.row(i));
    });
  }
};
// [/kernels]

// [launcher]
/// For up to limits.events events.
template <class Exec>
std::size_t select_hits_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return scratch_bytes<SelectHitsScratch>(limits.events);
}

/// Copies, in order, each event's hits that pass the cuts. An event gets bad_input if an x or y is not finite, and
/// overflow if its hits do not fit. The two collections must not overlap.
template <class Exec>
void select_hits(const Exec& exec, const HitCuts& cuts, const ConstRagged<HitFields, MemoryOf<Exec>>& hits,
                 const Ragged<HitFields, MemoryOf<Exec>>& selected, const Workspace<MemoryOf<Exec>>& workspace,
                 const Status<MemoryOf<Exec>>& status) {
  const Require require("select_hits");
  const std::size_t events = status.size();
  validate(cuts);
  require.bound("status", status);
  require.ragged("hits", hits, events);
  require.ragged("selected", selected, events);
  const auto scratch = carve<SelectHitsScratch>(require, workspace, events);

  check_offsets(exec, hits.offsets.data(), hits.rows.size(), status);
  launch_teams<Shapes<Exec>::large>(exec, events, CountSelectedHits{cuts, hits, scratch.counts, status});
  allot(exec, status, allotment(scratch.counts, selected, Quantity::hits));
  launch_teams<Shapes<Exec>::large>(exec, events, CopySelectedHits{cuts, hits, selected, status});
}
// [/launcher]

}  // namespace example
