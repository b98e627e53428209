// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/hits.hpp>
#include <reko/core/detail/batch.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/phi.hpp>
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
};

KOKKOS_FORCEINLINE_FUNCTION KeyGroups layer_groups(Index layers) { return {layers, 16}; }

/// Collective. False, with nothing written, for a bad hit.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION bool sort_hits(const Crew& crew, Index layers,
                                           const ConstColumns<HitFields, AnyMemory> hits,
                                           const SortedHitFields<Pointer> sorted, const PhiSortScratch scratch,
                                           const Binned binned, SortBins& bins) {
  constexpr int W = Crew::lanes;
  const auto count = static_cast<int>(hits.size());
  if constexpr (!Crew::alone) {
    prefetch_points(crew, hits, count);
    prefetch(crew, hits.layer, count);
  }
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

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t event, Shared& shared) const {
    const bool ok = is_ok(status, event);
    const Index first = ok ? hits.offsets[event] : 0;
    const PhiSortScratch own = scratch.from(first);
    int count = 0;
    const SortedHitFields<Pointer> out = sorted.rows.slice(first, 0);
    if (ok && (hits[event].size() <= Shared::rows
                   ? sort_hits(crew, layers, hits[event], out, own, {shared.key, shared.item}, shared.bins)
                   : sort_hits(crew, layers, hits[event], out, own, own.binned, shared.bins))) {
      count = static_cast<int>(hits[event].size());
    } else {
      report(crew, status, event, {Fault::bad_input});
      for_each_flagged_row(crew, hits.offsets.data(), event, hits.rows.size(),
                           [&](Index row) { sorted.rows.set_row(row, {}); });
    }
    write_group_offsets(crew, hits.offsets.data(), event, status.size(), count, layer_groups(layers), shared.bins,
                        sorted.offsets.data(), [&](Index place) { return own.key_at(place); });
  }
};

}  // namespace reko::detail
