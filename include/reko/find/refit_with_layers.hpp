// SPDX-License-Identifier: Apache-2.0
// The fit of a track's own hits together with those that it found in the layers inside and outside its chamber.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/find/detail/prolongation/layer_refit.hpp>
#include <reko/find/sparse_layers.hpp>
#include <reko/kalman/fit_helices.hpp>

namespace reko {

/// The arguments and results of fit_helices().
template <class Memory>
struct FittedHelices {
  Span<const Index, Memory> track_offsets;
  ConstRagged<FrameHitFields, Memory> hits;
  ConstColumns<HelixStateFields, Memory> states;
  Span<const std::uint8_t, Memory> hit_used;
};

/// The layers and the result of prolong_tracks(). Left empty, it stands for no layers.
template <class Memory>
struct Prolonged {
  SparseLayers<Memory> layers;
  ConstColumns<LayerMatchFields, Memory> found;
};

namespace detail {

template <class Memory>
LayersOfTracks require_prolonged(const Require& require, const Prolonged<Memory>& prolonged, std::size_t events,
                                 std::size_t tracks) {
  if (prolonged.layers.geometry.layers.size() == 0) return {};
  require.bound("found", prolonged.found);
  require.at_least("the size of found", prolonged.found.size(), tracks);
  return {require_layers(require, prolonged.layers, events), prolonged.layers.hits, prolonged.found};
}

}  // namespace detail

/// Gives each track's state nearest the beam, where x and sin_phi are 0, after all the layers that it meets on the way
/// in. The models and `masses` are those of the fit. No hit is rejected.
///
/// A track with no hit in the layers gets bad_hits, one that cannot reach such a hit too_steep, and a failed fit keeps
/// its status. Rows of flagged events, and those beyond the last track, are left as they were.
template <class Exec, class Field, class Errors>
void refit_with_layers(const Exec& exec, const HelixFitConfig& config, const Field& field,
                       const UniformMaterial& material, const Errors& errors,
                       const FittedHelices<MemoryOf<Exec>>& tracks, const Prolonged<MemoryOf<Exec>>& inner,
                       const Prolonged<MemoryOf<Exec>>& outer, const TrackTiming<MemoryOf<Exec>>& timing,
                       const Columns<HelixStateFields, MemoryOf<Exec>>& at_beam, const Status<MemoryOf<Exec>>& status,
                       const Span<const float, MemoryOf<Exec>>& masses = {}) {
  const detail::Require require("refit_with_layers");
  const std::size_t events = status.size(), count = tracks.hits.segments();
  validate(config);
  detail::check_model(require, field);
  detail::check_model(require, material);
  detail::check_model(require, errors);
  require.bound("status", status);
  const detail::TrackBatch batch =
      detail::checked_batch<Exec>(require, tracks.track_offsets, tracks.hits, at_beam, masses);
  require.equal("the number of track_offsets", tracks.track_offsets.size(), events + 1);
  require.bound("tracks.states", tracks.states);
  require.at_least("the size of tracks.states", tracks.states.size(), count);
  require.bound("hit_used", tracks.hit_used);
  require.at_least("the size of hit_used", tracks.hit_used.size(), tracks.hits.rows.size());
  const detail::RefitWithLayers<Field, Errors> kernel{config,
                                                      field,
                                                      material,
                                                      errors,
                                                      detail::require_prolonged(require, inner, events, count),
                                                      detail::require_prolonged(require, outer, events, count),
                                                      {tracks.track_offsets.data(), status},
                                                      tracks.hits,
                                                      tracks.hit_used.data(),
                                                      tracks.states,
                                                      {require, timing, count},
                                                      at_beam,
                                                      batch.masses};

  detail::check_offsets(exec, tracks.track_offsets.data(), count, status);
  detail::launch_uneven(exec, count, kernel);
}

}  // namespace reko
