// SPDX-License-Identifier: Apache-2.0
// to_perigee() for a batch. Each launcher writes a row for each track, so the events' offsets serve for both. Only the
// last offset is read; later rows are left as they were. None needs a workspace or a status.
#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/event/to_perigee.hpp>
#include <reko/event/tracks.hpp>

namespace reko {
namespace detail {

template <class Source>
struct WritePerigees {
  static constexpr const char* label = "reko::to_perigees";
  PerigeeConfig config;
  const Index* count;
  Source source;
  Columns<PerigeeFields, AnyMemory> perigees;

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    if (track < *count) perigees.set_row(track, source(config, track));
  }
};

template <class Exec, class Rows, class Source>
void launch_perigees(const Exec& exec, const PerigeeConfig& config, const Span<const Index, AnyMemory>& track_offsets,
                     const Rows& fits, const Source& source, const Columns<PerigeeFields, AnyMemory>& perigees) {
  const Require require("to_perigees");
  validate(config);
  require.bound("the tracks' offsets", track_offsets);
  require.at_least("the number of the tracks' offsets", track_offsets.size(), 1);
  require.bound("the fits", fits);
  require.bound("perigees", perigees);
  require.at_least("the size of perigees", perigees.size(), fits.size());
  launch_range(exec, fits.size(),
               WritePerigees<Source>{config, track_offsets.data() + track_offsets.size() - 1, source, perigees});
}

template <template <template <class> class> class Fields>
struct FromStates {
  ConstColumns<Fields, AnyMemory> states;

  KOKKOS_FUNCTION Row<PerigeeFields> operator()(const PerigeeConfig& config, std::size_t track) const {
    return to_perigee(config, states.row(track));
  }
};

struct FromTriplets {
  ConstColumns<TripletTrackFields, AnyMemory> fits;
  ConstRagged<TrackHitFields, AnyMemory> hits;

  KOKKOS_FUNCTION Row<PerigeeFields> operator()(const PerigeeConfig& config, std::size_t track) const {
    if (hits.offsets[track] > hits.offsets[track + 1] || hits.offsets[track + 1] > hits.rows.size()) return {};
    return to_perigee(config, fits.row(track), hits[track]);
  }
};

}  // namespace detail

/// `states` are of LineStateFields or HelixStateFields, with a segment for each event.
template <class Exec, template <template <class> class> class Fields, template <class> class Field, class Memory>
void to_perigees(const Exec& exec, const PerigeeConfig& config, const BasicRagged<Fields, Field, Memory>& states,
                 const Columns<PerigeeFields, MemoryOf<Exec>>& perigees) {
  detail::assert_reachable<MemoryOf<Exec>, Memory>();
  constexpr bool are_lines = std::is_same_v<Row<Fields>, Row<LineStateFields>>;
  detail::Require("to_perigees")
      .that(are_lines || !std::isnan(config.bz), "helices need the field, bz; give 0 for none");
  detail::launch_perigees(exec, config, states.offsets, states.rows, detail::FromStates<Fields>{states.rows}, perigees);
}

template <class Exec, class Memory>
void to_perigees(const Exec& exec, const PerigeeConfig& config, const TripletFits<Memory>& triplets,
                 const Columns<PerigeeFields, MemoryOf<Exec>>& perigees) {
  const detail::Require require("to_perigees");
  detail::assert_reachable<MemoryOf<Exec>, Memory>();
  require.that(std::abs(config.bz) >= 1e-4F, "triplet fits need the field, bz");
  require.that(config.hit_error > 0 && config.hit_error_z > 0, "triplet fits need hit_error and hit_error_z");
  require.ragged("the tracks' hits", triplets.tracks.hits, triplets.fits.size());
  detail::launch_perigees(exec, config, triplets.tracks.track_offsets, triplets.fits,
                          detail::FromTriplets{triplets.fits, triplets.tracks.hits}, perigees);
}

}  // namespace reko
