// SPDX-License-Identifier: Apache-2.0
// Triplet fits on columns. A track's hits are in order of flight, and `scattering` has a value for each, of which the
// first and the last are not read. A launcher's inputs have the scalar type of its results. None needs a workspace.
#pragma once

#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/triplet/detail/fit_kernels.hpp>
#include <reko/triplet/triplet_tracks.hpp>

namespace reko {

/// One track of 3 to max_triplet_track_hits exact hits. Gives bad_hits if the sizes differ.
template <class Real = float>
KOKKOS_FUNCTION TripletTrackOf<Real, Value> fit_triplet_track(
    const TripletFitConfig& config, const typename detail::TripletInputs<Real, AnyMemory>::Points& hits,
    const typename detail::TripletInputs<Real, AnyMemory>::Numbers& scattering) {
  const detail::TripletTrackFitter<Real, false> fitter{
      detail::ScatteringRules<Real>(config), hits, scattering.data(), {}};
  return fitter.fit_one(scattering.size() == hits.size() ? hits.size() : 0);
}

/// The same with hit errors. They enter k, sigma_k and chi2; the direction is that through the hits as measured.
template <class Real = float>
KOKKOS_FUNCTION TripletTrackOf<Real, Value> fit_triplet_track_with_errors(
    const TripletFitConfig& config, const typename detail::TripletInputs<Real, AnyMemory>::Points& hits,
    const typename detail::TripletInputs<Real, AnyMemory>::Numbers& scattering,
    const typename detail::TripletInputs<Real, AnyMemory>::Errors& errors) {
  const detail::TripletTrackFitter<Real, true> fitter{detail::ScatteringRules<Real>(config), hits, scattering.data(),
                                                      errors};
  return fitter.fit_one(scattering.size() == hits.size() && errors.size() == hits.size() ? hits.size() : 0);
}

namespace detail {

template <class Exec, template <template <class> class> class Fields, class Memory>
void require_tracks(const Require& require, const Columns<Fields, Memory>& tracks, std::size_t size) {
  static_assert(std::is_base_of_v<TripletTrackOf<FirstScalarOf<Fields>, Pointer>, Columns<Fields, Memory>>,
                "reko: tracks must be Columns of TripletTrackFields or DoubleTripletTrackFields");
  assert_reachable<MemoryOf<Exec>, Memory>();
  require.bound("tracks", tracks);
  require.at_least("the size of tracks", tracks.size(), size);
}

template <bool with_errors, class Exec, template <template <class> class> class Fields, class Memory>
void fit_triplet_tracks(const Exec& exec, const Require& require, const TripletFitConfig& config,
                        const Span<const Index, AnyMemory>& track_offsets,
                        const typename InputsFor<Exec, Fields>::TrackPoints& track_hits,
                        const typename InputsFor<Exec, Fields>::Numbers& scattering,
                        const typename InputsFor<Exec, Fields>::Errors& errors, const Columns<Fields, Memory>& tracks) {
  using Real = FirstScalarOf<Fields>;
  validate(config);
  require.bound("track_offsets", track_offsets);
  require.at_least("the number of track_offsets", track_offsets.size(), 1);
  require.ragged("track_hits", track_hits, track_hits.segments());
  require_rows(require, "scattering", scattering, track_hits.rows.size());
  if (with_errors) require_rows(require, "errors", errors, track_hits.rows.size());
  require_tracks<Exec>(require, tracks, track_hits.segments());
  launch_packs<Real>(
      exec, track_hits.segments(),
      FitTripletTracks<Real, with_errors>{{ScatteringRules<Real>(config), track_hits.rows, scattering.data(), errors},
                                          track_offsets.data() + track_offsets.size() - 1,
                                          track_hits.offsets,
                                          static_cast<Index>(track_hits.rows.size()),
                                          tracks});
}

}  // namespace detail

/// Fits row i of a, b and c as a track of three hits, with scattering[i] at b.
template <class Exec, template <template <class> class> class Fields, class Memory>
void fit_triplets(const Exec& exec, const TripletFitConfig& config,
                  const typename detail::InputsFor<Exec, Fields>::Points& a,
                  const typename detail::InputsFor<Exec, Fields>::Points& b,
                  const typename detail::InputsFor<Exec, Fields>::Points& c,
                  const typename detail::InputsFor<Exec, Fields>::Numbers& scattering,
                  const Columns<Fields, Memory>& tracks) {
  using namespace detail;
  using Real = FirstScalarOf<Fields>;
  const Require require("fit_triplets");
  validate(config);
  require.bound("a", a);
  require_rows(require, "b", b, a.size());
  require_rows(require, "c", c, a.size());
  require_rows(require, "scattering", scattering, a.size());
  require_tracks<Exec>(require, tracks, a.size());
  launch_packs<Real>(exec, a.size(),
                     FitTriplets<Real>{ScatteringRules<Real>(config), a, b, c, scattering.data(), tracks, a.size()});
}

/// fit_triplet_track() for each segment of track_hits. The last of `track_offsets` is the number of tracks; later rows
/// of `tracks` are left as they were.
template <class Exec, template <template <class> class> class Fields, class Memory>
void fit_triplet_tracks(const Exec& exec, const TripletFitConfig& config,
                        const Span<const Index, MemoryOf<Exec>>& track_offsets,
                        const typename detail::InputsFor<Exec, Fields>::TrackPoints& track_hits,
                        const typename detail::InputsFor<Exec, Fields>::Numbers& scattering,
                        const Columns<Fields, Memory>& tracks) {
  detail::fit_triplet_tracks<false>(exec, detail::Require("fit_triplet_tracks"), config, track_offsets, track_hits,
                                    scattering, {}, tracks);
}

/// fit_triplet_track_with_errors(), likewise.
template <class Exec, template <template <class> class> class Fields, class Memory>
void fit_triplet_tracks_with_errors(const Exec& exec, const TripletFitConfig& config,
                                    const Span<const Index, MemoryOf<Exec>>& track_offsets,
                                    const typename detail::InputsFor<Exec, Fields>::TrackPoints& track_hits,
                                    const typename detail::InputsFor<Exec, Fields>::Numbers& scattering,
                                    const typename detail::InputsFor<Exec, Fields>::Errors& errors,
                                    const Columns<Fields, Memory>& tracks) {
  detail::fit_triplet_tracks<true>(exec, detail::Require("fit_triplet_tracks_with_errors"), config, track_offsets,
                                   track_hits, scattering, errors, tracks);
}

}  // namespace reko
