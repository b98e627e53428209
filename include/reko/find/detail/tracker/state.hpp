// SPDX-License-Identifier: Apache-2.0
// What the tracker's kernels share. A hit is named by its row in the batch.
#pragma once

#include <cstdint>

#include <reko/core/detail/flat.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/find/detail/pack_tracks.hpp>
#include <reko/find/tracker_config.hpp>
#include <reko/find/tracker_layers.hpp>
#include <reko/geometry/detail/steps.hpp>
#include <reko/math/material.hpp>

namespace reko::detail::tracker {

using Vector = Vector3<float>;

inline constexpr Index no_hit = 0xFFFFFFFF;
inline constexpr float pi = std::numbers::pi_v<float>;

/// What a thin material does to a fast track that crosses it at right angles.
struct Slab {
  float scattering;  ///< (angle * momentum)^2
  float loss;        ///< GeV
  bool is_disc;

  /// The logarithms are taken once, for a usual track.
  KOKKOS_FORCEINLINE_FUNCTION static Slab of(const ThinMaterial<>& material, bool is_disc) {
    constexpr float secant = 1.5F, per_beta_gamma2 = 0.08F;
    return {highland_variance(material.x_over_x0 * secant + 1e-5F, 1 + per_beta_gamma2) / secant,
            bethe_factor * material.z_over_a * material.grams * stopping_number(per_beta_gamma2, material.excitation) /
                (1 + per_beta_gamma2),
            is_disc};
  }
};

/// A hit in the global frame. Its covariance is the sum of the squares of its two errors.
struct alignas(16) SpaceHit {
  Vector at, errors[2];
  Index surface;
  Slab slab;
};

/// The same hit, with its variances across the radius, along it, and along z.
template <class Real>
struct alignas(std::max<std::size_t>(alignof(Real), 16)) HitPoint {
  Vector3<Real> at;
  Real var_across, var_radial, var_z, unused[2];
};

/// A hit's place in its layer, in parts of 2^16.
struct Spot {
  std::uint16_t around, along;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int cell(int side) const {
    return (around * side >> 16) * side + (along * side >> 16);
  }
};

/// A layer's hits that are still free, in side x side cells. Those of one azimuth follow each other along the layer.
struct LayerGrid {
  int side;
  Index first_cell;
  int empty_before;                             ///< the layers without any hit that a track may cross first
  bool has_hits;                                ///< or had any
  float error_across, error_along;              ///< the largest
  float log_density[TrackerLayer::zone_count];  ///< of hits / mm^2
};

/// Two doublets that share their middle hit.
struct Triplet {
  Index inner, outer;
  float curvature, var_curvature;
  float cost;
  std::uint8_t next;          ///< 1 + the place among the outer hit's triplets of the one that continues it, or 0
  std::uint8_t is_continued;  ///< it is another's next
};

struct Triplets {
  static constexpr int most = 4;
  Triplet best[most];
};

/// The best track that a hit's seeds have led to, in order of flight.
struct Candidate {
  float score;
  int count;
  Index hits[max_found_hits];
  std::uint8_t gains[max_found_hits];  ///< what each hit adds to the score
  float d0, var_d0, cos, sin;          ///< from the z axis, for its tangent at the beam
};

struct Scratch {
  SpaceHit* hits;
  HitPoint<float>* points;
  Index* layer_of;
  Spot* spots;
  std::uint8_t* is_taken;
  Index *by_layer, *layer_offsets;
  LayerGrid* grids;          ///< for each event and layer
  Index* cells;              ///< where each one's hits end among the places
  float *x, *y, *z, *per_r;  ///< of the hit at each place. The last is from the beam
  Index* hit_at;             ///< or no_hit
  std::uint8_t* triplet_counts;
  Triplets* triplets;
  Index *seeded, *seeded_counts;  ///< each event's hits that have seeds, in any order
  Candidate* candidates;
  unsigned long long* claims;  // NOLINT(google-runtime-int): the type of the GPUs' atomics
  TrackPlan plan;

  KOKKOS_FUNCTION Scratch(ScratchCarver& carver, std::size_t events, std::size_t rows, std::size_t layers)
      : plan(carver, events, rows) {
    const auto cut = [&]<class T>(T*& column, std::size_t size) { column = carver.span<T>(size).data(); };
    cut(hits, rows);
    cut(points, rows);
    cut(layer_of, rows);
    cut(spots, rows);
    cut(is_taken, rows);
    cut(by_layer, rows);
    cut(layer_offsets, events * (layers + 1) + 1);
    cut(grids, events * layers);
    cut(cells, 2 * (rows + events * layers));
    cut(x, rows + 16);
    cut(y, rows + 16);
    cut(z, rows + 16);
    cut(per_r, rows + 16);
    cut(hit_at, rows);
    cut(triplet_counts, rows);
    cut(triplets, rows);
    cut(seeded, rows);
    cut(seeded_counts, events);
    cut(candidates, rows + 2);  // which first serve as the workspace of the sort into layers
    cut(claims, rows);
  }
};

/// From low to high, in a layer's length and in azimuth.
struct Window {
  float low, high, phi, half_phi;
};

struct Tracker : Scratch {
  TrackerLayers<AnyMemory> geometry;
  RowEvents events;
  Columns<TrackerCountFields, AnyMemory> counts;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int layer_count() const { return static_cast<int>(geometry.layers.size()); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const LayerGrid& grid(Index event, int layer) const {
    return grids[std::size_t{event} * geometry.layers.size() + layer];
  }

  /// Of `count` equal slices of the layer's length, or the nearest.
  KOKKOS_FORCEINLINE_FUNCTION static int slice_of(const TrackerLayer& layer, float along, int count) {
    const float share = (along - layer.low) * reciprocal(layer.high - layer.low);
    return static_cast<int>(lesser(greater(share, 0.0F), 0.99999F) * static_cast<float>(count));
  }
  /// For an azimuth from -3 pi on. Take it modulo `side`.
  KOKKOS_FORCEINLINE_FUNCTION static int sector_of(float phi, int side) {
    return static_cast<int>((phi * (0.5F / pi) + 1.5F) * static_cast<float>(side));
  }

  /// Calls visit(first, end) for ranges of places that hold all the window's hits, and some more.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_ranges(const TrackerLayer& layer, const LayerGrid& own, const Window& window,
                                              const Visit& visit) const {
    const int side = own.side, low = slice_of(layer, window.low, side), high = slice_of(layer, window.high, side);
    const float phi = limited(window.phi, 2 * pi), half = window.half_phi < pi ? window.half_phi : pi;
    const int first = sector_of(phi - half, side);
    int sector = first;
    while (sector >= side) sector -= side;
    for (int left = lesser(sector_of(phi + half, side) - first + 1, side); left > 0; --left) {
      const Index* const ends = cells + own.first_cell + sector * side;
      visit(ends[low], ends[high + 1]);
      sector = sector + 1 < side ? sector + 1 : 0;
    }
  }
};

/// What the kernels of one pass know.
template <class Field>
struct Pass {
  Tracker all;
  TrackerPass cuts;
  Field field;
  float beam_z, max_z0, mass;
};

/// Keeps the `Size` of least cost, in order. Of equal ones the earlier stays ahead.
template <class T, int Size, class Cost>
KOKKOS_FORCEINLINE_FUNCTION void insert_best(T (&best)[Size], int& count, const T& own, const Cost& cost) {
  int place = count;
  count = lesser(count + 1, Size);
  for (; place > 0 && cost(own) < cost(best[place - 1]); --place) {
    if (place < Size) best[place] = best[place - 1];
  }
  if (place < Size) best[place] = own;
}

}  // namespace reko::detail::tracker
