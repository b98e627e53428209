// SPDX-License-Identifier: Apache-2.0
// The full fit of tracks in a solenoid. It needs no seed, and leaves out hits that do not belong.
// A track's hits are in order of flight, and it crosses each hit's plane towards +x.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <reko/core/detail/require.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/core/limits.hpp>
#include <reko/kalman/detail/helix/helix_fitter.hpp>
#include <reko/kalman/detail/helix/helix_launch.hpp>
#include <reko/kalman/frame_hits.hpp>
#include <reko/kalman/helix_fit_config.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/kalman/hit_errors.hpp>
#include <reko/math/field.hpp>
#include <reko/math/material.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const HelixFitConfig& config) {
  const detail::Require require("HelixFitConfig");
  require.that(config.outlier_chi2 > 0 && config.shared_outlier_chi2 > 0,
               "outlier_chi2 and shared_outlier_chi2 must be positive");
  require.that(config.shared_scale > 0 && std::isfinite(config.shared_scale),
               "shared_scale must be finite and positive");
  require.that(config.shared_variance >= 0 && config.crossing_variance >= 0 && config.retry_scale >= 0 &&
                   std::isfinite(config.shared_variance + config.crossing_variance + config.retry_scale),
               "shared_variance, crossing_variance and retry_scale must be finite and not negative");
  require.that(config.pt_without_field >= 1e-3F && config.pt_without_field <= 1e6F,
               "pt_without_field must be from 1e-3 to 1e6");
  require.that(config.min_hits >= 3, "min_hits must be at least 3");
  require.that(config.max_outlier_share >= 0 && config.max_outlier_share <= 1, "max_outlier_share must be from 0 to 1");
  require.that(config.max_q_over_pt > 0, "max_q_over_pt must be positive");
}

/// One track's state at its first used hit. The fit ends before the first later_leg_hit. `hit_used` becomes 0 for an
/// outlier and for all hits of a fit that fails, and else 1. It needs a byte for each hit, and `workspace` 16; with
/// less the status is bad_hits. The track's mass is the material's.
template <class Real = float, class Field, class Material, class Errors>
KOKKOS_FUNCTION HelixStateOf<Real, Value> fit_helix(const HelixFitConfig& config, const Field& field,
                                                    const Material& material, const Errors& errors,
                                                    const ConstColumns<FrameHitFields, AnyMemory>& hits,
                                                    const Span<std::uint8_t, AnyMemory>& hit_used,
                                                    const Workspace<AnyMemory>& workspace) {
  const bool fits = hits.size() <= detail::max_helix_hits && hits.size() <= hit_used.size() &&
                    hits.size() * sizeof(detail::Miss<float>) <= workspace.bytes();
  auto* misses = reinterpret_cast<detail::Miss<float>*>(workspace.data());
  HelixStateOf<Real, Value> s{};
  detail::HelixFitter<Real, 1, Field, Material, Errors>{config, field,           material, errors,
                                                        hits,   hit_used.data(), misses,   0}
      .fit({0, fits ? static_cast<int>(hits.size()) : 0, 0, 1},
           {&s.alpha, &s.helix, &s.covariance, &s.chi2, &s.ndf, &s.hits, &s.status});
  return s;
}

/// For track_hits with a capacity of up to limits.rows: 16 bytes a hit.
template <class Exec>
std::size_t fit_helices_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::HelixFitScratch>(limits.rows);
}

/// fit_helix() for each track, in the scalar type of `states`. The last of `track_offsets` is the number of tracks;
/// later rows of `states` are left as they were, and so is `hit_used` outside the tracks. Tracks whose offsets make
/// them overlap get unspecified results.
///
/// `masses` is empty, or has one for each track, in GeV. One that is not a positive number stands for the material's.
/// If `chosen` is not empty, only the tracks that it lists, once each, are fitted, and the last of `track_offsets` is
/// the length of that list.
template <class Exec, class Field, class Material, class Errors, template <template <class> class> class Fields,
          class Memory>
void fit_helices(const Exec& exec, const HelixFitConfig& config, const Field& field, const Material& material,
                 const Errors& errors, const Span<const Index, MemoryOf<Exec>>& track_offsets,
                 const ConstRagged<FrameHitFields, MemoryOf<Exec>>& track_hits, const Columns<Fields, Memory>& states,
                 const Span<std::uint8_t, MemoryOf<Exec>>& hit_used, const Workspace<MemoryOf<Exec>>& workspace,
                 const Span<const float, MemoryOf<Exec>>& masses = {},
                 const Span<const Index, MemoryOf<Exec>>& chosen = {}) {
  using Real = detail::RealOfStates<Fields<Pointer>>;
  const detail::Require require("fit_helices");
  validate(config);
  detail::check_model(require, field);
  detail::check_model(require, material);
  detail::check_model(require, errors);
  detail::TrackBatch batch = detail::checked_batch<Exec>(require, track_offsets, track_hits, states, masses);
  require.bound("chosen", chosen);
  batch.chosen = chosen;
  require.bound("hit_used", hit_used);
  require.at_least("the size of hit_used", hit_used.size(), track_hits.rows.size());
  const auto scratch = detail::carve<detail::HelixFitScratch>(require, workspace, track_hits.rows.size());
  detail::launch_tracks<Real>(exec, track_hits.segments(),
                              detail::FitHelices<Real, Field, Material, Errors>{
                                  config, field, material, errors, batch, states, hit_used.data(), scratch.misses});
}

}  // namespace reko
