// SPDX-License-Identifier: Apache-2.0
// A few thin layers inside or outside a tracking chamber, with their hits.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/fields.hpp>
#include <reko/find/layer_geometry.hpp>
#include <reko/find/row_grids.hpp>
#include <reko/find/track_times.hpp>
#include <reko/math/material.hpp>

namespace reko {
namespace detail {

/// The floor, within 2^24 of 0.
KOKKOS_FORCEINLINE_FUNCTION int whole_below(float value) {
  return static_cast<int>(Kokkos::floor(limited(value, 0x1p24F)));
}
KOKKOS_FORCEINLINE_FUNCTION int wrapped(int value, int count) { return (value % count + count) % count; }

}  // namespace detail

inline constexpr std::size_t max_sparse_layers = 12;
inline constexpr Index no_layer_hit = 0xFFFFFFFF;

template <template <class> class Field>
struct ThinLayerFields {
  Field<float> radiation_lengths;  ///< at normal incidence
  Field<float> grams;              ///< in a cm^2
  Field<float> var_y, var_z;       ///< of its hits, mm^2; 0 for a wall, which has none
  Field<float> depth;              ///< mm: the most that a hit's x differs from the layer's

  static constexpr ColumnInfo columns[] = {
      {"radiation_lengths"}, {"grams"}, {"var_y", units::mm2}, {"var_z", units::mm2}, {"depth", units::mm}};
};

/// Variances of what shifts a whole track against the layers, such as misalignment. Lengths are mm.
struct Mismatch {
  float y = 0, z = 0, sin_phi = 0, tan_dip = 0;
};

template <class Memory>
struct SparseLayers {
  LayerGeometry<Memory> geometry;                ///< cylinders, or planes in six sectors or more
  ConstColumns<ThinLayerFields, Memory> layers;  ///< a row for each of the geometry's
  UniformMaterial medium;                        ///< between the layers, and from the tracks' states to them
  Mismatch mismatch;
  /// A segment for each event. On a cylinder x is the hit's own radius, and y the layer's radius times its azimuth,
  /// from -pi to pi.
  ConstRagged<LayerHitFields, Memory> hits;
  Span<const float, Memory> hit_times;  ///< ns, for each row of `hits`; empty if the hits have none
  /// With several sides, these stand for bins of time, so that a search passes over the hits of other times. A hit's
  /// side must then be side_at() its time.
  float time_bin = 0;
};

/// The bins of time take turns among the sides. In range for any time.
KOKKOS_INLINE_FUNCTION Index side_at(float time, float time_bin, Index sides) {
  return static_cast<Index>(detail::wrapped(detail::whole_below(time / time_bin), static_cast<int>(sides)));
}

template <template <class> class Field>
struct LayerMatchFields {
  /// For each layer, the position of the track's hit in its event, or no_layer_hit.
  Field<Kokkos::Array<Index, max_sparse_layers>> hits;

  static constexpr ColumnInfo columns[] = {{"hit_0"}, {"hit_1"}, {"hit_2"}, {"hit_3"}, {"hit_4"},  {"hit_5"},
                                           {"hit_6"}, {"hit_7"}, {"hit_8"}, {"hit_9"}, {"hit_10"}, {"hit_11"}};
};

/// Bits that tell where a track's search left hits untried.
inline constexpr std::uint8_t reached_max_steps = 1;
inline constexpr std::uint8_t met_crowded_window = 2;  ///< beyond max_crowd or max_first_crowd, so it was passed over
inline constexpr std::uint8_t met_full_window = 4;     ///< it was searched up to 1024 hits

/// Each member is empty, or has a row for each track.
template <class Memory>
struct TrackTiming {
  ConstColumns<TrackTimeFields, Memory> times;
  Span<const float, Memory> z_per_time;  ///< mm / ns: how far a later t0 moves a track; see find_track_drifts()
};

}  // namespace reko
