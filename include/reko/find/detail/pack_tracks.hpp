// SPDX-License-Identifier: Apache-2.0
// From candidates, some of them empty, to an output of tracks.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/flat.hpp>
#include <reko/core/detail/scratch.hpp>

namespace reko::detail {

inline constexpr Index no_track = 0xFFFFFFFF;

struct TrackPlan {
  template <template <class> class Field>
  struct EventFields {
    Field<Index> tracks, hits, first_hit;
  };
  Columns<EventFields, AnyMemory> events;
  Index* sizes;  ///< each candidate's hits, or 0 to drop it. pack_tracks() leaves its track here, or no_track

  KOKKOS_FUNCTION TrackPlan(ScratchCarver& carver, std::size_t event_count, std::size_t candidates)
      : events(carver.columns<EventFields>(event_count + 1)), sizes(carver.span<Index>(candidates).data()) {}
};

struct TrackOutput {
  Span<Index, AnyMemory> track_offsets;  ///< for each event
  Span<Index, AnyMemory> hit_offsets;    ///< for each track
  std::size_t hit_capacity;
};

struct CountTracks {
  static constexpr const char* label = "reko::pack_tracks::count";
  const Index* candidate_offsets;
  TrackPlan plan;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (!is_ok(status, event)) return;
    const Index* const sizes = plan.sizes + candidate_offsets[event];
    Index tracks = 0;
    std::uint64_t hits = 0;
    for_each(team, static_cast<int>(candidate_offsets[event + 1] - candidate_offsets[event]), [&](int i) {
      tracks += sizes[i] > 0 ? 1 : 0;
      hits += sizes[i];
    });
    tracks = team.reduce(tracks, Sum{});
    hits = team.reduce(hits, Sum{});
    if (team.rank() != 0) return;
    plan.events.tracks[event] = tracks;
    plan.events.hits[event] = saturated(hits);
  }
};

struct PlaceTracks {
  static constexpr const char* label = "reko::pack_tracks::place";
  const Index* candidate_offsets;
  TrackPlan plan;
  TrackOutput output;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    const Index first_track = output.track_offsets[event], first_hit = plan.events.first_hit[event];
    if (event == status.size() && team.rank() == 0) output.hit_offsets[first_track] = first_hit;
    if (event == status.size() || !is_ok(status, event)) return;
    constexpr std::uint64_t one_track = std::uint64_t{1} << 32U;
    Index* const sizes = plan.sizes + candidate_offsets[event];
    exclusive_sums<std::uint64_t>(
        team, static_cast<int>(candidate_offsets[event + 1] - candidate_offsets[event]),
        [&](int i) { return sizes[i] > 0 ? one_track + sizes[i] : 0; },
        [&](int i, std::uint64_t before) {
          const Index track = first_track + static_cast<Index>(before / one_track);
          if (sizes[i] > 0) output.hit_offsets[track] = first_hit + static_cast<Index>(before);
          sizes[i] = sizes[i] > 0 ? track : no_track;
        });
  }
};

/// Writes both kinds of offsets, and gives each live candidate its track. Events that do not fit get overflow.
template <class Exec>
void pack_tracks(const Exec& exec, const RowEvents& candidates, const TrackPlan& plan, const TrackOutput& output) {
  const AnyStatus& status = candidates.status;
  launch_teams<Traits<Exec>::long_segment>(exec, status.size(), CountTracks{candidates.offsets, plan, status});
  allot(exec, status,
        Allotment{plan.events.tracks, output.track_offsets.data(), static_cast<Index>(output.hit_offsets.size() - 1),
                  Quantity::tracks},
        Allotment{plan.events.hits, plan.events.first_hit, static_cast<Index>(output.hit_capacity),
                  Quantity::track_hits});
  launch_teams<Traits<Exec>::long_segment>(exec, status.size() + 1,
                                           PlaceTracks{candidates.offsets, plan, output, status});
}

/// For a launcher's argument, in either direction.
template <class Offsets, class Hits>
void require_tracks(const Require& require, const char* what, const Offsets& track_offsets, const Hits& track_hits,
                    std::size_t events) {
  require.bound("the track offsets", track_offsets);
  require.equal("the number of track offsets", track_offsets.size(), events + 1);
  require.ragged(what, track_hits, track_hits.segments());
}

}  // namespace reko::detail
