// SPDX-License-Identifier: Apache-2.0
// PVFinder's track features, with a track in each lane.
#pragma once

#include <cstddef>

#include <reko/vertex/detail/perigee_track.hpp>
#include <reko/vertex/track_feature_config.hpp>
#include <reko/vertex/track_features.hpp>

namespace reko::detail {

template <class Real>
struct LanesOf {
  template <class>
  using Field = Real;
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION BeamTrack<Real> shrunk_in_gas(const GasRegion& gas, const BeamTrack<Real>& track) {
  const auto in_gas = track.z < gas.below_z;
  const Real shrink = in_gas ? as<Real>(1 / gas.scale) : as<Real>(1);
  return {track.x * shrink, track.y * shrink, in_gas ? gas.below_z + (track.z - gas.below_z) * shrink : track.z,
          track.tx,         track.ty,         in_gas ? track.weight * (gas.scale * gas.scale) : track.weight};
}

/// The error ellipsoid has the track's error across it, and that over its slope along it, up to a limit.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION auto features_of(const TrackFeatureConfig& config, const BeamTrack<Real>& at_beam) {
  constexpr float longest = 2048;  // times the error across the track
  constexpr float max_sigma_z = 2;
  constexpr float max_sigmas_from_beam = 4;

  const BeamTrack<Real> track = shrunk_in_gas(config.gas, at_beam);
  const Real slope2 = track.tx * track.tx + track.ty * track.ty;
  const Real flatness = greater(slope2, as<Real>(1 / (longest * longest)));
  const Real scale = track.weight * reciprocal(1 + slope2);
  const Real along = scale * (1 - flatness);
  const Real a = track.weight - along * track.tx * track.tx;
  const Real b = track.weight - along * track.ty * track.ty;
  const Real c = scale * (slope2 + flatness);  // weight - along, without the cancellation
  constexpr float max_chi2 = max_sigmas_from_beam * max_sigmas_from_beam;
  const auto selected =
      c > 1 / (max_sigma_z * max_sigma_z) && track.x * track.x * a < max_chi2 && track.y * track.y * b < max_chi2;
  const auto kept = [&](Real value) { return selected ? value : Real{}; };
  return TrackFeatureFields<LanesOf<Real>::template Field>{
      selected ? track.z + (PvGrid::z_min - config.grid_start) : as<Real>(Kokkos::Experimental::quiet_NaN_v<float>),
      kept(track.x),
      kept(track.y),
      kept(a),
      kept(b),
      kept(c),
      kept(-along * track.tx * track.ty),
      kept(-along * track.tx),
      kept(-along * track.ty)};
}

template <template <template <class> class> class Fields>
struct ComputeTrackFeatures {
  static constexpr const char* label = "reko::compute_track_features";
  TrackFeatureConfig config;
  const Index* track_count;
  ConstColumns<Fields, AnyMemory> states;
  TrackFeatureFields<Pointer> features;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t first) const {
    const std::size_t tracks = lesser<std::size_t>(*track_count, states.size());
    if (first >= tracks) return;
    const auto remaining = static_cast<int>(tracks - first);
    const auto own = features_of(config, load_beam_track<W>(config.beam, states, first, remaining));
    store<W>(features.z + first, own.z, remaining);
    store<W>(features.x + first, own.x, remaining);
    store<W>(features.y + first, own.y, remaining);
    store<W>(features.a + first, own.a, remaining);
    store<W>(features.b + first, own.b, remaining);
    store<W>(features.c + first, own.c, remaining);
    store<W>(features.d + first, own.d, remaining);
    store<W>(features.e + first, own.e, remaining);
    store<W>(features.f + first, own.f, remaining);
  }
};

}  // namespace reko::detail
