// SPDX-License-Identifier: Apache-2.0
// The three-track vertex, for a batch of triples of fitted tracks.
#pragma once

#include <cstddef>
#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/fields.hpp>
#include <reko/triplet/detail/track_lanes.hpp>
#include <reko/triplet/triplet_tracks.hpp>
#include <reko/vertex/three_track_vertex.hpp>

namespace reko {

/// Rows of the tracks.
template <template <class> class Field>
struct TrackTripleFields {
  Field<Index> a, b, c;

  static constexpr ColumnInfo columns[] = {{"a"}, {"b"}, {"c"}};
};

/// As in ThreeTrackVertex.
template <class Real, template <class> class Field>
struct DecayVertexOf {
  Field<Real> x, y, z, chi2, target_distance, energy, momentum;
  Field<VertexVerdict> verdict;

  static constexpr ColumnInfo columns[] = {
      {"x", units::mm},       {"y", units::mm},         {"z", units::mm}, {"chi2"}, {"target_distance", units::mm},
      {"energy", units::gev}, {"momentum", units::gev}, {"verdict"}};
};
template <template <class> class Field>
using DecayVertexFields = DecayVertexOf<float, Field>;
template <template <class> class Field>
using DoubleDecayVertexFields = DecayVertexOf<double, Field>;

namespace detail {

template <class Real, class Vertices>
struct FitThreeTrackVertices {
  static constexpr const char* label = "reko::fit_three_track_vertices";
  ThreeTrackConfig config;
  SpacePointOf<Real, ConstPointer> hits;
  TripletTrackOf<Real, ConstPointer> tracks;
  std::size_t track_count;
  ConstColumns<TrackTripleFields, AnyMemory> triples;
  Vertices vertices;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const Row<TrackTripleFields> triple = triples.row(i);
    ThreeTrackVertex<Real> v{};
    v.verdict = VertexVerdict::bad_tracks;
    if (is_usable(triple.a) && is_usable(triple.b) && is_usable(triple.c)) {
      v = three_track_vertex(config, prepared(triple.a), prepared(triple.b), prepared(triple.c));
    }
    vertices.set_row(
        i, {v.position.x, v.position.y, v.position.z, v.chi2, v.target_distance, v.energy, v.momentum, v.verdict});
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_usable(Index t) const {
    return t < track_count && tracks.status[t] == TripletStatus::ok;
  }
  [[nodiscard]] KOKKOS_FUNCTION VertexTrack<Real> prepared(Index t) const {
    return vertex_track<Real>(
        config, {{hits.x[t], hits.y[t], hits.z[t]}, direction_from(tracks.phi[t], tracks.theta[t]), tracks.k[t]});
  }
};

}  // namespace detail

/// three_track_vertex() for each triple, in the scalar type of `vertices`. A track's direction is that at its first
/// hit.
template <class Exec, template <template <class> class> class Fields, class Memory>
void fit_three_track_vertices(const Exec& exec, const ThreeTrackConfig& config,
                              const typename detail::InputsFor<Exec, Fields>::Points& first_hits,
                              const typename detail::InputsFor<Exec, Fields>::Tracks& tracks,
                              const ConstColumns<TrackTripleFields, MemoryOf<Exec>>& triples,
                              const Columns<Fields, Memory>& vertices) {
  using namespace detail;
  using Real = FirstScalarOf<Fields>;
  static_assert(std::is_base_of_v<DecayVertexOf<Real, Pointer>, Columns<Fields, Memory>>,
                "reko: vertices must be Columns of DecayVertexFields or DoubleDecayVertexFields");
  assert_reachable<MemoryOf<Exec>, Memory>();
  const Require require("fit_three_track_vertices");
  validate(config);
  require.bound("first_hits", first_hits);
  require_rows(require, "tracks", tracks, first_hits.size());
  require.bound("triples", triples);
  require.bound("vertices", vertices);
  require.at_least("the size of vertices", vertices.size(), triples.size());
  launch_range(exec, triples.size(),
               FitThreeTrackVertices<Real, Columns<Fields, Memory>>{config, first_hits, tracks, tracks.size(), triples,
                                                                    vertices});
}

}  // namespace reko
