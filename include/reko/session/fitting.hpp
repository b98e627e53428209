// SPDX-License-Identifier: Apache-2.0
// The fits on a Batch, for the tracks of any finder, and their perigees. Each call converts the hits as its fit needs.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/event.hpp>
#include <reko/find/select_fitted_tracks.hpp>
#include <reko/kalman.hpp>
#include <reko/scan/gather.hpp>
#include <reko/session/batch.hpp>
#include <reko/triplet/fit_triplets.hpp>

namespace reko {

/// Tracks in the global frame, as they are.
template <class Exec>
auto to_global_hits(const Batch<Exec>& /*batch*/, const TrackCandidates<MemoryOf<Exec>>& tracks) {
  return tracks;
}
template <class Exec>
auto to_global_hits(const Batch<Exec>& b, const MergedTracks<MemoryOf<Exec>>& tracks) {
  const auto global = b.template columns<TrackHitFields>(tracks.hits.rows.size());
  b.stage("to_global_hits", [&] { to_global_hits(b.exec(), tracks.track_offsets, tracks.hits, tracks.ids, global); });
  return TrackCandidates<MemoryOf<Exec>>{tracks.track_offsets, {tracks.hits.offsets, global}};
}

/// Tracks whose hits have their frames, as they are.
template <class Exec>
auto to_frame_hits(const Batch<Exec>& /*batch*/, const MergedTracks<MemoryOf<Exec>>& tracks) {
  return tracks;
}
template <class Exec>
auto to_frame_hits(const Batch<Exec>& b, const TrackCandidates<MemoryOf<Exec>>& tracks) {
  const auto framed = b.template columns<FrameHitFields>(tracks.hits.rows.size());
  const auto ids = b.template columns<HitIdFields>(framed.size());
  b.stage("to_frame_hits", [&] { to_frame_hits(b.exec(), tracks.track_offsets, tracks.hits, framed, ids); });
  return MergedTracks<MemoryOf<Exec>>{tracks.track_offsets, {tracks.hits.offsets, framed}, ids};
}

template <class Exec>
auto order_hits_outwards(const Batch<Exec>& b, const TrackCandidates<MemoryOf<Exec>>& tracks) {
  const auto ordered = b.template columns<TrackHitFields>(tracks.hits.rows.size());
  b.stage("order_hits_outwards", [&] { order_hits_outwards(b.exec(), tracks.track_offsets, tracks.hits, ordered); });
  return TrackCandidates<MemoryOf<Exec>>{tracks.track_offsets, {tracks.hits.offsets, ordered}};
}

/// `tracks` are TrackCandidates or MergedTracks, here and below. Returns the lines, with a segment for each event.
template <class Exec, class Tracks>
auto fit_lines_to_beam(const Batch<Exec>& b, const LineFitConfig& config, const Tracks& tracks) {
  const auto global = to_global_hits(b, tracks);
  const auto states = b.template columns<LineStateFields>(global.hits.segments());
  b.stage("fit_lines_to_beam", [&] { fit_lines_to_beam(b.exec(), config, global.track_offsets, global.hits, states); });
  return ConstRagged<LineStateFields, MemoryOf<Exec>>(global.track_offsets, states);
}

/// Every hit has the same `scattering`: an angle or a thickness, as the config says.
template <class Exec, class Tracks>
auto fit_triplet_tracks(const Batch<Exec>& b, const TripletFitConfig& config, const Tracks& tracks, float scattering) {
  const auto ordered = order_hits_outwards(b, to_global_hits(b, tracks));
  const auto values = b.template span<float>(ordered.hits.rows.size());
  const auto fits = b.template columns<TripletTrackFields>(ordered.hits.segments());
  detail::Require("fit_triplet_tracks").that(!config.at_last_hit, "on a Batch, the fits are at the first hit");
  b.stage("fit_triplet_tracks", [&] {
    detail::launch_range(b.exec(), values.size(), detail::FillWith<float>{values.data(), scattering});
    fit_triplet_tracks(b.exec(), config, ordered.track_offsets, positions_of(ordered.hits), values, fits);
  });
  return TripletFits<MemoryOf<Exec>>{ordered, fits};
}

/// All that fit_helices() takes beside the tracks.
template <class Field, class Material, class Errors>
struct HelixFitter {
  HelixFitConfig config;
  Field field;
  Material material;
  Errors errors;
};
template <class Field, class Material, class Errors>
HelixFitter(HelixFitConfig, Field, Material, Errors) -> HelixFitter<Field, Material, Errors>;

/// Some of a batch's tracks, by their numbers.
template <class Memory>
struct TrackList {
  Span<const Index, Memory> tracks{};
  Span<const Index, Memory> count{};  ///< one value
};

/// Fits tracks again in place, with their `masses` if there are any: those of `chosen`, or all if that is empty.
template <class Exec, class... Models>
void refit_helices(const Batch<Exec>& b, const HelixFitter<Models...>& fitter, const HelixFits<MemoryOf<Exec>>& fits,
                   const Span<const float, MemoryOf<Exec>>& masses = {}, const TrackList<MemoryOf<Exec>>& chosen = {}) {
  const auto count = chosen.count.size() > 0 ? chosen.count : fits.tracks.track_offsets;
  b.stage("fit_helices", fit_helices_workspace_bytes(b.exec(), {.rows = fits.hit_used.size()}), [&](const auto& work) {
    fit_helices(b.exec(), fitter.config, fitter.field, fitter.material, fitter.errors, count, fits.tracks.hits,
                fits.states, fits.hit_used, work, masses, chosen.tracks);
  });
}

template <class Exec, class Tracks, class... Models>
auto fit_helices(const Batch<Exec>& b, const HelixFitter<Models...>& fitter, const Tracks& tracks) {
  const auto framed = to_frame_hits(b, tracks);
  const HelixFits<MemoryOf<Exec>> fits{framed, b.template columns<HelixStateFields>(framed.hits.segments()),
                                       b.template span<std::uint8_t>(framed.hits.rows.size())};
  refit_helices(b, fitter, fits);
  return fits;
}

/// `hits` is the number of the batch's hits, from which the capacities are estimated.
template <class Exec>
auto select_fitted_tracks(const Batch<Exec>& b, const TrackCuts& cuts, const HelixFits<MemoryOf<Exec>>& fits,
                          std::size_t hits) {
  using Memory = MemoryOf<Exec>;
  const MergedTracks<Memory>& all = fits.tracks;
  const Limits limits{all.track_offsets.size() - 1, fits.states.size()};
  const auto status = b.status(limits.events);
  // A little above ALICE's recorded events.
  const std::size_t tracks = b.capacity({"select_fitted_tracks", Quantity::tracks, 0.012, 64}, hits);
  const std::size_t rows = b.capacity({"select_fitted_tracks", Quantity::track_hits, 0.65, 2048}, hits);
  // The launcher only reads these.
  const HelixTracks<Memory> fitted{{const_cast<Index*>(all.track_offsets.data()), all.track_offsets.size()},
                                   {all.hits.offsets, {{const_cast<std::uint32_t*>(all.ids.id)}, all.ids.size()}},
                                   fits.states};
  const HelixTracks<Memory> selected{b.template span<Index>(limits.events + 1),
                                     b.template ragged<HitIdFields>(tracks, rows),
                                     b.template columns<HelixStateFields>(tracks), b.template span<Index>(tracks)};
  b.stage("select_fitted_tracks", select_fitted_tracks_workspace_bytes(b.exec(), limits), [&](const auto& work) {
    select_fitted_tracks(b.exec(), cuts, fitted, fits.hit_used, selected, work, status);
  });
  return selected;
}

/// The selected tracks' rows of columns that have one for each fitted track. Empty if those are.
template <class Exec, template <template <class> class> class Fields, template <class> class Field>
auto gather_rows(const Batch<Exec>& b, const HelixTracks<MemoryOf<Exec>>& selected,
                 const BasicColumns<Fields, Field, MemoryOf<Exec>>& from) {
  const auto to = b.template columns<Fields>(from.size() > 0 ? selected.sources.size() : 0);
  if (to.size() > 0)
    b.stage("gather_rows", [&] { gather_rows(b.exec(), selected.track_offsets, selected.sources, from, to); });
  return to;
}

/// Each returns the perigees, with a segment for each event. `states` are lines or helices.
template <class Exec, template <template <class> class> class Fields, template <class> class Field>
auto to_perigees(const Batch<Exec>& b, const PerigeeConfig& config,
                 const BasicRagged<Fields, Field, MemoryOf<Exec>>& states) {
  const auto perigees = b.template columns<PerigeeFields>(states.rows.size());
  b.stage("to_perigees", [&] { to_perigees(b.exec(), config, states, perigees); });
  return ConstRagged<PerigeeFields, MemoryOf<Exec>>(states.offsets, perigees);
}
template <class Exec>
auto to_perigees(const Batch<Exec>& b, const PerigeeConfig& config, const HelixFits<MemoryOf<Exec>>& helices) {
  return to_perigees(b, config,
                     ConstRagged<HelixStateFields, MemoryOf<Exec>>(helices.tracks.track_offsets, helices.states));
}
template <class Exec>
auto to_perigees(const Batch<Exec>& b, const PerigeeConfig& config, const HelixTracks<MemoryOf<Exec>>& selected) {
  return to_perigees(b, config, ConstRagged<HelixStateFields, MemoryOf<Exec>>(selected.track_offsets, selected.states));
}
template <class Exec>
auto to_perigees(const Batch<Exec>& b, const PerigeeConfig& config, const TripletFits<MemoryOf<Exec>>& triplets) {
  const auto perigees = b.template columns<PerigeeFields>(triplets.fits.size());
  b.stage("to_perigees", [&] { to_perigees(b.exec(), config, triplets, perigees); });
  return ConstRagged<PerigeeFields, MemoryOf<Exec>>(triplets.tracks.track_offsets, perigees);
}

}  // namespace reko
