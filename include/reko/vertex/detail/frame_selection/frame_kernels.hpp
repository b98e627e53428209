// SPDX-License-Identifier: Apache-2.0
// A fixed number of teams take frames from a counter, each with its own room for tracks.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/flat.hpp>
#include <reko/vertex/detail/frame_selection/frame_vertices.hpp>

namespace reko::detail {

template <class Exec>
std::size_t frame_teams(const Exec& exec) {
  // A GPU holds some 20 of these teams where it could hold 64 waves.
  return is_host<Exec> ? exec.concurrency() : static_cast<std::size_t>(exec.concurrency()) / wave_width / 3 + 1;
}

struct FrameScratch {
  Index* next_frame;
  Index* chunk_tracks;
  Index* first_tracks;
  Columns<FoundTrackFields, AnyMemory> tracks;
  Columns<TrackListFields, AnyMemory> lists;

  KOKKOS_FUNCTION FrameScratch(ScratchCarver& carver, std::size_t chunks, std::size_t rows)
      : next_frame(carver.span<Index>(1).data()),
        chunk_tracks(carver.span<Index>(chunks).data()),
        first_tracks(carver.span<Index>(chunks + 1).data()),
        tracks(carver.columns<FoundTrackFields>(rows)),
        lists(carver.columns<TrackListFields>(rows)) {}
};

/// Makes the decisions, or else lists the tracks. One kernel does both, so that both find the very same tracks.
struct SelectFrames {
  static constexpr const char* label = "reko::select_frames";
  using Shared = FrameQueues;
  FrameSelectionConfig config;
  KinkMaterial material;
  FrameChunks<AnyMemory> chunks;
  RowEvents frames;
  Index frame_capacity;
  FrameScratch scratch;
  FrameDecisionFields<Pointer> decisions;
  Ragged<FrameTrackFields, AnyMemory> listed;

  template <class Team>
  REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task,
                                                         FrameQueues& queues) const {
    constexpr Index at_a_time = Team::alone ? 32 : 4;
    const Index count = lesser(frames.offsets[frames.events()], frame_capacity);
    while (true) {
      const Index first =
          team.reduce(team.rank() == 0 ? Kokkos::atomic_fetch_add(scratch.next_frame, at_a_time) : 0, Sum{});
      if (first >= count) return;
      Index chunk = count_below(frames.offsets + 1, frames.events(), first + 1);
      for (Index frame = first; frame < lesser(first + at_a_time, count); ++frame) {
        while (frame >= frames.offsets[chunk + 1]) ++chunk;
        if (!is_ok(frames.status, chunk) || (lists() && listed[frame].size() == 0)) continue;
        FrameTracks found{chunks.frame(chunk, frame - frames.offsets[chunk]),
                          scratch.tracks.slice(task * config.max_tracks, 0)};
        FrameTracker<Team> tracker(team, config, material, queues, found);
        const KeepReason reason = tracker.run();
        if (reason != KeepReason::none) found.count = 0;
        if (lists()) {
          list(team, found, listed[frame]);
        } else {
          decide(team, task, found, queues, reason, tracker.triplets(), frame);
        }
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool lists() const { return listed.offsets.size() > 0; }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void decide(const Team& team, std::size_t task, const FrameTracks& found,
                                          FrameQueues& queues, KeepReason reason, int triplets, Index frame) const {
    Decay own{};
    if (!FrameVertexer(config, found, scratch.lists.slice(task * config.max_tracks, 0)).find(team, queues, own)) {
      reason = KeepReason::too_many_triples;
      own = Decay{};
    }
    const bool has_vertex = own.score <= Kokkos::Experimental::finite_max_v<float>;
    const std::uint64_t bid = std::uint64_t{same_bits<Index>(own.score)} << 32U | static_cast<Index>(team.rank());
    if (team.reduce(bid, Least{}) != bid) return;
    decisions.reason[frame] = has_vertex ? KeepReason::vertex : reason;
    decisions.triplets[frame] = triplets;
    decisions.tracks[frame] = static_cast<std::uint16_t>(reason == KeepReason::none ? found.count : 0);
    decisions.x[frame] = own.position.x;
    decisions.y[frame] = own.position.y;
    decisions.z[frame] = own.position.z;
    decisions.score[frame] = has_vertex ? own.score : 0;
    decisions.energy[frame] = own.energy;
    decisions.momentum[frame] = own.momentum;
  }

  /// In the order of their hits.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void list(const Team& team, const FrameTracks& found,
                                               const Columns<FrameTrackFields, AnyMemory>& to) {
    const FoundTrackFields<Pointer>& t = found.tracks;
    for_each(team, found.count, [&](int track) {
      const int triplet = t.triplet[track];
      std::size_t place = 0;
      for (int other = 0; other < found.count; ++other) place += t.triplet[other] < triplet ? 1 : 0;
      if (place >= to.size()) return;
      const auto position = [&](int layer, int number) {
        return static_cast<std::uint16_t>(found.frame.first[layer] + (number & hit_mask));
      };
      to.set_row(place, {{{position(0, triplet >> 2 * hit_bits), position(1, triplet >> hit_bits), position(2, triplet),
                           position(3, t.last_hit[track])}},
                         t.k[track],
                         t.sigma_k[track],
                         t.chi2[track],
                         angle_of(t.cos_phi[track], t.sin_phi[track]),
                         angle_of(t.cos_theta[track], t.sin_theta[track])});
    });
  }
};

/// For allot_segments(): the tracks of each frame of each chunk.
struct FrameTrackCounts {
  const Index* frame_offsets;
  const std::uint16_t* counts;

  [[nodiscard]] KOKKOS_FUNCTION std::size_t first(std::size_t chunk) const { return frame_offsets[chunk]; }
  KOKKOS_FUNCTION Index operator()(std::size_t frame) const { return counts[frame]; }
};

}  // namespace reko::detail
