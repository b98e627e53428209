// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include <reko/core/detail/batch.hpp>
#include <reko/find/detail/search_by_triplet/three_hit_filter.hpp>
#include <reko/find/detail/search_by_triplet/triplet_following.hpp>
#include <reko/find/detail/search_by_triplet/triplet_seeding.hpp>
#include <reko/find/detail/search_by_triplet/triplet_survey.hpp>
#include <reko/kalman/track_hits.hpp>

namespace reko::detail {

struct Found {
  Outcome outcome;  ///< with the number of tracks
  Index hits = 0;   ///< on all tracks
};

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_layer(const Team& team, const SearchEvent& event, int layer) {
  const int start = event.start(layer);
  const int count = event.size(layer);
  prefetch(team, event.hits.phi + start, count);
  prefetch(team, event.hits.x + start, count);
  prefetch(team, event.hits.y + start, count);
  prefetch(team, event.hits.z + start, count);
  prefetch(team, event.lists.used + start, count);
}

/// Collective. Leaves the event's tracks in its finished list. `dead` is null, or has an entry for each layer.
template <class Team>
KOKKOS_FUNCTION Found find_tracks(const Team& team, const TripletSearchConfig config, const float* layer_z,
                                  const PhiSectors* dead, const SearchEvent event) {
  const Index* offsets = event.layer_offsets;
  const auto is_out_of_order = [&](int layer) {
    const float step = layer_z[layer] - layer_z[greater(layer - 1, 0)];
    return offsets[layer] > offsets[layer + 1] || !(step * (layer_z[event.layers - 1] - layer_z[0]) >= 0);
  };
  if (any_of(team, event.layers, is_out_of_order)) {
    const int layer = first_of(team, event.layers, is_out_of_order);
    return {bad_input(offsets[layer] > offsets[layer + 1] ? Flaw::layer_offsets : Flaw::layer_z, layer)};
  }
  const int hits = event.start(event.layers);
  const Found too_large{{Fault::too_large, static_cast<Index>(hits), Quantity::hits}};
  if (hits > static_cast<int>(no_hit)) return too_large;

  const SearchFields<FromRow>& lists = event.lists;
  const int distinct = event.distinct_hits();
  for_each(team, distinct, [&](int hit) { lists.used[hit] = 0; });
  for_each(team, hits - distinct, [&](int i) { lists.used[distinct + i] = use::on_track; });
  for_each(team, hits, [&](int hit) { lists.bid[hit] = no_bid; });
  if (survey_layers(team, config, event, dead) > max_crowded_layers) return too_large;
  int live = 0;
  int done = 0;
  for (int layer = event.layers - 3; layer >= 0; --layer) {
    if (event.size(layer) == 0) continue;
    place_bids(team, config.follow, event, layer, layer_z[layer], live);
    team.barrier();
    settle_bids(team, static_cast<Index>(config.max_skipped_layers), lists, live, done);
    if (layer > 0) prefetch_layer(team, event, layer - 1);
    add_seeds(team, config, event, {layer + 2, layer + 1, layer, all_phi_sectors}, layer_z[layer + 1] - layer_z[layer],
              live);
    team.barrier();
    add_seeds_over_dead_sectors(team, config, event, layer_z, layer, live);
  }
  for_each(team, live, [&](int t) {
    lists.done_summary[done + t] = lists.live_summary[t];
    lists.done_tail[done + t] = lists.live_tail[t];
  });
  team.barrier();

  const int tracks = filter_three_hit_tracks(team, config, event, done + live);
  Index track_hits = 0;
  for_each(team, tracks, [&](int t) { track_hits += summary::length(lists.done_summary[t]); });
  return {{Fault::ok, static_cast<Index>(tracks), Quantity::tracks}, team.reduce(track_hits, Sum{})};
}

/// Collective. Copies the hits of the event's tracks to `out`, from row `first_row`, and writes where each track ends.
/// `numbers` has room for the number of each hit that is copied, and may be their ids in `out`.
template <class Team>
KOKKOS_FUNCTION void consolidate(const Team& team, const SearchEvent event, int tracks, Index first_row,
                                 Index* track_ends, const TrackHitFields<Pointer> out, Index* numbers) {
  const SearchFields<FromRow>& lists = event.lists;
  const auto length = [&](int t) { return summary::length(lists.done_summary[t]); };
  const int hits = event.start(event.layers);
  prefetch(team, lists.previous + 0, hits);  // the walks below would wait for one line after another
  prefetch(team, lists.seed_ends + 0, hits);
  if constexpr (!Team::alone) prefetch_points(team, event.hits, hits);
  const Index rows = exclusive_sums<Index>(
      team, tracks, length, [&](int t, Index before) { track_ends[t] = first_row + before + length(t); });
  team.barrier();
  for_each(team, tracks, [&](int t) {
    Index* row = numbers + (track_ends[t] - first_row - length(t));
    const Index middle = summary::seed(lists.done_summary[t]);
    const Index ends = lists.seed_ends[middle];
    Index hit = low_half(lists.done_tail[t]);
    for (Index k = length(t) - 1; k >= 3; --k) {
      row[k] = hit;
      hit = lists.previous[hit];
    }
    row[0] = high_half(ends);
    row[1] = middle;
    row[2] = low_half(ends);
  });
  team.barrier();
  for_each_pack(team, static_cast<int>(rows), [&](int first, int remaining) {
    constexpr int W = Team::lanes;
    const Index row = first_row + first;
    const auto hit = convert<Ints<W>>(load<W>(numbers + first, remaining));
    const Floats<W> x = gather<W>(event.hits.x, hit);
    const Floats<W> y = gather<W>(event.hits.y, hit);
    const Floats<W> z = gather<W>(event.hits.z, hit);
    store<W>(out.id + row, gather<W>(event.hits.id, hit), remaining);
    store<W>(out.x + row, x, remaining);
    store<W>(out.y + row, y, remaining);
    store<W>(out.z + row, z, remaining);
  });
}

struct FindTracks {
  static constexpr const char* label = "reko::search_by_triplet::find";
  LargestFirst order;
  TripletSearchConfig config;
  const float* layer_z;
  const PhiSectors* dead;
  int layers;
  ConstRagged<SortedHitFields, AnyMemory> hits;
  SearchScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task) const {
    const std::size_t event = order.event(task);
    if (event == order.events || !is_ok(status, event)) return;
    const Found found = find_tracks(team, config, layer_z, dead, search_event(hits, layers, event, scratch));
    if (team.rank() == 0) {
      scratch.track_counts[event] = found.outcome.count;
      scratch.hit_counts[event] = found.hits;
    }
    report(team, status, event, found.outcome);
  }
};

/// Writes the offsets that no track ends at: the first, and those of the unused segments.
struct CloseTrackOffsets {
  static constexpr const char* label = "reko::search_by_triplet::close_offsets";
  const Index* tracks;
  const Index* rows;
  Index* offsets;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if (i == 0 || i > *tracks) offsets[i] = i == 0 ? 0 : *rows;
  }
};

struct Consolidate {
  static constexpr const char* label = "reko::search_by_triplet::consolidate";
  struct Shared {
    static constexpr Index rows = 4096;
    Index numbers[rows];  ///< for an event that is small enough
  };
  int layers;
  ConstRagged<SortedHitFields, AnyMemory> hits;
  const Index* track_offsets;
  Ragged<TrackHitFields, AnyMemory> track_hits;
  SearchScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    if (!is_ok(status, event)) return;
    const Index first_row = scratch.hit_offsets[event];
    consolidate(team, search_event(hits, layers, event, scratch), static_cast<int>(scratch.track_counts[event]),
                first_row, track_hits.offsets.data() + track_offsets[event] + 1, track_hits.rows,
                scratch.hit_counts[event] <= Shared::rows ? shared.numbers : track_hits.rows.id + first_row);
  }
};

}  // namespace reko::detail
