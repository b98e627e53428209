// SPDX-License-Identifier: Apache-2.0
// From one event's seeds to its vertices.
#pragma once

#include <cstddef>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/core/ragged.hpp>
#include <reko/vertex/detail/fit/adaptive_fit.hpp>
#include <reko/vertex/vertex_seeds.hpp>

namespace reko::detail {

using VertexRows = Columns<PrimaryVertexFields, AnyMemory>;

/// Whether a vertex with more tracks, or as many and an earlier seed, is too near in z.
KOKKOS_FORCEINLINE_FUNCTION bool is_duplicate(const VertexFitConfig& config, const VertexRows& fits, int count, int i) {
  bool found = false;
  for (int k = 0; k < count; ++k) {
    const float dz = fits.z[k] - fits.z[i];
    const bool is_stronger = fits.tracks[k] > fits.tracks[i] || (fits.tracks[k] == fits.tracks[i] && k < i);
    found = found || (is_stronger && dz * dz < config.min_separation_chi2 * (fits.var_z[k] + fits.var_z[i]));
  }
  return found;
}

/// Collective, and ends with a barrier. Moves the fits that are neither rejected nor duplicates to the front.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int clean_up(const Team& team, const VertexFitConfig& config, const VertexRows& fits,
                                         int count) {
  // var_x carries the verdict, since no other verdict reads it. A rejected fit has 0 there already.
  for_each(team, count, [&](int i) {
    if (is_duplicate(config, fits, count, i)) fits.var_x[i] = 0;
  });
  team.barrier();
  int kept = 0;
  for_each_in_step(team, count, [&](int i, bool is_fit) {
    const auto fit = is_fit ? fits.row(i) : Row<PrimaryVertexFields>{};
    const int place = team.append(fit.var_x > 0, kept);
    if (fit.var_x > 0) fits.set_row(place, fit);
  });
  team.barrier();
  return kept;
}

/// Collective. `vertices` has a row for each seed.
template <class Model, bool Spills, class Team>
REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION Outcome fit_event_vertices(const Team& team, const VertexFitConfig& config,
                                                                  const typename Model::States& states,
                                                                  const Span<const float, AnyMemory>& seeds,
                                                                  const VertexRows& vertices, TrackCache& cache,
                                                                  const KeptTracks& spill = {}) {
  const auto count = static_cast<int>(seeds.size());
  const auto is_bad = [&](int seed) { return !(magnitude(seeds[seed]) < 1e7F); };
  if (any_of(team, count, is_bad)) return bad_input(Flaw::seed, first_of(team, count, is_bad));
  const ContestedTracks<Model, Squad::lanes, Spills> tracks{config, states, seeds, cache, spill};
  if (!tracks.is_within_limits()) return {Fault::too_large, static_cast<Index>(states.size()), Quantity::tracks};
  tracks.fill_cache(team);
  const Squad squad(team);
  squad.share(count, [&](int seed) {
    const auto fit = fit_seed(squad, tracks, seeds[seed]);
    if (squad.rank() == 0) vertices.set_row(seed, fit);
  });
  team.barrier();
  return {Fault::ok, static_cast<Index>(clean_up(team, config, vertices, count)), Quantity::vertex_seeds};
}

/// A row for each track of the batch. An event's last pack may run into rows that later events leave unused, as they
/// keep those tracks in their caches, or into the padding.
template <class Model>
struct VertexFitScratch {
  static constexpr std::size_t padding = 16;
  KeptTracks spill;

  KOKKOS_FUNCTION VertexFitScratch(ScratchCarver& carver, std::size_t tracks)
      : spill{carver.span<float>(KeptTracks::columns<Model::template Track> * (tracks + padding)).data(),
              tracks + padding} {}
};

template <template <template <class> class> class Fields, bool Spills>
struct FitPrimaryVertices {
  static constexpr const char* label = "reko::fit_primary_vertices";
  using Shared = TrackCache;
  VertexFitConfig config;
  ConstRagged<Fields, AnyMemory> tracks;
  VertexSeeds<AnyMemory> seeds;
  PrimaryVertices<AnyMemory> vertices;
  Index seed_capacity, vertex_capacity;
  KeptTracks spill;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& cache) const {
    const Index count = is_ok(status, event) ? seeds.counts[event] : 0;
    Outcome outcome;
    if (count > seed_capacity) {
      outcome = bad_input(Flaw::seed_count, count);
    } else if (count > 0) {
      const KeptTracks own{Spills ? spill.values + tracks.offsets[event] : nullptr, spill.stride};
      outcome = fit_event_vertices<VertexModel<Fields>, Spills>(
          team, config, tracks[event], seeds.z.slice(event * seed_capacity, count),
          vertices.rows.slice(event * vertex_capacity, count), cache, own);
    }
    report(team, status, event, outcome);
    if (team.rank() == 0) vertices.counts[event] = outcome.fault == Fault::ok ? outcome.count : 0;
  }
};

}  // namespace reko::detail
