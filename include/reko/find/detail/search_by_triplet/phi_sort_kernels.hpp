// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/hits.hpp>
#include <reko/core/detail/batch.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/phi.hpp>
#include <reko/find/triplet_search_config.hpp>
#include <reko/scan/detail/segments.hpp>
#include <reko/scan/detail/sort/group_offsets.hpp>

namespace reko::detail {

inline constexpr float farthest_hit = 1e9F;  // mm: beyond this, squares of distances could overflow

struct PhiSortScratch {
  SortKey* keys;  ///< layer << 16 | phi + 32768
  Index* order;
  Columns<BinnedFields, AnyMemory> binned;

  KOKKOS_FUNCTION PhiSortScratch(ScratchCarver& carver, std::size_t hits)
      : keys(carver.span<SortKey>(hits).data()),
        order(carver.span<Index>(hits).data()),
        binned(carver.columns<BinnedFields>(hits)) {}

  [[nodiscard]] KOKKOS_FUNCTION PhiSortScratch from(std::size_t first) const {
    PhiSortScratch part = *this;
    part.keys += first;
    part.order += first;
    part.binned = binned.slice(first, 0);
    return part;
  }
  [[nodiscard]] KOKKOS_FUNCTION SortKey key_at(Index place) const { return keys[order[place]]; }
};

KOKKOS_FORCEINLINE_FUNCTION KeyGroups layer_groups(Index layers) { return {layers, 16}; }

/// Collective, and ends with a barrier. Leaves in the order of `count` sorted hits only the first at each position in
/// each layer, and returns how many those are. `spare` has room for them.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int drop_repeats(const Team& team, const HitFields<ConstPointer>& hits, int count,
                                             const PhiSortScratch& scratch, Index* spare) {
  for_each(team, count, [&](int place) {
    const Index a = scratch.order[greater(place - 1, 0)], b = scratch.order[place];
    const bool repeats = place > 0 && scratch.keys[a] == scratch.keys[b] && hits.x[a] == hits.x[b] &&
                         hits.y[a] == hits.y[b] && hits.z[a] == hits.z[b];
    spare[place] = repeats ? largest_index : b;
  });
  team.barrier();
  const int kept = exclusive_sums<int>(
      team, count, [&](int place) { return spare[place] != largest_index ? 1 : 0; },
      [&](int place, int before) {
        if (spare[place] != largest_index) scratch.order[before] = spare[place];
      });
  team.barrier();
  return kept;
}

inline constexpr int has_bad_hit = -1;

/// Collective. Returns how many hits are distinct; the rows after those get no_phi. For has_bad_hit nothing is written.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int sort_hits(const Team& team, Index layers, const ConstColumns<HitFields, AnyMemory> hits,
                                          const SortedHitFields<Pointer> sorted, const PhiSortScratch scratch,
                                          const Binned binned, SortBins& bins) {
  constexpr int W = Team::lanes;
  const auto count = static_cast<int>(hits.size());
  if constexpr (!Team::alone) {
    prefetch_points(team, hits, count);
    prefetch(team, hits.layer, count);
  }
  Ints<W> bad{};
  for_each_pack(team, count, [&](int first, int remaining) {
    const Floats<W> x = load<W>(hits.x + first, remaining);
    const Floats<W> y = load<W>(hits.y + first, remaining);
    const Floats<W> z = load<W>(hits.z + first, remaining);
    const Words<W> layer = load_widened<W>(hits.layer + first, remaining);
    bad |= magnitude(x) + magnitude(y) + magnitude(z) < farthest_hit && layer < layers ? 0 : 1;
    store<W>(scratch.keys + first, layer << 16U | convert<Words<W>>(pseudo_phi<W>(x, y) + 32768), remaining);
  });
  if (any_thread(team, any_lane(bad != 0))) return has_bad_hit;

  bool has_repeats = false;
  const auto by_position = [&](Index a, Index b) {
    if (hits.z[a] != hits.z[b]) return hits.z[a] < hits.z[b];
    if (hits.x[a] != hits.x[b]) return hits.x[a] < hits.x[b];
    if (hits.y[a] != hits.y[b]) return hits.y[a] < hits.y[b];
    has_repeats = true;
    return hits.id[a] != hits.id[b] ? hits.id[a] < hits.id[b] : a < b;
  };
  sort_by_key(
      team, count, [&](int i) { return scratch.keys[i]; }, layer_groups(layers).range(), scratch.order, binned, bins,
      by_position);
  const int kept = any_thread(team, has_repeats) ? drop_repeats(team, hits, count, scratch, binned.item) : count;

  for_each_pack(team, kept, [&](int first, int remaining) {
    const auto hit = convert<Ints<W>>(load<W>(scratch.order + first, remaining));
    const Floats<W> x = gather<W>(hits.x, hit);
    const Floats<W> y = gather<W>(hits.y, hit);
    const Floats<W> z = gather<W>(hits.z, hit);
    const Words<W> id = gather<W>(hits.id, hit);
    const Words<W> key = gather<W>(scratch.keys, hit);
    store<W>(sorted.x + first, x, remaining);
    store<W>(sorted.y + first, y, remaining);
    store<W>(sorted.z + first, z, remaining);
    store<W>(sorted.phi + first, convert<Ints<W>>(key & 0xFFFFU) - 32768, remaining);
    store<W>(sorted.id + first, id, remaining);
  });
  for_each(team, count - kept, [&](int i) {
    sorted.x[kept + i] = sorted.y[kept + i] = sorted.z[kept + i] = 0;
    sorted.phi[kept + i] = no_phi;
    sorted.id[kept + i] = 0;
  });
  return kept;
}

/// After sort_hits() has kept `kept` of an event's hits, or with 0 for a flagged event: writes where its layers start.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void write_layer_offsets(const Team& team, const Index* event_offsets, std::size_t event,
                                                     std::size_t events, int kept, Index layers,
                                                     const PhiSortScratch& scratch, const SortBins& bins,
                                                     Index* layer_offsets) {
  const bool has_repeats = kept > 0 && event_offsets[event] + kept < event_offsets[event + 1];
  write_group_offsets(team, event_offsets, event, events, has_repeats ? 0 : kept, layer_groups(layers), bins,
                      layer_offsets, [&](Index place) { return scratch.key_at(place); });
  if (!has_repeats) return;
  for_each(team, static_cast<int>(layers), [&](int layer) {  // the bins still count the repeats
    layer_offsets[event * layers + layer] +=
        count_before(kept, [&](Index place) { return static_cast<int>(scratch.key_at(place) >> 16U) < layer; });
  });
}

/// Collective. For hits that sort_hits() has refused.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION Outcome bad_hit(const Team& team, Index layers,
                                            const ConstColumns<HitFields, AnyMemory>& hits) {
  const int hit = first_of(team, static_cast<int>(hits.size()), [&](int i) {
    return !(magnitude(hits.x[i]) + magnitude(hits.y[i]) + magnitude(hits.z[i]) < farthest_hit &&
             hits.layer[i] < layers);
  });
  return bad_input(hits.layer[hit] < layers ? Flaw::hit_position : Flaw::hit_layer, hit);
}

struct SortByPhi {
  static constexpr const char* label = "reko::sort_by_phi";
  struct Shared {
    static constexpr std::size_t rows = 4352;
    SortBins bins;
    SortKey key[rows];  ///< the binned hits of an event that is small enough
    Index item[rows];
  };
  Index layers;
  ConstRagged<HitFields, AnyMemory> hits;
  Ragged<SortedHitFields, AnyMemory> sorted;
  PhiSortScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    const bool ok = is_ok(status, event);
    const Index first = ok ? hits.offsets[event] : 0;
    const PhiSortScratch own = scratch.from(first);
    const Index size = hits.offsets[event + 1] - hits.offsets[event];
    const SortedHitFields<Pointer> out = sorted.rows.slice(first, 0);
    const bool fits = ok && size <= max_triplet_search_hits;
    int kept = 0;
    if (fits) {
      kept = size <= Shared::rows
                 ? sort_hits(team, layers, hits[event], out, own, {shared.key, shared.item}, shared.bins)
                 : sort_hits(team, layers, hits[event], out, own, own.binned, shared.bins);
    }
    if (!fits || kept == has_bad_hit) {
      report(team, status, event,
             fits ? bad_hit(team, layers, hits[event]) : Outcome{Fault::too_large, size, Quantity::hits});
      for_each_flagged_row(team, hits.offsets.data(), event, hits.rows.size(),
                           [&](Index row) { sorted.rows.set_row(row, {}); });
    }
    write_layer_offsets(team, hits.offsets.data(), event, status.size(), greater(kept, 0), layers, own, shared.bins,
                        sorted.offsets.data());
  }
};

}  // namespace reko::detail
