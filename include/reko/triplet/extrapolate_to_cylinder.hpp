// SPDX-License-Identifier: Apache-2.0
// Extrapolation to a cylinder, for a batch of fitted tracks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/triplet/cylinder_crossing.hpp>
#include <reko/triplet/detail/track_lanes.hpp>
#include <reko/triplet/triplet_tracks.hpp>

namespace reko {

/// All 0 if the track's fit failed, or it misses the cylinder. k and theta stay the track's.
template <class Real, template <class> class Field>
struct CrossingOf {
  Field<Real> x, y, z, phi;
  Field<Real> path;  ///< in space, mm
  Field<std::uint8_t> reached;

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm},    {"z", units::mm},
                                           {"phi"},          {"path", units::mm}, {"reached"}};
};
template <template <class> class Field>
using CrossingFields = CrossingOf<float, Field>;
template <template <class> class Field>
using DoubleCrossingFields = CrossingOf<double, Field>;

namespace detail {

template <class Real>
struct ExtrapolateToCylinder {
  static constexpr const char* label = "reko::extrapolate_to_cylinder";
  Real radius;
  SpacePointOf<Real, ConstPointer> hits;
  TripletTrackOf<Real, ConstPointer> tracks;
  CrossingOf<Real, Pointer> crossings;
  std::size_t size;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t first) const {
    using Reals = Pack<Real, W>;
    const RowLanes<W> rows(first, size);
    const Reals phi = rows.read(tracks.phi), theta = rows.read(tracks.theta);
    const CylinderCrossing<Reals> to =
        cross_cylinder<Reals>({rows.read(hits), direction_from(phi, theta), rows.read(tracks.k)}, as<Reals>(radius));
    const auto reached = both(to.ok, rows.read_bytes(tracks.status) == 0);
    rows.write(crossings.x, reached ? to.track.position.x : Reals{});
    rows.write(crossings.y, reached ? to.track.position.y : Reals{});
    rows.write(crossings.z, reached ? to.track.position.z : Reals{});
    rows.write(crossings.phi, reached ? angle_of(to.track.direction.cos_phi, to.track.direction.sin_phi) : Reals{});
    rows.write(crossings.path, reached ? to.path : Reals{});
    rows.write_bytes(crossings.reached, reached ? broadcast<W>(1) : Ints<W>{});
  }
};

}  // namespace detail

/// cross_cylinder() for each track, from the hit at which its direction is given. In the scalar type of `crossings`.
template <class Exec, template <template <class> class> class Fields, class Memory>
void extrapolate_to_cylinder(const Exec& exec, double radius,
                             const typename detail::InputsFor<Exec, Fields>::Points& hits,
                             const typename detail::InputsFor<Exec, Fields>::Tracks& tracks,
                             const Columns<Fields, Memory>& crossings) {
  using namespace detail;
  using Real = FirstScalarOf<Fields>;
  static_assert(std::is_base_of_v<CrossingOf<Real, Pointer>, Columns<Fields, Memory>>,
                "reko: crossings must be Columns of CrossingFields or DoubleCrossingFields");
  assert_reachable<MemoryOf<Exec>, Memory>();
  const Require require("extrapolate_to_cylinder");
  require.that(radius > 0 && radius <= 1e6, "radius must be above 0 and at most 1e6");
  require.bound("hits", hits);
  require_rows(require, "tracks", tracks, hits.size());
  require.bound("crossings", crossings);
  require.at_least("the size of crossings", crossings.size(), hits.size());
  launch_packs<Real>(exec, hits.size(),
                     ExtrapolateToCylinder<Real>{static_cast<Real>(radius), hits, tracks, crossings, hits.size()});
}

}  // namespace reko
