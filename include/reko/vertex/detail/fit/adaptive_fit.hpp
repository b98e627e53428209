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

/// Over the tracks that are used.
template <class Model>
struct VertexSums {
  float used, tracks;
  typename Model::template Sums<float> terms;
};

template <class Tracks>
KOKKOS_FORCEINLINE_FUNCTION auto sum_tracks(const Squad& squad, const Tracks& tracks, float seed_z, float x, float y,
                                            float z) {
  using Model = typename Tracks::Model;
  using Real = Floats<Squad::lanes>;
  const float no_vertex = likelihood(tracks.config.half_weight_chi2);
  Real used_tracks{}, shares{};
  typename Model::template Sums<Real> terms{};
  const auto is_used = [&](const typename Tracks::Track& track) {
    return both(track.weight > 0, Model::miss_of(track, x, y, z).chi2 < tracks.config.max_chi2);
  };
  const auto has_used = [&](int pack) { return any_lane(is_used(tracks.at(pack * Squad::lanes))); };
  squad.for_each_wanted((tracks.size() + Squad::lanes - 1) / Squad::lanes, has_used, [&](int pack) {
    const int first = pack * Squad::lanes;
    const auto track = tracks.at(first);
    const auto miss = Model::miss_of(track, x, y, z);
    const auto used = is_used(track);
    const Real claim = likelihood(miss.chi2);
    const Real share = claim * reciprocal(no_vertex + claim + tracks.rival_claims(first, track, seed_z));
    used_tracks += used ? as<Real>(1) : Real{};
    shares += used ? share : Real{};
    Model::add(terms, track, miss, used ? share : Real{});
  });
  VertexSums<Model> sums{squad.sum(used_tracks), squad.sum(shares), {}};
  for_each_member<Model::template Sums>([&](auto i) {
    member_of<Model::template Sums>(sums.terms, i) = squad.sum(member_of<Model::template Sums>(terms, i));
  });
  return sums;
}

/// For a whole squad. A vertex that is rejected has no tracks.
template <class Tracks>
KOKKOS_FORCEINLINE_FUNCTION Row<PrimaryVertexFields> fit_seed(const Squad& squad, const Tracks& tracks, float seed_z) {
  const VertexFitConfig& config = tracks.config;
  const BeamLine& beam = config.beam;
  const float beam_weight = config.beam_width > 0 ? reciprocal(config.beam_width * config.beam_width) : 0;
  float x = 0, y = 0, z = seed_z;
  for (int steps = 1;; ++steps) {
    const auto sums = sum_tracks(squad, tracks, seed_z, x, y, z);
    if (sums.used < static_cast<float>(z < config.gas_below_z ? config.gas_min_tracks : config.min_tracks)) return {};
    const auto step = Tracks::Model::solve(sums.terms, x, y, beam_weight);
    if (!step.ok) return {};
    x += step.dx;
    y += step.dy;
    z += step.dz;
    if (steps < config.max_steps && magnitude(step.dz) >= config.converged_step) continue;

    if (!(x * x + y * y < config.max_radius2)) return {};
    Row<PrimaryVertexFields> vertex{};
    vertex.x = x + beam.x + beam.tx * z;
    vertex.y = y + beam.y + beam.ty * z;
    vertex.z = z;
    vertex.tracks = sums.tracks;
    step.set_covariance(beam, vertex);
    const float limit = config.max_track_sigma_z;
    if (limit > 0 && vertex.var_z * vertex.tracks > limit * limit) return {};
    return vertex;
  }
}

}  // namespace reko::detail
