// SPDX-License-Identifier: Apache-2.0
// From fitted lines to PVFinder's input.
#pragma once

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/ragged.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/detail/pvfinder/feature_kernels.hpp>
#include <reko/vertex/track_feature_config.hpp>
#include <reko/vertex/track_features.hpp>

namespace reko {
namespace detail {

template <template <template <class> class> class Fields, class Exec>
void launch_track_features(const Exec& exec, const TrackFeatureConfig& config,
                           const ConstRagged<Fields, MemoryOf<Exec>>& tracks,
                           const Columns<TrackFeatureFields, MemoryOf<Exec>>& features) {
  const Require require("compute_track_features");
  validate(config);
  require.ragged("tracks", tracks, tracks.segments());
  require.bound("features", features);
  require.at_least("the size of features", features.size(), tracks.rows.size());
  launch_packs<float>(
      exec, tracks.rows.size(),
      ComputeTrackFeatures<Fields>{config, tracks.offsets.data() + tracks.segments(), tracks.rows, features});
}

}  // namespace detail

/// The features of a state, which may be at any z. A track is selected if 1 / sqrt(c) < 2 mm, |x| sqrt(a) < 4 and
/// |y| sqrt(b) < 4. One that is not, whose fit failed, whose variance is not positive or that is not finite has a z of
/// NaN, and zeros elsewhere. All this applies after a track in the GasRegion has been scaled.
KOKKOS_INLINE_FUNCTION Row<TrackFeatureFields> track_features(const TrackFeatureConfig& config,
                                                              const Row<LineStateFields>& state) {
  const auto own = detail::features_of(config, detail::beam_track(config.beam, state));
  return {own.z, own.x, own.y, own.a, own.b, own.c, own.d, own.e, own.f};
}

/// track_features() for each track, into the same row of `features`, so that the events' offsets serve for both. Only
/// the last offset is read; later rows are left as they were. Needs no workspace and no status.
template <class Exec>
void compute_track_features(const Exec& exec, const TrackFeatureConfig& config,
                            const ConstRagged<LineStateFields, MemoryOf<Exec>>& tracks,
                            const Columns<TrackFeatureFields, MemoryOf<Exec>>& features) {
  detail::launch_track_features<LineStateFields>(exec, config, tracks, features);
}

/// The same for perigees, about the line along z through config.beam's x and y. Each counts as a line with its z, its
/// error of z, and its distance from the beam in errors. A slope above 0.3 counts as 0.3.
template <class Exec, template <class> class Field, class Memory>
void compute_track_features(const Exec& exec, const TrackFeatureConfig& config,
                            const BasicRagged<PerigeeFields, Field, Memory>& tracks,
                            const Columns<TrackFeatureFields, MemoryOf<Exec>>& features) {
  detail::launch_track_features<PerigeeFields>(exec, config, tracks, features);
}

}  // namespace reko
