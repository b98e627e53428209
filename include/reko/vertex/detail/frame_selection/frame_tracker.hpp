// SPDX-License-Identifier: Apache-2.0
// One frame's tracks. Pairs and triplets pass through short queues, so that each step fills its lanes and no list of
// them has to fit anywhere.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/loops.hpp>
#include <reko/raw/frame_chunks.hpp>
#include <reko/triplet/cylinder_crossing.hpp>
#include <reko/triplet/triplet_sum.hpp>
#include <reko/vertex/detail/frame_selection/frame_material.hpp>
#include <reko/vertex/frame_selection.hpp>
#include <reko/vertex/vertex_track.hpp>

namespace reko::detail {

/// Hits are numbered within their layers, in hit_bits each.
inline constexpr int hit_bits = 10, hit_mask = max_frame_layer_hits - 1;

/// The vertexing uses them again, for two tracks and the third.
struct FrameQueues {
  static constexpr int size = 256;
  std::int32_t pairs[size], triplets[size];
};

template <template <class> class Field>
struct FoundTrackFields {
  Field<std::int32_t> triplet, last_hit;
  Field<float> k, sigma_k, chi2;
  Field<float> cos_phi, sin_phi, cos_theta, sin_theta;
  Field<float> centre_x, centre_y, pz, energy;
  Field<float> low_z, high_z;  ///< where it can have been born
};

/// A frame's hits with the tracks found so far, in an order that depends on the team.
struct FrameTracks {
  FrameView frame;
  FoundTrackFields<Pointer> tracks;
  int count = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int hits_in(int layer) const {
    return static_cast<int>(frame.first[layer + 1] - frame.first[layer]);
  }
  template <int W = 1>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point3<Floats<W>> hit(int layer, Ints<W> number) const {
    const Ints<W> x = 3 * (number + static_cast<int>(frame.first[layer]));
    return {gather<W>(frame.coordinates, x), gather<W>(frame.coordinates + 1, x), gather<W>(frame.coordinates + 2, x)};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TrackPoint<float> start(int track) const {
    return {hit(0, tracks.triplet[track] >> 2 * hit_bits),
            {tracks.cos_phi[track], tracks.sin_phi[track], tracks.cos_theta[track], tracks.sin_theta[track]},
            tracks.k[track]};
  }
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real radius_of(const Point3<Real>& hit) {
  return square_root(hit.x * hit.x + hit.y * hit.y);
}

template <class Team>
class FrameTracker {
 public:
  KOKKOS_FORCEINLINE_FUNCTION FrameTracker(const Team& team, const FrameSelectionConfig& config,
                                           const KinkMaterial& material, FrameQueues& queues, FrameTracks& found)
      : team_(team), config_(config), material_(material), queues_(queues), found_(found) {}

  /// Collective; ends with a barrier. Returns `none` if the tracks are complete.
  KOKKOS_FORCEINLINE_FUNCTION KeepReason run() {
    const FrameView& frame = found_.frame;
    const auto is_wild = [&](int i) { return !(magnitude(frame.coordinates[i]) <= 1e6F); };
    if (any_of(team_, 3 * static_cast<int>(frame.first[frame_layers]), is_wild)) return KeepReason::not_finite;
    if (greater(greater(found_.hits_in(0), found_.hits_in(1)), greater(found_.hits_in(2), found_.hits_in(3))) >
        hit_mask + 1)
      return KeepReason::too_many_hits;
    if (found_.hits_in(0) == 0 || found_.hits_in(2) == 0) return KeepReason::none;

    // The pairs are counted on after the triplets overflow, so that the reason does not depend on their order.
    for (int first_b = 0, a = 0, tried = 0; first_b < found_.hits_in(1);) {
      const int pairs = queue_pairs(first_b, a);
      tried += pairs * found_.hits_in(2);
      if (tried > config_.max_combinations) {
        team_.barrier();
        triplets_ = 0;
        return KeepReason::too_many_combinations;
      }
      extend_pairs(pairs);
    }
    team_.barrier();
    if (has_too_many_triplets()) {
      triplets_ = lesser(config_.max_triplets, config_.max_combinations / greater(found_.hits_in(3), 1)) + 1;
      return KeepReason::too_many_triplets;
    }
    return found_.count > config_.max_tracks ? KeepReason::too_many_tracks : KeepReason::none;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int triplets() const { return triplets_; }

 private:
  static constexpr int W = Team::lanes;
  using Reals = Floats<W>;
  using Points = Point3<Reals>;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int width() const { return W * team_.size(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ints<W> own_from(int first) const {
    return lane_numbers<W>() + (first + W * team_.rank());
  }
  KOKKOS_FORCEINLINE_FUNCTION static Points spread(const Point3<float>& hit) {
    return {broadcast<W>(hit.x), broadcast<W>(hit.y), broadcast<W>(hit.z)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_too_many_triplets() const {
    return triplets_ > config_.max_triplets || std::int64_t{triplets_} * found_.hits_in(3) > config_.max_combinations;
  }

  /// Goes on from hit `a` of the first layer and a team's width of the second, until the queue is full.
  KOKKOS_FORCEINLINE_FUNCTION int queue_pairs(int& first_b, int& a) const {
    int count = 0;
    team_.barrier();
    for (; first_b < found_.hits_in(1); first_b += width(), a = 0) {
      const Ints<W> b = own_from(first_b);
      const auto exists = b < found_.hits_in(1);
      const Points second = found_.template hit<W>(1, exists ? b : 0);
      const Reals radius = radius_of(second);
      for (; a < found_.hits_in(0); ++a) {
        if (count + width() > FrameQueues::size) return count;
        const Point3<float> first = found_.hit(0, a);
        const auto passes =
            both(exists, passes_pair_cut(config_.cuts, spread(first), broadcast<W>(radius_of(first)), second, radius));
        store_where<W>(queues_.pairs + append_lanes(team_, passes, count), b | a << hit_bits, passes);
      }
    }
    return count;
  }

  KOKKOS_FORCEINLINE_FUNCTION void extend_pairs(int pairs) {
    team_.barrier();
    for (int first = 0, c = 0; first < pairs && !has_too_many_triplets();) {
      const int count = queue_triplets(pairs, first, c);
      triplets_ += count;
      team_.barrier();
      if (found_.hits_in(3) == 0) continue;
      for (int start = 0; start < count && found_.count <= config_.max_tracks; start += width())
        fit(own_from(start), count);
      team_.barrier();
    }
  }

  /// Likewise, from hit `c` of the third layer and the pairs from `first`.
  KOKKOS_FORCEINLINE_FUNCTION int queue_triplets(int pairs, int& first, int& c) const {
    int count = 0;
    for (; first < pairs; first += width(), c = 0) {
      const auto exists = own_from(first) < pairs;
      const Ints<W> hits = load_clamped<W>(queues_.pairs, first + W * team_.rank(), pairs);
      const Points a = found_.template hit<W>(0, hits >> hit_bits), b = found_.template hit<W>(1, hits & hit_mask);
      const HitPair<Reals> pair = pair_hits(config_.cuts, a, radius_of(a), b, radius_of(b));
      for (; c < found_.hits_in(2); ++c) {
        if (count + width() > FrameQueues::size) return count;
        const Point3<float> third = found_.hit(2, c);
        const auto passes =
            both(exists, passes_triplet_cuts(config_.cuts, pair, spread(third), broadcast<W>(radius_of(third))));
        store_where<W>(queues_.triplets + append_lanes(team_, passes, count), hits << hit_bits | c, passes);
      }
    }
    return count;
  }

  /// The first of equals.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ints<W> nearest_last_hit(const Points& to) const {
    Reals least = broadcast<W>(Kokkos::Experimental::finite_max_v<float>);
    Ints<W> nearest{};
    for (int d = 0; d < found_.hits_in(3); ++d) {
      const Point3<float> hit = found_.hit(3, d);
      const Reals dx = to.x - hit.x, dy = to.y - hit.y, dz = to.z - hit.z, distance2 = dx * dx + dy * dy + dz * dz;
      nearest = distance2 < least ? broadcast<W>(d) : nearest;
      least = lesser(distance2, least);
    }
    return nearest;
  }

  KOKKOS_FORCEINLINE_FUNCTION void fit(Ints<W> place, int count) {
    constexpr float least_k = 1e-4F;
    const float bz = config_.vertex.bz;
    const Ints<W> hits = load_clamped<W>(queues_.triplets, lane(place, 0), count);
    const Points b = found_.template hit<W>(1, hits >> hit_bits & hit_mask),
                 c = found_.template hit<W>(2, hits & hit_mask);
    const TripletFit<Reals> inner = fit_triplet(found_.template hit<W>(0, hits >> 2 * hit_bits), b, c);
    TripletSum<Reals> sum(inner, material_weight(inner, broadcast<W>(material_.x_over_x0[0]), bz));
    const CylinderCrossing<Reals> crossing = cross_cylinder(end_of(inner, inner.k), broadcast<W>(config_.last_radius));
    auto good = both(both(place < count, inner.ok),
                     both(crossing.ok, sum.with_material(least_k).chi2 < config_.max_triplet_chi2));

    const Ints<W> last = nearest_last_hit(crossing.track.position);
    const TripletFit<Reals> outer = fit_triplet(b, c, found_.template hit<W>(3, last));
    add_outer(material_, sum, outer, material_weight(outer, broadcast<W>(material_.x_over_x0[1]), bz));
    const CurvatureFit<Reals> track = sum.with_material(least_k);
    good = both(both(good, outer.ok), track.chi2 < config_.max_track_chi2);

    const int first = append_lanes(team_, good, found_.count);
    if (found_.count > config_.max_tracks || !any_lane(good)) return;
    const TrackPoint<Reals> start = start_of(inner, track.k);
    const VertexTrack<Reals> circle = vertex_track(config_.vertex, start);
    const auto put = [&](auto* column, const auto& values) { store_where<W>(column + first, values, good); };
    const FoundTrackFields<Pointer>& to = found_.tracks;
    put(to.triplet, hits);
    put(to.last_hit, last);
    put(to.k, track.k);
    put(to.sigma_k, track.sigma_k);
    put(to.chi2, track.chi2);
    put(to.cos_phi, start.direction.cos_phi);
    put(to.sin_phi, start.direction.sin_phi);
    put(to.cos_theta, start.direction.cos_theta);
    put(to.sin_theta, start.direction.sin_theta);
    put(to.centre_x, circle.centre_x);
    put(to.centre_y, circle.centre_y);
    put(to.pz, circle.pz);
    put(to.energy, circle.energy);
    // Going back, it leaves the first layer again as far beyond its point nearest the beam.
    const Points& a = start.position;
    const Direction<Reals>& way = start.direction;
    const Reals back = path_towards(reciprocal(circle.radius), -a.x * way.cos_phi - a.y * way.sin_phi,
                                    a.x * way.sin_phi - a.y * way.cos_phi);
    const Reals other_z = a.z + 2 * back * circle.cot_theta;
    put(to.low_z, lesser(a.z, other_z) - config_.decay.z_margin);
    put(to.high_z, greater(a.z, other_z) + config_.decay.z_margin);
  }

  const Team& team_;
  const FrameSelectionConfig& config_;
  const KinkMaterial& material_;
  FrameQueues& queues_;
  FrameTracks& found_;
  int triplets_ = 0;
};

}  // namespace reko::detail
