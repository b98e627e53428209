// SPDX-License-Identifier: Apache-2.0
// What following through sparse layers and refitting with them share.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>

#include <reko/find/sparse_layers.hpp>
#include <reko/kalman/detail/helix/framed_filter.hpp>
#include <reko/kalman/detail/helix/helix_launch.hpp>

namespace reko::detail {

struct DriftingTime {
  float time, error, z_per_time;
};

/// TrackTiming, as kernels read it.
struct DriftingTimes {
  ConstColumns<TrackTimeFields, AnyMemory> times;
  Span<const float, AnyMemory> z_per_time;

  template <class Memory>
  DriftingTimes(const Require& require, const TrackTiming<Memory>& timing, std::size_t tracks)
      : times(timing.times), z_per_time(timing.z_per_time) {
    require.bound("times", times);
    require.bound("z_per_time", z_per_time);
    if (times.size() > 0) require.at_least("the size of times", times.size(), tracks);
    if (z_per_time.size() > 0) require.at_least("the size of z_per_time", z_per_time.size(), tracks);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION DriftingTime of(std::size_t track) const {
    if (times.size() == 0) return {};
    return {times.t0[track], times.error[track], z_per_time.size() > 0 ? z_per_time[track] : 0};
  }
};

/// What the material is told of a track. 0 stands for the filter's momentum, and for the material's mass.
struct Traveller {
  float fixed_q, mass;
};

/// SparseLayers, as kernels read them.
struct LayerSteps {
  static constexpr float full_turn = 2 * std::numbers::pi_v<float>;

  LayerFields<ConstPointer> places;
  ThinLayerFields<ConstPointer> layers;
  int count, sectors, sides;
  float first_alpha, time_bin;
  bool cylinders;
  UniformMaterial medium;
  Mismatch mismatch;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_hits(int layer) const { return layers.var_y[layer] > 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float alpha_of(int sector) const {
    return first_alpha + full_turn / static_cast<float>(sectors) * static_cast<float>(sector);
  }
  /// In range for any angle.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int sector_at(float azimuth) const {
    return cylinders ? 0
                     : wrapped(whole_below((azimuth - first_alpha) * (static_cast<float>(sectors) / full_turn) + 0.5F),
                               sectors);
  }

  /// Where the filter meets a layer: the tangent to a cylinder, or a sector's plane. False if it does not.
  KOKKOS_FORCEINLINE_FUNCTION bool plane_of(int layer, const FramedFilter& filter, float bz, FramePlane& plane) const {
    const float x = places.x[layer], half_width = cylinders ? 0 : places.half_width[layer];
    float azimuth = 0;
    // The borders of the sectors lie on this cylinder.
    if (!filter.azimuth_at(square_root(x * x + half_width * half_width), bz, azimuth)) return false;
    plane = {cylinders ? azimuth - full_turn * Kokkos::floor(azimuth / full_turn + 0.5F) : alpha_of(sector_at(azimuth)),
             x};
    return true;
  }
  /// Takes the filter to `plane`, or without one to where it meets the layer. False if it does not get there. `bz` is
  /// that at the filter, before and after. A field that changes on the way brings the filter to another azimuth than
  /// plane_of() foresaw, so it then goes on.
  template <class Field>
  KOKKOS_FORCEINLINE_FUNCTION bool go_to(int layer, bool has_plane, FramePlane plane, FramedFilter& filter, float& bz,
                                         const Field& field, const Traveller& traveller, bool is_search) const {
    REKO_DETAIL_KEEP_LOOP
    for (int round = 0; round < 3; ++round) {
      if (!has_plane && !plane_of(layer, filter, bz, plane)) return false;
      if (!filter.go_to(plane, field, for_mass(medium, traveller.mass), traveller.fixed_q, is_search)) return false;
      bz = filter.bz_in(field);
      const float reach = cylinders ? 0.01F * plane.x : 1.1F * places.half_width[layer];
      if (has_plane || !(magnitude(filter.helix.y) > reach)) break;
    }
    return true;
  }
  /// The plane on which a hit measures. Its y there is y_on_plane().
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FramePlane plane_of_hit(int layer, int sector, float x, float y) const {
    return {cylinders ? first_alpha + y / places.x[layer] : alpha_of(sector % sectors), x};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float y_on_plane(float y) const { return cylinders ? 0 : y; }

  KOKKOS_FORCEINLINE_FUNCTION void cross(int layer, FramedFilter& filter, bool along_flight,
                                         const Traveller& traveller) const {
    UniformMaterial sheet = medium;
    sheet.radiation_length = reciprocal(greater(layers.radiation_lengths[layer], 1e-20F));
    sheet.density = 10 * layers.grams[layer];
    filter.cross(for_mass(sheet, traveller.mass), along_flight, traveller.fixed_q);
  }

  /// For a filter that passes between the chamber and these layers.
  KOKKOS_FORCEINLINE_FUNCTION void loosen(FramedFilter& filter, const DriftingTime& time) const {
    const float z_error = time.z_per_time * time.error;
    filter.covariance(0, 0) += mismatch.y;
    filter.covariance(1, 1) += mismatch.z + z_error * z_error;
    filter.covariance(2, 2) += mismatch.sin_phi;
    filter.covariance(3, 3) += mismatch.tan_dip;
  }
};

template <class Memory>
LayerSteps require_layers(const Require& require, const SparseLayers<Memory>& sparse, std::size_t events) {
  const LayerGeometry<Memory>& geometry = sparse.geometry;
  require.bound("geometry.layers", geometry.layers);
  require.bound("layers", sparse.layers);
  require.at_most("the number of layers", geometry.layers.size(), max_sparse_layers);
  require.equal("the number of thin layers", sparse.layers.size(), geometry.layers.size());
  require.that(geometry.cylinders ? geometry.sectors == 1 : geometry.sectors >= 6 && geometry.sectors <= 256,
               "the layers must be cylinders, or planes in 6 to 256 sectors");
  require.that(geometry.sides == 1 || (sparse.time_bin > 0 && std::isfinite(sparse.time_bin)),
               "layers with several sides need a finite, positive time_bin");
  require.that(std::isfinite(geometry.first_alpha), "first_alpha must be finite");
  check_model(require, sparse.medium);
  const Mismatch& m = sparse.mismatch;
  require.that(
      m.y >= 0 && m.z >= 0 && m.sin_phi >= 0 && m.tan_dip >= 0 && std::isfinite(m.y + m.z + m.sin_phi + m.tan_dip),
      "the mismatch must be finite and not negative");
  require.ragged("the layers' hits", sparse.hits, events);
  require.bound("hit_times", sparse.hit_times);
  if (sparse.hit_times.size() > 0)
    require.equal("the size of hit_times", sparse.hit_times.size(), sparse.hits.rows.size());
  return {geometry.layers,
          sparse.layers,
          static_cast<int>(geometry.layers.size()),
          static_cast<int>(geometry.sectors),
          static_cast<int>(geometry.sides),
          geometry.first_alpha,
          sparse.time_bin,
          geometry.cylinders,
          sparse.medium,
          sparse.mismatch};
}

/// What the material is given for a track whose fit has measured no momentum, and else 0. A state outside any
/// field may have one from a magnet further on.
template <class Field>
KOKKOS_FORCEINLINE_FUNCTION float q_without_field(const FramedFilter& filter, const Field& field,
                                                  float pt_without_field) {
  const float q = filter.helix.q_over_pt;
  return magnitude(filter.bz_in(field)) >= least_bending_field || 4 * filter.covariance(4, 4) < q * q
             ? 0
             : 1 / pt_without_field;
}

}  // namespace reko::detail
