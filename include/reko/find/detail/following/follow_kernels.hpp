// SPDX-License-Identifier: Apache-2.0
// Seeds are followed in rounds, the longest chains first, and each tracklet claims its hits. Those that keep enough are
// followed once more to write them. So no tracklet is stored, and nothing can overflow but the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/find/detail/following/follower.hpp>
#include <reko/find/detail/pack_tracks.hpp>
#include <reko/find/pieces.hpp>
#include <reko/scan/detail/offsets/device_scan.hpp>

namespace reko::detail {

/// A tracklet's score, and below it its start hit, which breaks ties. A hit keeps the largest; 0 is none.
using Claim = std::uint64_t;

/// The shortest chain of each round.
inline constexpr int follow_rounds = 4;
inline constexpr int shortest_chain[follow_rounds] = {12, 7, 4, 3};

template <class Exec>
struct FollowScratch {
  // For each hit.
  Claim* claims;
  std::uint8_t* chain_lengths;  ///< 0 unless it starts a chain
  Index* owned;                 ///< by the tracklet that it starts
  // For each seed of a round; then for each candidate.
  Index* starts;
  Index* staged_at;
  Index* counters;  ///< seeds of each round, candidates, and staged hits
  Index* candidate_offsets;
  Span<Index, AnyMemory> staged;
  TrackPlan plan;
  ScanScratch<Exec> scan;

  KOKKOS_FUNCTION FollowScratch(ScratchCarver& carver, std::size_t events, std::size_t hits, const FollowConfig& config)
      : claims(carver.span<Claim>(hits).data()),
        chain_lengths(carver.span<std::uint8_t>(hits).data()),
        owned(carver.span<Index>(hits).data()),
        starts(carver.span<Index>(hits / 3).data()),
        staged_at(carver.span<Index>(most_pieces(config, hits)).data()),
        counters(carver.span<Index>(follow_rounds + 2).data()),
        candidate_offsets(carver.span<Index>(events + 1).data()),
        staged(carver.span<Index>(most_piece_hits(config, hits))),
        plan(carver, events, most_pieces(config, hits)),
        scan(carver, hits) {}
};

struct Chains {
  Grids grids;
  const Index* up;
  Claim* claims;
  std::uint8_t* lengths;
};

struct MeasureChains : Chains {
  static constexpr const char* label = "reko::follow_tracks::start_hits";
  const Index* down;
  Index* owned;

  /// Counts only mutual links that rise within a sector, so that chains share no hit, whatever the links hold.
  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const Index count = grids.hit_count();
    auto hit = static_cast<Index>(i);
    int length = 0;
    if (hit < count && down[hit] == no_link) {
      Index row = grids.hits[hit].row;
      for (length = 1; up[hit] < count && down[up[hit]] == hit; ++length) {
        hit = up[hit];
        const Index next = grids.hits[hit].row;
        if (next <= row || next - row > grids.rows[next].layer) break;
        row = next;
      }
    }
    lengths[i] = static_cast<std::uint8_t>(length);
    claims[i] = 0;
    owned[i] = 0;
  }
};

/// In any order: no result depends on it. A CPU's task takes a run of hits, so that its threads seldom meet at `count`.
template <class Exec>
struct ListSeeds : Chains {
  static constexpr const char* label = "reko::follow_tracks::list_seeds";
  static constexpr Index run = Traits<Exec>::seed_listing_hits;
  Index hits;
  int shortest, longest;
  Index* starts;
  Index* count;

  [[nodiscard]] std::size_t tasks() const { return (std::size_t{hits} + run - 1) / run; }

  KOKKOS_FUNCTION void operator()(std::size_t task) const {
    const Index first = static_cast<Index>(task) * run, end = first + (run == 1 ? 1 : lesser(Index{run}, hits - first));
    Index seeds[run], found = 0;
    for (Index start = first; start < end; ++start) {
      const int length = lengths[start];
      if (length >= shortest && length <= longest && !repeats_a_tracklet(start, length)) seeds[found++] = start;
    }
    if (found == 0) return;
    const Index place = Kokkos::atomic_fetch_add(count, run == 1 ? 1 : found);
    for (Index k = 0; k < found; ++k) starts[place + k] = seeds[k];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool repeats_a_tracklet(Index hit, int length) const {
    const Claim middle = claims[up[hit]];
    int same = 0;
    for (int k = 0; k < length; ++k, hit = up[hit]) same += claims[hit] == middle ? 1 : 0;
    return middle != 0 && 4 * same >= 3 * length;
  }
};

/// How a back end shares out seeds. A CPU's task has enough of them to keep its lanes filled.
template <class Exec>
struct SeedTasks {
  static constexpr int lanes = is_host<Exec> ? host_lanes : 1;
  static constexpr Index seeds = lanes == 1 ? 1 : 16 * lanes;

  static std::size_t count(std::size_t max_seeds) { return (max_seeds + seeds - 1) / seeds; }

  template <class Errors, class Done>
  KOKKOS_FORCEINLINE_FUNCTION static void follow(const Follower<Errors>& follower, std::size_t task, Index all_seeds,
                                                 const Done& done) {
    const Index first = static_cast<Index>(task) * seeds;
    if (first < all_seeds)
      follower.template follow<lanes>(first, first + (seeds == 1 ? 1 : lesser(Index{seeds}, all_seeds - first)), done);
  }
};

template <class Errors, class Exec>
struct FollowSeeds {
  static constexpr const char* label = "reko::follow_tracks::follow";
  Follower<Errors> follower;
  const Index* count;
  Claim* claims;

  REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION void operator()(std::size_t task) const {
    SeedTasks<Exec>::follow(follower, task, *count,
                            [&](Index seed, const Tracklet& tracklet) { claim_hits(follower.starts[seed], tracklet); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void claim_hits(Index start, const Tracklet& tracklet) const {
    if (!(tracklet.score > 0)) return;
    int hits = 0;
    for (int layer = tracklet.lowest; layer <= tracklet.highest; ++layer) hits += is_hit(tracklet.hits[layer]) ? 1 : 0;
    if (hits < follower.config.min_hits) return;
    const Claim claim = Claim{same_bits<Index>(tracklet.score)} << 32U | start;
    for (int layer = tracklet.lowest; layer <= tracklet.highest; ++layer) {
      if (is_hit(tracklet.hits[layer])) Kokkos::atomic_max(&claims[tracklet.hits[layer]], claim);
    }
  }
};

struct CountOwned {
  static constexpr const char* label = "reko::follow_tracks::count_owned";
  const Claim* claims;
  Index* owned;

  KOKKOS_FUNCTION void operator()(std::size_t hit) const {
    if (claims[hit] != 0) Kokkos::atomic_inc(&owned[static_cast<Index>(claims[hit])]);
  }
};

struct ListCandidatesJob {
  std::size_t size;
  const Index* owned;
  Index least;
  Index* starts;
  Index* count;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index read(std::size_t hit) const { return owned[hit] >= least ? 1 : 0; }
  KOKKOS_FORCEINLINE_FUNCTION void write(std::size_t hit, Total before, Index wanted) const {
    if (wanted != 0) starts[before] = static_cast<Index>(hit);
  }
  KOKKOS_FUNCTION void finish(Total total) const { *count = static_cast<Index>(total); }
};

struct GroupCandidates {
  static constexpr const char* label = "reko::follow_tracks::group";
  Grids grids;
  const Index* starts;
  const Index* count;
  Index* offsets;

  KOKKOS_FUNCTION void operator()(std::size_t event) const {
    offsets[event] = count_below(starts, *count, grids.first_hit(event));
  }
};

template <class Errors, class Exec>
struct SelectHits {
  static constexpr const char* label = "reko::follow_tracks::select";
  Follower<Errors> follower;
  FollowScratch<Exec> scratch;

  REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION void operator()(std::size_t task) const {
    SeedTasks<Exec>::follow(follower, task, scratch.counters[follow_rounds],
                            [&](Index candidate, const Tracklet& tracklet) {
                              scratch.plan.sizes[candidate] =
                                  tracklet.score > 0 ? stage(candidate, scratch.starts[candidate], tracklet) : 0;
                            });
  }

  /// Keeps the stretch in which its own hits most outweigh the other layers. Returns the hits staged.
  KOKKOS_FORCEINLINE_FUNCTION Index stage(std::size_t candidate, Index start, const Tracklet& tracklet) const {
    constexpr int own_gain = 4, shared_cost = 2, miss_cost = 1;
    const auto is_own = [&](Index hit) {
      return scratch.claims[hit] != 0 && static_cast<Index>(scratch.claims[hit]) == start;
    };
    struct Stretch {
      int first, last, worth, own;
    } best{}, run{};
    for (int layer = tracklet.lowest; layer <= tracklet.highest; ++layer) {
      const Index hit = tracklet.hits[layer];
      if (hit == dead_layer) continue;
      const bool own = hit != no_link && is_own(hit);
      if (run.worth <= 0) run = {layer, layer, 0, 0};
      run = {run.first, layer, run.worth + (own ? own_gain : (hit != no_link ? -shared_cost : -miss_cost)),
             run.own + (own ? 1 : 0)};
      if (run.worth > best.worth) best = run;
    }
    if (best.own < follower.config.min_hits) return 0;

    int may_share = static_cast<int>(follower.config.max_shared * static_cast<float>(best.own));
    const Index first = Kokkos::atomic_fetch_add(&scratch.counters[follow_rounds + 1], Index(best.own + may_share));
    scratch.staged_at[candidate] = first;
    Index count = 0;
    for (int layer = best.last; layer >= best.first; --layer) {  // the inner layers share most, and are the least sure
      const Index hit = tracklet.hits[layer];
      if (is_hit(hit) && (is_own(hit) || may_share-- > 0)) scratch.staged[first + count++] = hit;
    }
    return count;
  }
};

template <class Exec>
struct WritePieces {
  static constexpr const char* label = "reko::follow_tracks::write";
  RowEvents candidates;
  FollowScratch<Exec> scratch;
  Ragged<PieceHitFields, AnyMemory> pieces;

  KOKKOS_FUNCTION void operator()(std::size_t candidate) const {
    if (!candidates.is_live(candidate) || scratch.plan.sizes[candidate] == no_track) return;
    const auto hits = pieces[scratch.plan.sizes[candidate]];
    const Index* const staged = &scratch.staged[scratch.staged_at[candidate]];
    for (std::size_t i = 0; i < hits.size(); ++i) hits.place[hits.size() - 1 - i] = staged[i];
  }
};

}  // namespace reko::detail
