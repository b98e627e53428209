// SPDX-License-Identifier: Apache-2.0
// One event's tracks as the vertex fit reads them, each with the claim that the seeds have on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numbers>

#include <reko/core/detail/loops.hpp>
#include <reko/vertex/detail/fit/perigee_model.hpp>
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

/// A column for each member of a Track, and one for its claims, `stride` apart.
struct KeptTracks {
  template <template <class> class Track>
  static constexpr int columns = static_cast<int>(track_members<Track>) + 1;
  float* values;
  std::size_t stride;

  template <template <class> class Track, int W>
  KOKKOS_FORCEINLINE_FUNCTION void put(int first, const Track<Floats<W>>& track, Floats<W> claims) const {
    for_each_member<Track>(
        [&](auto i) { store<W>(values + decltype(i)::value * stride + first, member_of<Track>(track, i)); });
    store<W>(values + track_members<Track> * stride + first, claims);
  }
  template <template <class> class Track, int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Track<Floats<W>> track(int first) const {
    Track<Floats<W>> own;
    for_each_member<Track>(
        [&](auto i) { member_of<Track>(own, i) = load<W>(values + decltype(i)::value * stride + first); });
    return own;
  }
  template <template <class> class Track, int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Floats<W> claims(int first) const {
    return load<W>(values + track_members<Track> * stride + first);
  }
};

/// The first tracks of an event, in fast memory: 768 lines, or 592 perigees.
struct TrackCache {
  static constexpr int size = 7 * 768;
  float values[size];
};

/// Read in packs of W, from multiples of W. A track that is not to be used, or is past the end, has a weight of 0.
/// Those beyond the cache are kept in `spill` if Spills, and are otherwise worked out again at each reading.
template <class Kind, int W, bool Spills>
struct ContestedTracks {
  using Model = Kind;
  using Track = typename Model::template Track<Floats<W>>;
  static constexpr int cached = TrackCache::size / KeptTracks::columns<Model::template Track> / 16 * 16;
  static_assert(cached % W == 0);

  const VertexFitConfig& config;
  const typename Model::States& states;
  Span<const float, AnyMemory> seeds;
  TrackCache& cache;
  KeptTracks spill;

  /// Whether the work is bounded. Each step meets every seed with every track, and a track that is not kept then meets
  /// every seed again.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_within_limits() const {
    const std::uint64_t count = seeds.size(), again = Spills ? 0 : greater(size() - cached, 0);
    return count * (states.size() + count) <= 1U << 23U && count * count * again <= 1U << 27U;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return static_cast<int>(states.size()); }

  /// Collective, and ends with a barrier.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fill_cache(const Team& team) const {
    for_each(team, ((Spills ? size() : lesser(size(), int{cached})) + W - 1) / W, [&](int pack) {
      const int first = pack * W;
      const auto track = from_states(first);
      const Floats<W> claims = sum_claims(track);
      if (!Spills || first < cached) return in_cache().template put<Model::template Track, W>(first, track, claims);
      spill.template put<Model::template Track, W>(first, track, claims);
    });
    team.barrier();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Track at(int first) const {
    if (first >= cached) return Spills ? spill.template track<Model::template Track, W>(first) : from_states(first);
    return in_cache().template track<Model::template Track, W>(first);
  }

  /// The sum of the likelihoods that `track`, which is at(first), comes from each seed but the one at `seed_z`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Floats<W> rival_claims(int first, const Track& track, float seed_z) const {
    const Floats<W> all = first < cached ? in_cache().template claims<Model::template Track, W>(first)
                          : Spills       ? spill.template claims<Model::template Track, W>(first)
                                         : sum_claims(track);
    return greater(all - claim(track, seed_z), Floats<W>{});
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION KeptTracks in_cache() const { return {cache.values, cached}; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Track from_states(int first) const {
    auto track = Model::template read<W>(config.beam, states, first, size() - first);
    track.weight = track.z > config.z_min && track.z < config.z_max ? track.weight : Floats<W>{};
    return track;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Floats<W> claim(const Track& track, float seed_z) {
    return likelihood(Model::miss_of(track, 0, 0, seed_z).chi2);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Floats<W> sum_claims(const Track& track) const {
    Floats<W> sum{};
    for (std::size_t seed = 0; seed < seeds.size(); ++seed) sum += claim(track, seeds[seed]);
    return sum;
  }
};

}  // namespace reko::detail
