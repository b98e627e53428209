// SPDX-License-Identifier: Apache-2.0
// The best decay among a frame's tracks. A few sums refuse nearly all triples, so that the rest can be judged at
// leisure.
#pragma once

#include <cstdint>

#include <reko/math/symmetric.hpp>
#include <reko/vertex/detail/frame_tracker.hpp>
#include <reko/vertex/three_track_vertex.hpp>

namespace reko::detail {

class FrameVertexer {
 public:
  KOKKOS_FORCEINLINE_FUNCTION FrameVertexer(const FrameSelectionConfig& config, const FrameTracks& found)
      : config_(config), found_(found) {}

  /// Collective. Gives each thread the best of its share of the triples, with its score as chi2, unless `best` is
  /// better. False if there are too many triples.
  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION bool find(const Crew& crew, FrameQueues& queues, ThreeTrackVertex<float>& best) const {
    const int like = sort_by_charge(crew, found_.tracks.order);
    int triples = 0;
    for (Cursor next{0, like, 0}; like >= 2 && next.odd < found_.count;) {
      const int count = queue_triples(crew, like, next, queues);
      triples += count;
      if (triples > config_.max_triples) return false;
      crew.barrier();
      for_each(crew, count,
               [&](int i) { judge(queues.pairs[i] >> 16, queues.pairs[i] & 0xFFFF, queues.triplets[i], best); });
      crew.barrier();
    }
    return true;
  }

 private:
  /// Places in the order of charge: the first of a crew's width of tracks, one of the other charge, and a third.
  struct Cursor {
    int first, odd, a;
  };

  /// Collective. Goes on from `next` until the queue is full, with the triples whose sums are near those of a decay.
  /// A track's pT at a point is its arm from the centre, turned. So three balance only at the sum of their centres,
  /// each with its charge, and that has to be near the target.
  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION int queue_triples(const Crew& crew, int like, Cursor& next, FrameQueues& queues) const {
    constexpr int W = Crew::lanes;
    const FoundTrackFields<Pointer>& t = found_.tracks;
    const ThreeTrackConfig& cuts = config_.vertex;
    const float momentum_per_mm = magnitude(curvature(1.0F, cuts.bz));
    const int width = W * crew.size();
    int count = 0;
    for (; next.odd < found_.count; ++next.odd, next.first = 0) {
      const int odd = t.order[next.odd];
      for (; next.first < like; next.first += width, next.a = 0) {
        const Ints<W> place = lane_numbers<W>() + (next.first + W * crew.rank());
        const Ints<W> b = load_clamped<W>(t.order, next.first + W * crew.rank(), like);
        const Floats<W> x = gather<W>(t.centre_x, b) - t.centre_x[odd], y = gather<W>(t.centre_y, b) - t.centre_y[odd];
        const Floats<W> pz = gather<W>(t.pz, b) + t.pz[odd];
        const Floats<W> energy = gather<W>(t.energy, b) + t.energy[odd];
        for (; next.a < lesser(next.first + width, like) - 1; ++next.a) {
          if (count + width > FrameQueues::size) return count;
          const int a = t.order[next.a];
          const Floats<W> sum_x = x + t.centre_x[a], sum_y = y + t.centre_y[a], sum_pz = pz + t.pz[a];
          const Floats<W> sum_pt =
              momentum_per_mm * greater(square_root(sum_x * sum_x + sum_y * sum_y) - cuts.max_radius, Floats<W>{});
          const auto wanted = both(both(place > next.a, place < like),
                                   both(magnitude(energy + t.energy[a] - cuts.energy) < cuts.energy_window,
                                        sum_pt * sum_pt + sum_pz * sum_pz < cuts.max_momentum * cuts.max_momentum));
          const int at = append_lanes(crew, wanted, count);
          if (!any_lane(wanted)) continue;
          store_where<W>(queues.pairs + at, b | a << 16, wanted);
          store_where<W>(queues.triplets + at, broadcast<W>(odd), wanted);
        }
      }
    }
    return count;
  }

  /// Collective. Those with the parent's charge come first; returns their number.
  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION int sort_by_charge(const Crew& crew, std::int32_t* order) const {
    const float like_parent = -config_.vertex.bz * static_cast<float>(config_.parent_charge);
    int like = 0;
    for_each_in_step(crew, found_.count, [&](int track, bool exists) {
      const bool is_like = exists && found_.tracks.k[track] * like_parent > 0;
      const int place = crew.append(is_like, like);
      if (exists) order[is_like ? place : found_.count - 1 - (track - place)] = track;
    });
    crew.barrier();
    return like;
  }

  KOKKOS_FORCEINLINE_FUNCTION void judge(int a, int b, int odd, ThreeTrackVertex<float>& best) const {
    if (found_.tracks.triplet[a] > found_.tracks.triplet[b])
      Kokkos::kokkos_swap(a, b);  // as the order of tracks varies
    const DecayCuts& decay = config_.decay;
    if (greater(greater(shared_hits(a, b), shared_hits(a, odd)), shared_hits(b, odd)) > decay.max_shared_hits) return;
    const float quietness =
        greater(static_cast<float>(decay.busy_tracks) * reciprocal(static_cast<float>(found_.count)), 1.0F);
    const float limit = lesser(decay.max_score + decay.quiet_gain * logarithm(quietness), best.chi2);
    const int numbers[3] = {a, b, odd};
    float score = 0;
    for (const int track : numbers) score += decay.track_weight * found_.tracks.chi2[track];
    if (!(score < limit)) return;
    VertexTrack<float> tracks[3];
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i) tracks[i] = vertex_track(config_.vertex, found_.start(numbers[i]));
    const ThreeTrackVertex<float> vertex = three_track_vertex(config_.vertex, tracks[0], tracks[1], tracks[2]);
    if (vertex.verdict != VertexVerdict::ok) return;
    score += decay.vertex_weight * vertex.chi2 + balance_chi2(numbers, tracks, vertex.position);
    REKO_DETAIL_KEEP_LOOP
    for (int i = 0; i < 3 && score < limit; ++i)
      score += is_suspect(i == 0 ? a : (i == 1 ? b : odd)) ? decay.suspect_penalty : 0;
    if (!(score < limit)) return;
    best = vertex;
    best.chi2 = score;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int shared_hits(int a, int b) const {
    const int differs = found_.tracks.triplet[a] ^ found_.tracks.triplet[b];
    return int{differs >> 2 * hit_bits == 0} + int{(differs >> hit_bits & hit_mask) == 0} +
           int{(differs & hit_mask) == 0} + int{found_.tracks.last_hit[a] == found_.tracks.last_hit[b]};
  }

  /// Of the sums of momentum and energy against those of a parent at rest. The directions are far better known than
  /// the momenta, so this mostly asks that the tracks lie in a plane.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float balance_chi2(const int (&numbers)[3],
                                                               const VertexTrack<float> (&tracks)[3],
                                                               const Point3<float>& vertex) const {
    float sum[4] = {0, 0, 0, -config_.vertex.energy};
    Symmetric<float, 4> covariance{};
    REKO_DETAIL_UNROLL
    for (int t = 0; t < 3; ++t) {
      const VertexTrack<float>& track = tracks[t];
      const float dx = vertex.x - track.centre_x, dy = vertex.y - track.centre_y;
      const float scale = (track.radius < 0 ? -track.pt : track.pt) * reciprocal(square_root(dx * dx + dy * dy));
      const float p[4] = {-scale * dy, scale * dx, track.pz, track.energy};
      const float along =
          config_.decay.momentum_error * found_.tracks.sigma_k[numbers[t]] * reciprocal(found_.tracks.k[numbers[t]]);
      const float across = config_.decay.kick * config_.decay.kick;
      const float per_p2 = reciprocal(track.pt * track.pt + track.pz * track.pz);
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 4; ++i) {
        sum[i] += p[i];
        REKO_DETAIL_UNROLL
        for (int j = 0; j <= i; ++j)
          covariance(i, j) +=
              along * along * p[i] * p[j] + (i < 3 ? across * ((i == j ? 1.0F : 0.0F) - p[i] * p[j] * per_p2) : 0);
      }
    }
    return chi2(covariance, sum);
  }

  /// Whether another track is a clearly better use of its hits, or suggests that its particle was not born here.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_suspect(int track) const {
    const FoundTrackFields<Pointer>& t = found_.tracks;
    for (int other = 0; other < found_.count; ++other) {
      if (shared_hits(track, other) >= 2 && t.chi2[other] + config_.decay.duplicate_margin < t.chi2[track]) return true;
      if (t.k[track] * t.k[other] < 0 && passes_through(track, other)) return true;
    }
    return false;
  }

  /// A particle that curls back through the inner layers looks like two of opposite charge, back to back.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool passes_through(int track, int other) const {
    const FoundTrackFields<Pointer>& t = found_.tracks;
    const float tolerance = config_.decay.recurl_angle;
    if (!(magnitude(t.cos_theta[track] + t.cos_theta[other]) < tolerance &&
          magnitude(t.k[track] + t.k[other]) < 0.25F * magnitude(t.k[track] - t.k[other])))
      return false;
    // On one helix both directions make the same angle with the chord between the first hits, and its turn is known.
    const TrackPoint<float> a = found_.start(track), b = found_.start(other);
    const float dx = a.position.x - b.position.x, dy = a.position.y - b.position.y,
                chord = square_root(dx * dx + dy * dy);
    const float per_chord = reciprocal(chord);
    const float sin_a = (dx * a.direction.sin_phi - dy * a.direction.cos_phi) * per_chord;
    const float sin_b = (dx * b.direction.sin_phi - dy * b.direction.cos_phi) * per_chord;
    const float sin_half_turn = (a.k - b.k) * chord * reciprocal(4 * a.direction.sin_theta);
    const float path = chord * (1 + sin_half_turn * sin_half_turn * (1 / 6.0F));
    const float rise = (a.position.z - b.position.z) * a.direction.sin_theta - path * a.direction.cos_theta;
    return magnitude(sin_a - sin_b) < tolerance && magnitude(sin_a - sin_half_turn) < tolerance &&
           magnitude(rise) < tolerance * path;
  }

  const FrameSelectionConfig& config_;
  const FrameTracks& found_;
};

}  // namespace reko::detail
