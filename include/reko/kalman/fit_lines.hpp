// SPDX-License-Identifier: Apache-2.0
// Straight-line fits with multiple scattering. A track's hits must be in order of z, rising or falling.
#pragma once

#include <cmath>
#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/kalman/detail/line/line_kernels.hpp>
#include <reko/kalman/line_fit_config.hpp>
#include <reko/kalman/line_state.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const LineFitConfig& config) {
  const detail::Require require("LineFitConfig");
  require.that(config.hit_error >= 1e-6F && config.hit_error <= 1e6F, "hit_error must be from 1e-6 to 1e6");
  require.that(
      config.scattering >= 0 && config.scattering <= 1 && config.slope_scattering >= 0 && config.slope_scattering <= 1,
      "scattering and slope_scattering must be from 0 to 1");
  require.that(config.scattering_at_1_gev >= 0 && config.scattering_at_1_gev <= 1,
               "scattering_at_1_gev must be from 0 to 1");
  require.that(std::isfinite(config.beam_x) && std::isfinite(config.beam_y), "the beam's position must be finite");
}

/// One track's state where it comes closest to the beam. Beyond its hits, it has scattered once more at the nearest;
/// between them, it is the smoothed state. hits.id is not read. A positive `momentum`, in GeV, sets the scattering from
/// config.scattering_at_1_gev, unless that is 0; for a slow particle, pass its momentum times its speed.
template <class Real = float>
KOKKOS_FUNCTION LineStateOf<Real, Value> fit_line_to_beam(const LineFitConfig& config,
                                                          const ConstColumns<TrackHitFields, AnyMemory>& hits,
                                                          float momentum = 0) {
  return detail::fit_one<Real>(config, {true, 0}, hits, momentum);
}

/// The same at a plane. At a hit's own z, the slopes are those beyond the hit, or for the lowest hit those below it.
template <class Real = float>
KOKKOS_FUNCTION LineStateOf<Real, Value> fit_line_to_plane(const LineFitConfig& config, float z,
                                                           const ConstColumns<TrackHitFields, AnyMemory>& hits,
                                                           float momentum = 0) {
  return detail::fit_one<Real>(config, {false, z}, hits, momentum);
}

namespace detail {

template <class Exec, template <template <class> class> class Fields, class Memory>
void fit_lines(const Exec& exec, const Require& require, const LineFitConfig& config, LineTarget target,
               const Span<const Index, AnyMemory>& track_offsets,
               const ConstRagged<TrackHitFields, AnyMemory>& track_hits, const Columns<Fields, Memory>& states,
               const Span<const float, AnyMemory>& momenta) {
  using Real = std::remove_pointer_t<decltype(states.x)>;
  static_assert(std::is_base_of_v<LineStateOf<Real, Pointer>, Columns<Fields, Memory>>,
                "reko: states must be Columns of LineStateFields or DoubleLineStateFields");
  assert_reachable<MemoryOf<Exec>, Memory>();
  validate(config);
  require.bound("track_offsets", track_offsets);
  require.at_least("the number of track_offsets", track_offsets.size(), 1);
  auto positions = track_hits;  // the ids are not read, so they may be null
  positions.rows.id = track_hits.offsets.data();
  require.ragged("track_hits", positions, track_hits.segments());
  require.bound("states", states);
  require.at_least("the size of states", states.size(), track_hits.segments());
  require.bound("momenta", momenta);
  if (momenta.size() > 0) {
    require.at_least("the number of momenta", momenta.size(), track_hits.segments());
    require.that(config.scattering_at_1_gev > 0, "momenta need scattering_at_1_gev");
  }
  const Index* track_count = track_offsets.data() + track_offsets.size() - 1;
  launch_packs<Real>(
      exec, track_hits.segments(),
      FitLines<Real>{config, target, track_count, track_hits, momenta.size() > 0 ? momenta.data() : nullptr, states});
}

}  // namespace detail

/// fit_line_to_beam() for each track, in the scalar type of `states`. The last of `track_offsets` is the number of
/// tracks; later rows of `states` are left as they were. Needs no workspace, and each fit has its own status.
/// `momenta` has one for each track, or is empty.
template <class Exec, template <template <class> class> class Fields, class Memory>
void fit_lines_to_beam(const Exec& exec, const LineFitConfig& config,
                       const Span<const Index, MemoryOf<Exec>>& track_offsets,
                       const ConstRagged<TrackHitFields, MemoryOf<Exec>>& track_hits,
                       const Columns<Fields, Memory>& states, const Span<const float, MemoryOf<Exec>>& momenta = {}) {
  detail::fit_lines(exec, detail::Require("fit_lines_to_beam"), config, {true, 0}, track_offsets, track_hits, states,
                    momenta);
}

/// fit_line_to_plane() for each track, likewise.
template <class Exec, template <template <class> class> class Fields, class Memory>
void fit_lines_to_plane(const Exec& exec, const LineFitConfig& config, float z,
                        const Span<const Index, MemoryOf<Exec>>& track_offsets,
                        const ConstRagged<TrackHitFields, MemoryOf<Exec>>& track_hits,
                        const Columns<Fields, Memory>& states, const Span<const float, MemoryOf<Exec>>& momenta = {}) {
  detail::fit_lines(exec, detail::Require("fit_lines_to_plane"), config, {false, z}, track_offsets, track_hits, states,
                    momenta);
}

}  // namespace reko
