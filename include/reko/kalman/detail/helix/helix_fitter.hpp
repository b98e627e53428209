// SPDX-License-Identifier: Apache-2.0
// The helix fit, with a track in each lane. Three passes go in, out and in. Each leaves its predictions for the next,
// which therefore judges a hit by the hits on both sides. A hit that is left out does not even move the filter.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/scratch.hpp>
#include <reko/kalman/detail/helix/helix_lanes.hpp>
#include <reko/kalman/detail/helix/helix_seed.hpp>
#include <reko/kalman/detail/helix/referenced_filter.hpp>
#include <reko/kalman/helix_fit_config.hpp>

namespace reko::detail {

/// A hit's distance from a prediction, and the prediction's variance.
template <class Real>
struct alignas(lanes_of<Real> * 16) Miss {
  Real y, z, var_y, var_z;
};

struct HelixFitScratch {
  Miss<float>* misses;

  KOKKOS_FUNCTION HelixFitScratch(ScratchCarver& carver, std::size_t hits)
      : misses(carver.span<Miss<float>>(hits).data()) {}
};

template <class Real, int W, class Field, class Material, class Errors>
struct HelixFitter {
  using Reals = Pack<Real, W>;
  using Mask = MaskOf<Reals>;
  using Filter = ReferencedFilter<Reals>;

  const HelixFitConfig& config;
  const Field& field;
  const Material& material;
  const Errors& errors;
  const FrameHitPointers& hits;
  std::uint8_t* hit_used;
  Miss<float>* misses;
  Reals mass;

  KOKKOS_FORCEINLINE_FUNCTION void fit(TrackLanes<W> tracks, const HelixStateOf<Real, Pointer>& states) const {
    const TrackLanes<W> whole = tracks;
    StateLanes<Real> refused{};
    refused.status = static_cast<int>(HelixStatus::bad_hits);
    for (int i = 0; i < tracks.tracks; ++i) {
      const int leg = first_leg(lane(tracks.first, i), lane(tracks.count, i));
      const bool enough = leg >= greater(config.min_hits, 3);
      set_lane(tracks.count, i, enough ? leg : 0);
      if (!enough) refused.write(0, states, lane(tracks.number, i));
    }
    const Ints<W> fitted = tracks.count;
    const int attempts = config.retry_scale > 0 ? 2 : 1;
    REKO_DETAIL_KEEP_LOOP
    for (int attempt = 0; attempt < attempts && any_lane(tracks.count > 0); ++attempt) {
      const StateLanes<Reals> result = try_fit(tracks, attempt > 0);
      for_each_lane(tracks.count > 0, [&](int i) { result.write(i, states, lane(tracks.number, i)); });
      tracks.count = result.status == 0 ? 0 : tracks.count;
    }
    for (int i = 0; i < tracks.tracks; ++i) {
      const bool failed = lane(fitted, i) == 0 || lane(tracks.count, i) > 0;
      for (int hit = failed ? 0 : lane(fitted, i); hit < lane(whole.count, i); ++hit) {
        hit_used[lane(whole.first, i) + hit] = failed ? 0 : 1;
      }
    }
  }

 private:
  static constexpr float no_prediction = 1e12F;  // mm^2
  static constexpr float full_weight_chi2 = 4;   // in the first pass, a hit beyond this pulls no harder
  static constexpr float gross_chi2 = 49;        // and one beyond this is left out

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_leg(int first, int count) const {
    int leg = count;
    for (int hit = count - 1; hit >= 0; --hit) leg = (hits.flags[first + hit] & later_leg_hit) != 0 ? hit : leg;
    return leg;
  }

  struct Attempt {
    TrackLanes<W> tracks;
    float scale;    ///< of the hits' variances
    Reals fixed_q;  ///< for the material of a track without a field, else 0

    /// Of the i-th hit of a pass.
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ints<W> row(int pass, int i) const {
      return tracks.row(pass == 1 ? broadcast<W>(i) : tracks.count - 1 - i);
    }
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION StateLanes<Reals> try_fit(const TrackLanes<W>& tracks, bool again) const {
    const HelixSeed<Reals> seed = HelixSeeder<Reals>(hits, tracks, again).in_field(field);
    Attempt attempt{tracks, again ? config.retry_scale : 1, Reals{}};
    attempt.tracks.count = seed.lever > 0 ? tracks.count : 0;
    Filter filter = start(seed, attempt);
    const int longest = attempt.tracks.longest();
    REKO_DETAIL_KEEP_LOOP
    for (int pass = 0; pass < 3; ++pass) {
      if (pass > 0) filter.restart();
      HitLanes<Reals> ahead = read_hits<Reals>(hits, attempt.row(pass, 0));  // so that a step need not wait for it
      REKO_DETAIL_KEEP_LOOP
      for (int i = 0; i < longest; ++i) {
        const HitLanes<Reals> hit = ahead;
        ahead = read_hits<Reals>(hits, attempt.row(pass, i + 1));
        visit(filter, attempt, pass, i, hit);
      }
    }

    const Reals outliers = convert<Reals>(tracks.count - filter.hits);
    Ints<W> status = unless(seed.lever > 0, HelixStatus::no_start, Ints<W>{});
    status =
        unless(filter.hits >= config.min_hits && outliers <= config.max_outlier_share * convert<Reals>(tracks.count),
               HelixStatus::too_many_outliers, status);
    status = unless(is_finite(filter.helix) && is_finite(filter.chi2) && is_positive(filter.covariance) &&
                        filter.covariance(2, 2) < 1 && magnitude(filter.helix.sin_phi) < steepest_step,
                    HelixStatus::bad_covariance, status);
    status = unless(magnitude(filter.helix.q_over_pt) <= config.max_q_over_pt, HelixStatus::too_soft, status);
    const Ints<W> parameters = attempt.fixed_q == 0 ? 5 : 4;
    return {filter.frame.alpha, filter.helix, filter.covariance, filter.chi2, 2 * filter.hits - parameters,
            filter.hits,        status};
  }

  /// The seed as a filter, with the errors that three hits and the field's spread give. A looser one would follow a run
  /// of wrong hits.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter start(const HelixSeed<Reals>& seed, Attempt& attempt) const {
    const HitLanes<Reals> hit = read_hits<Reals>(hits, seed.row);
    const Turn<Reals> global = turn_by(hit.alpha);
    const Mask bends = seed.bz != 0;
    const Reals q_per_k = reciprocal(curvature(as<Reals>(1), bends ? seed.bz : as<Reals>(1)));
    const Reals q = bends ? seed.curvature * q_per_k : Reals{};
    attempt.fixed_q = bends ? Reals{} : as<Reals>(1 / config.pt_without_field);

    const HitVariances<Reals> own =
        variances_of(errors, read_bytes<W>(hits.layer, seed.row), hit.z, seed.sin_phi, seed.tan_dip);
    const Reals var_y = attempt.scale * own.y;
    const Reals var_z = attempt.scale * own.z;
    const Reals per_lever2 = reciprocal(seed.lever * seed.lever);
    const Reals k_error = seed.curvature * seed.spread / 16, sin_error = k_error * seed.lever / 4;
    const Reals var_q = (6 * var_y * per_lever2 * per_lever2 + k_error * k_error) * q_per_k * q_per_k;
    const auto covariance =
        Symmetric<Reals, 5>::diagonal({var_y, var_z, var_y * per_lever2 + sin_error * sin_error, var_z * per_lever2,
                                       bends ? var_q : as<Reals>(max_var_q_over_pt)});
    return {{hit.alpha, global},
            {hit.x, hit.y, hit.z, seed.sin_phi, seed.tan_dip, q},
            covariance,
            seed.sin_phi,
            seed.tan_dip,
            q,
            hit.z,
            Reals{},
            Ints<W>{}};
  }

  /// Offers the filter the i-th hit of a pass.
  KOKKOS_FORCEINLINE_FUNCTION void visit(Filter& filter, const Attempt& attempt, int pass, int i,
                                         const HitLanes<Reals>& hit) const {
    const auto exists = i < attempt.tracks.count;
    const Ints<W> row = attempt.row(pass, i);
    const auto shared = (read_bytes<W>(hits.flags, row) & int{shared_hit}) != 0;
    const Miss<Reals> earlier = pass > 0 ? read_misses(row, exists) : Miss<Reals>{};

    Filter next = filter;
    const Mask arrived = next.move_to(hit, field, for_mass(material, mass), attempt.fixed_q, exists);
    next.covariance(1, 1) += hit.z * filter.hit_z < 0 ? as<Reals>(config.crossing_variance) : Reals{};
    const Miss<Reals> miss{arrived ? hit.y - next.helix.y : Reals{}, arrived ? hit.z - next.helix.z : Reals{},
                           arrived ? next.covariance(0, 0) : as<Reals>(no_prediction),
                           arrived ? next.covariance(1, 1) : as<Reals>(no_prediction)};
    HitVariances<Reals> own = variances_of(errors, read_bytes<W>(hits.layer, row), hit.z, next.sin_phi, next.tan_dip);
    own = {attempt.scale * (shared ? config.shared_scale * (own.y + config.shared_variance) : own.y),
           attempt.scale * (shared ? config.shared_scale * (own.z + config.shared_variance) : own.z)};

    const Mask belongs = pass == 0 ? soften(miss, own) : agrees(miss, earlier, own, shared);
    const Mask passable = next.update(hit, own);
    const Mask used = exists && arrived && belongs && passable;
    filter = choose(used, next, filter);
    for_each_lane(exists, [&](int l) {
      if (pass == 2) {
        hit_used[lane(row, l)] = lane(used, l) ? 1 : 0;
      } else {
        misses[lane(row, l)] = {static_cast<float>(lane(miss.y, l)), static_cast<float>(lane(miss.z, l)),
                                static_cast<float>(lane(miss.var_y, l)), static_cast<float>(lane(miss.var_z, l))};
      }
    });
  }

  /// Only where `exists`: other lanes' rows may be another thread's.
  template <class Exists>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Miss<Reals> read_misses(Ints<W> row, const Exists& exists) const {
    Miss<Reals> all{};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < W; ++i) {
      const Miss<float> one = lane(exists, i) ? misses[lane(row, i)] : Miss<float>{0, 0, 1, 1};
      set_lane(all.y, i, one.y);
      set_lane(all.z, i, one.z);
      set_lane(all.var_y, i, one.var_y);
      set_lane(all.var_z, i, one.var_z);
    }
    return all;
  }

  /// Huber's weights: a filter that only refused hits could not recover from a wrong start.
  KOKKOS_FORCEINLINE_FUNCTION static Mask soften(const Miss<Reals>& miss, HitVariances<Reals>& own) {
    const Reals chi2_y = miss.y * miss.y * reciprocal(miss.var_y + own.y);
    const Reals chi2_z = miss.z * miss.z * reciprocal(miss.var_z + own.z);
    const Reals excess = square_root(greater(greater(chi2_y, chi2_z) * (1 / full_weight_chi2), as<Reals>(1))) - 1;
    own = {own.y + excess * (miss.var_y + own.y), own.z + excess * (miss.var_z + own.z)};
    return chi2_y < gross_chi2 && chi2_z < gross_chi2;
  }

  template <class Shared>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Mask agrees(const Miss<Reals>& a, const Miss<Reals>& b,
                                                        const HitVariances<Reals>& own, const Shared& shared) const {
    const Reals cut = shared ? as<Reals>(config.shared_outlier_chi2) : as<Reals>(config.outlier_chi2);
    return within(cut, a.y, a.var_y, b.y, b.var_y, own.y) && within(cut, a.z, a.var_z, b.z, b.var_z, own.z);
  }
  /// Whether the weighted mean of two residuals passes a cut on its chi2.
  KOKKOS_FORCEINLINE_FUNCTION static Mask within(Reals cut, Reals a, Reals var_a, Reals b, Reals var_b, Reals var_hit) {
    const Reals per_sum = reciprocal(var_a + var_b);
    const Reals mean = (a * var_b + b * var_a) * per_sum;
    return mean * mean < cut * (var_a * var_b * per_sum + var_hit);
  }
};

template <class Real, class Field, class Material, class Errors>
struct FitHelices {
  static constexpr const char* label = "reko::fit_helices";
  HelixFitConfig config;
  Field field;
  Material material;
  Errors errors;
  TrackBatch batch;
  HelixStateOf<Real, Pointer> states;
  std::uint8_t* hit_used;
  Miss<float>* misses;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t track) const {
    const TrackLanes<W> tracks = batch.lanes_by_length<W>(track);
    if (tracks.tracks == 0) return;
    HelixFitter<Real, W, Field, Material, Errors>{
        config,          field,    material, errors,
        batch.hits.rows, hit_used, misses,   read_masses<Pack<Real, W>>(batch.masses, tracks.number)}
        .fit(tracks, states);
  }
};

}  // namespace reko::detail
