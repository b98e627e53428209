// SPDX-License-Identifier: Apache-2.0
// One event's tracks as the vertex fit reads them, each with the claim that the seeds have on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numbers>

#include <reko/core/detail/loops.hpp>
#include <reko/vertex/detail/beam_track.hpp>
#include <reko/vertex/vertex_fit_config.hpp>

namespace reko::detail {

/// exp(-chi2 / 2) for chi2 >= 0, to within 3e-7 plus rounding. Never below 2^-100, which is also what NaN gives.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real likelihood(Real chi2) {
  using Powers = Ints<lanes_of<Real>>;
  constexpr double ln2 = std::numbers::ln2;
  const Real halvings = lesser(chi2 * as<Real>(0.5 / ln2), as<Real>(100));
  const auto whole = convert<Powers>(halvings + 0.5F);
  const Real rest = (convert<Real>(whole) - halvings) * as<Real>(ln2);
  return same_bits<Real>((127 - whole) << 23) * polynomial(rest, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720);
}

/// From a track to a point, in the point's plane.
template <class Real>
struct VertexMiss {
  Real x, y, chi2;
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION VertexMiss<Real> miss_of(const BeamTrack<Real>& track, float x, float y, float z) {
  const Real dz = z - track.z;
  const Real rx = x - track.x - track.tx * dz;
  const Real ry = y - track.y - track.ty * dz;
  return {rx, ry, (rx * rx + ry * ry) * track.weight};
}

/// Columns of x, y, z, tx, ty, weight and claims, `stride` apart.
struct KeptTracks {
  static constexpr int columns = 7;
  float* values;
  std::size_t stride;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void put(int first, const BeamTrack<Floats<W>>& track, Floats<W> claims) const {
    const Floats<W> row[columns]{track.x, track.y, track.z, track.tx, track.ty, track.weight, claims};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < columns; ++i) store<W>(values + i * stride + first, row[i]);
  }
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION BeamTrack<Floats<W>> track(int first) const {
    const auto column = [&](int i) { return load<W>(values + i * stride + first); };
    return {column(0), column(1), column(2), column(3), column(4), column(5)};
  }
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Floats<W> claims(int first) const {
    return load<W>(values + (columns - 1) * stride + first);
  }
};

/// The first tracks of an event, in fast memory.
struct TrackCache {
  static constexpr int rows = 768;
  float values[KeptTracks::columns * rows];

  KOKKOS_FORCEINLINE_FUNCTION KeptTracks kept() { return {values, rows}; }
};

/// Read in packs of W, from multiples of W. A track that is not to be used, or is past the end, has a weight of 0.
/// Those beyond the cache are kept in `spill` if Spills, and are otherwise worked out again at each reading.
template <int W, bool Spills>
struct ContestedTracks {
  static_assert(TrackCache::rows % W == 0);

  const VertexFitConfig& config;
  const LineStates& states;
  Span<const float, AnyMemory> seeds;
  TrackCache& cache;
  KeptTracks spill;

  /// Whether the work is bounded. Each step meets every seed with every track, and a track that is not kept then meets
  /// every seed again.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_within_limits() const {
    const std::uint64_t count = seeds.size(), again = Spills ? 0 : greater(size() - TrackCache::rows, 0);
    return count * (states.size() + count) <= 1U << 23U && count * count * again <= 1U << 27U;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return static_cast<int>(states.size()); }

  /// Collective, and ends with a barrier.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fill_cache(const Team& team) const {
    for_each(team, ((Spills ? size() : lesser(size(), int{TrackCache::rows})) + W - 1) / W, [&](int pack) {
      const int first = pack * W;
      const auto track = from_states(first);
      const Floats<W> claims = sum_claims(track);
      if (!Spills || first < TrackCache::rows) return cache.kept().template put<W>(first, track, claims);
      spill.template put<W>(first, track, claims);
    });
    team.barrier();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION BeamTrack<Floats<W>> at(int first) const {
    if (first >= TrackCache::rows) return Spills ? spill.template track<W>(first) : from_states(first);
    return cache.kept().template track<W>(first);
  }

  /// The sum of the likelihoods that `track`, which is at(first), comes from each seed but the one at `seed_z`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Floats<W> rival_claims(int first, const BeamTrack<Floats<W>>& track,
                                                                   float seed_z) const {
    const Floats<W> all = first < TrackCache::rows ? cache.kept().template claims<W>(first)
                          : Spills                 ? spill.template claims<W>(first)
                                                   : sum_claims(track);
    return greater(all - claim(track, seed_z), Floats<W>{});
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION BeamTrack<Floats<W>> from_states(int first) const {
    auto track = load_beam_track<W>(config.beam, states, first, size() - first);
    track.weight = track.z > config.z_min && track.z < config.z_max ? track.weight : Floats<W>{};
    return track;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Floats<W> claim(const BeamTrack<Floats<W>>& track, float seed_z) {
    return likelihood(miss_of(track, 0, 0, seed_z).chi2);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Floats<W> sum_claims(const BeamTrack<Floats<W>>& track) const {
    Floats<W> sum{};
    for (std::size_t seed = 0; seed < seeds.size(); ++seed) sum += claim(track, seeds[seed]);
    return sum;
  }
};

}  // namespace reko::detail
