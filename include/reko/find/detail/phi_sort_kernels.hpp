// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/hits.hpp>
#include <reko/core/detail/batch.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/phi.hpp>
#include <reko/find/triplet_search_config.hpp>
#include <reko/scan/detail/group_offsets.hpp>
#include <reko/scan/detail/segments.hpp>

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
  /// Free once an event that has hits is sorted.
  [[nodiscard]] KOKKOS_FUNCTION Index& has_repeats() const { return binned.item[0]; }
};

KOKKOS_FORCEINLINE_FUNCTION KeyGroups layer_groups(Index layers) { return {layers, 16}; }

struct PhiBins : SortBins {
  Index has_repeats;  ///< after the sort: not 0 if two hits of a layer are at one position
};

/// Collective. False, with nothing written, for a bad hit.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION bool sort_hits(const Crew& crew, Index layers,
                                           const ConstColumns<HitFields, AnyMemory> hits,
                                           const SortedHitFields<Pointer> sorted, const PhiSortScratch scratch,
                                           const Binned binned, PhiBins& bins) {
  constexpr int W = Crew::lanes;
  const auto count = static_cast<int>(hits.size());
  if constexpr (!Crew::alone) {
    prefetch_points(crew, hits, count);
    prefetch(crew, hits.layer, count);
  }
  if (crew.rank() == 0) bins.has_repeats = 0;
  Ints<W> bad{};
  for_each_pack(crew, count, [&](int first, int remaining) {
    const Floats<W> x = load<W>(hits.x + first, remaining);
    const Floats<W> y = load<W>(hits.y + first, remaining);
    const Floats<W> z = load<W>(hits.z + first, remaining);
    const Words<W> layer = load_widened<W>(hits.layer + first, remaining);
    bad |= magnitude(x) + magnitude(y) + magnitude(z) < farthest_hit && layer < layers ? 0 : 1;
    store<W>(scratch.keys + first, layer << 16U | convert<Words<W>>(pseudo_phi<W>(x, y) + 32768), remaining);
  });
  if (any_thread(crew, any_lane(bad != 0))) return false;

  const auto by_position = [&](Index a, Index b) {
    if (hits.z[a] != hits.z[b]) return hits.z[a] < hits.z[b];
    if (hits.x[a] != hits.x[b]) return hits.x[a] < hits.x[b];
    if (hits.y[a] != hits.y[b]) return hits.y[a] < hits.y[b];
    crew.fetch_add(bins.has_repeats, Index{1});
    return hits.id[a] != hits.id[b] ? hits.id[a] < hits.id[b] : a < b;
  };
  crew_sort(
      crew, count, [&](int i) { return scratch.keys[i]; }, layer_groups(layers).range(), scratch.order, binned, bins,
      by_position);

  for_each_pack(crew, count, [&](int first, int remaining) {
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
  return true;
}

/// Collective. For hits that sort_hits() has refused.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION Outcome bad_hit(const Crew& crew, Index layers,
                                            const ConstColumns<HitFields, AnyMemory>& hits) {
  const int hit = first_of(crew, static_cast<int>(hits.size()), [&](int i) {
    return !(magnitude(hits.x[i]) + magnitude(hits.y[i]) + magnitude(hits.z[i]) < farthest_hit &&
             hits.layer[i] < layers);
  });
  return bad_input(hits.layer[hit] < layers ? Flaw::hit_position : Flaw::hit_layer, hit);
}

/// Collective. Of an event's `count` sorted hits, keeps the first at each position in each layer. `offsets` are where
/// its layers start. The rows that this frees follow the last layer's hits, with no_phi.
template <class Crew>
KOKKOS_FUNCTION void drop_repeats(const Crew& crew, int layers, int count, Index* offsets,
                                  const SortedHitFields<Pointer>& hits) {
  constexpr int W = Crew::lanes;
  crew.barrier();
  int kept = static_cast<int>(offsets[0]);
  const int end = kept + count;
  for (int layer = 0, start = kept; layer < layers; ++layer) {
    const int size = (layer + 1 < layers ? static_cast<int>(offsets[layer + 1]) : end) - start;
    crew.barrier();
    for_each_pack_in_step(crew, size, [&](int i, int remaining) {
      const int first = remaining > 0 ? i : 0;
      const auto read = [&](const auto* column, int back = 0) {
        return load_clamped<W>(column + start, first - back, size);
      };
      const Floats<W> x = read(hits.x), y = read(hits.y), z = read(hits.z);
      const Ints<W> phi = read(hits.phi), row = lane_numbers<W>() + i;
      const Words<W> id = read(hits.id);
      const auto is_new =
          row < size && (row == 0 || x != read(hits.x, 1) || y != read(hits.y, 1) || z != read(hits.z, 1));
      const int place = append_lanes(crew, is_new, kept);
      store_where<W>(hits.x + place, x, is_new);
      store_where<W>(hits.y + place, y, is_new);
      store_where<W>(hits.z + place, z, is_new);
      store_where<W>(hits.phi + place, phi, is_new);
      store_where<W>(hits.id + place, id, is_new);
      crew.barrier();
    });
    if (crew.rank() == 0 && layer + 1 < layers) offsets[layer + 1] = static_cast<Index>(kept);
    start += size;
  }
  for_each(crew, end - kept, [&](int i) {
    hits.x[kept + i] = hits.y[kept + i] = hits.z[kept + i] = 0;
    hits.phi[kept + i] = no_phi;
    hits.id[kept + i] = 0;
  });
}

struct SortByPhi {
  static constexpr const char* label = "reko::sort_by_phi";
  struct Shared {
    static constexpr std::size_t rows = 4352;
    PhiBins bins;
    SortKey key[rows];  ///< the binned hits of an event that is small enough
    Index item[rows];
  };
  Index layers;
  ConstRagged<HitFields, AnyMemory> hits;
  Ragged<SortedHitFields, AnyMemory> sorted;
  PhiSortScratch scratch;
  AnyStatus status;

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t event, Shared& shared) const {
    const bool ok = is_ok(status, event);
    const Index first = ok ? hits.offsets[event] : 0;
    const PhiSortScratch own = scratch.from(first);
    int count = 0;
    const SortedHitFields<Pointer> out = sorted.rows.slice(first, 0);
    if (ok && (hits[event].size() <= Shared::rows
                   ? sort_hits(crew, layers, hits[event], out, own, {shared.key, shared.item}, shared.bins)
                   : hits[event].size() <= max_triplet_search_hits &&
                         sort_hits(crew, layers, hits[event], out, own, own.binned, shared.bins))) {
      count = static_cast<int>(hits[event].size());
    } else {
      const Index size = hits.offsets[event + 1] - hits.offsets[event];
      const bool has_bad_hit = ok && size <= max_triplet_search_hits;
      report(crew, status, event,
             has_bad_hit ? bad_hit(crew, layers, hits[event]) : Outcome{Fault::too_large, size, Quantity::hits});
      for_each_flagged_row(crew, hits.offsets.data(), event, hits.rows.size(),
                           [&](Index row) { sorted.rows.set_row(row, {}); });
    }
    write_group_offsets(crew, hits.offsets.data(), event, status.size(), count, layer_groups(layers), shared.bins,
                        sorted.offsets.data(), [&](Index place) { return own.key_at(place); });
    if (count > 0 && crew.rank() == 0) own.has_repeats() = shared.bins.has_repeats;
  }
};

/// A kernel of its own, which leaves the sort its registers.
struct DropRepeats {
  static constexpr const char* label = "reko::sort_by_phi::drop_repeats";
  Index layers;
  const Index* event_offsets;
  Ragged<SortedHitFields, AnyMemory> sorted;
  PhiSortScratch scratch;
  AnyStatus status;

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t event) const {
    const Index first = event_offsets[event], count = event_offsets[event + 1] - first;
    if (!is_ok(status, event) || count == 0 || scratch.from(first).has_repeats() == 0) return;
    drop_repeats(crew, static_cast<int>(layers), static_cast<int>(count), sorted.offsets.data() + event * layers,
                 sorted.rows);
  }
};

}  // namespace reko::detail
