// SPDX-License-Identifier: Apache-2.0
// The adaptive fit of one seed.
#pragma once

#include <reko/core/detail/wave.hpp>
#include <reko/vertex/detail/fit/contested_tracks.hpp>
#include <reko/vertex/primary_vertices.hpp>

namespace reko::detail {

/// The threads of a team that fit one seed together: a wave on a GPU, and one thread with its lanes on a CPU. The order
/// of a sum therefore does not depend on how many of them a team has.
class Squad {
 public:
  static constexpr int lanes = host_lanes;
#if defined(REKO_DETAIL_ON_GPU) || defined(REKO_DETAIL_EMULATED_WAVE)
  static constexpr int widest = wave_width;
#else
  static constexpr int widest = 1;
#endif
  static constexpr bool alone = false;  // so that for_each_where() needs no collective call

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION explicit Squad(const Team& team)
      : size_(team.size() >= widest ? widest : 1), team_rank_(team.rank()), team_size_(team.size()) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return widest == 1 ? 1 : size_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rank() const { return team_rank_ & (size() - 1); }

  /// body(i) for each i that is wanted(i), shared out among the squad's threads. Listing them first pays on a GPU only.
  template <class Wanted, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_wanted(int count, const Wanted& wanted, const Body& body) const {
    if constexpr (widest > 1) {
      for_each_where(*this, count, wanted, body);
    } else {
      for (int i = 0; i < count; ++i) {
        if (wanted(i)) body(i);
      }
    }
  }

  /// body(i) for each i in [0, count), shared out among the team's squads.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void share(int count, const Body& body) const {
    for (int i = team_rank_ / size(); i < count; i += team_size_ / size()) body(i);
  }

  /// The same bits in every thread, as each step adds the same two numbers on both sides.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float sum(const Floats<lanes>& values) const {
    const float own = across_lanes<float, lanes>(values, Sum{});
    return size() == 1 ? own : wave_reduce(own, rank(), Sum{});
  }

 private:
  int size_, team_rank_, team_size_;
};

/// Over the tracks that are used, with w a track's adaptive weight over its variance and r its miss.
template <class Real>
struct VertexSums {
  Real used, tracks;
  Real w, w_tx, w_ty, w_t2;
  Real w_rx, w_ry, w_rt;
};

template <class Tracks>
KOKKOS_FORCEINLINE_FUNCTION VertexSums<float> sum_tracks(const Squad& squad, const Tracks& tracks, float seed_z,
                                                         float x, float y, float z) {
  using Real = Floats<Squad::lanes>;
  const float no_vertex = likelihood(tracks.config.half_weight_chi2);
  VertexSums<Real> own{};
  const auto is_used = [&](const BeamTrack<Real>& track) {
    return both(track.weight > 0, miss_of(track, x, y, z).chi2 < tracks.config.max_chi2);
  };
  const auto has_used = [&](int pack) { return any_lane(is_used(tracks.at(pack * Squad::lanes))); };
  squad.for_each_wanted((tracks.size() + Squad::lanes - 1) / Squad::lanes, has_used, [&](int pack) {
    const int first = pack * Squad::lanes;
    const BeamTrack<Real> track = tracks.at(first);
    const VertexMiss<Real> miss = miss_of(track, x, y, z);
    const auto used = is_used(track);
    const Real claim = likelihood(miss.chi2);
    const Real share = claim * reciprocal(no_vertex + claim + tracks.rival_claims(first, track, seed_z));
    const Real w = used ? share * track.weight : Real{};
    own.used += used ? as<Real>(1) : Real{};
    own.tracks += used ? share : Real{};
    own.w += w;
    own.w_tx += w * track.tx;
    own.w_ty += w * track.ty;
    own.w_t2 += w * (track.tx * track.tx + track.ty * track.ty);
    own.w_rx += w * miss.x;
    own.w_ry += w * miss.y;
    own.w_rt += w * (miss.x * track.tx + miss.y * track.ty);
  });
  return {squad.sum(own.used), squad.sum(own.tracks), squad.sum(own.w),    squad.sum(own.w_tx), squad.sum(own.w_ty),
          squad.sum(own.w_t2), squad.sum(own.w_rx),   squad.sum(own.w_ry), squad.sum(own.w_rt)};
}

/// For a whole squad. A vertex that is rejected has no tracks. As x and y have equal weights, eliminating them from the
/// normal equations leaves one equation for z, whose coefficient is the spread of the slopes about their mean.
template <class Tracks>
KOKKOS_FORCEINLINE_FUNCTION Row<PrimaryVertexFields> fit_seed(const Squad& squad, const Tracks& tracks, float seed_z) {
  constexpr float min_spread = 1e-5F;  // as a share of the slopes' squares: below it lies only rounding
  const VertexFitConfig& config = tracks.config;
  const BeamLine& beam = config.beam;
  float x = 0, y = 0, z = seed_z;
  for (int step = 1;; ++step) {
    const VertexSums<float> sums = sum_tracks(squad, tracks, seed_z, x, y, z);
    if (sums.used < static_cast<float>(z < config.gas_below_z ? config.gas_min_tracks : config.min_tracks)) return {};
    const float var_across = reciprocal(sums.w);
    const float mean_tx = sums.w_tx * var_across;
    const float mean_ty = sums.w_ty * var_across;
    const float spread = sums.w_t2 - mean_tx * sums.w_tx - mean_ty * sums.w_ty;
    if (!(spread > min_spread * sums.w_t2 && spread > 1e-20F)) return {};

    const float var_z = reciprocal(spread);
    const float dz = (sums.w_rt - mean_tx * sums.w_rx - mean_ty * sums.w_ry) * var_z;
    x += mean_tx * dz - sums.w_rx * var_across;
    y += mean_ty * dz - sums.w_ry * var_across;
    z += dz;
    if (step < config.max_steps && magnitude(dz) >= config.converged_step) continue;

    if (!(x * x + y * y < config.max_radius2)) return {};
    const float tx = mean_tx + beam.tx;
    const float ty = mean_ty + beam.ty;
    return {.x = x + beam.x + beam.tx * z,
            .y = y + beam.y + beam.ty * z,
            .z = z,
            .var_x = var_across + tx * tx * var_z,
            .var_y = var_across + ty * ty * var_z,
            .var_z = var_z,
            .cov_xy = tx * ty * var_z,
            .cov_xz = tx * var_z,
            .cov_yz = ty * var_z,
            .tracks = sums.tracks};
  }
}

}  // namespace reko::detail
