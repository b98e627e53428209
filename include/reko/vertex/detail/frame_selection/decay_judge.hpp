// SPDX-License-Identifier: Apache-2.0
// The vertex and the score of three of a frame's tracks.
#pragma once

#include <reko/math/symmetric.hpp>
#include <reko/vertex/detail/frame_selection/frame_tracker.hpp>
#include <reko/vertex/three_track_vertex.hpp>

namespace reko::detail {

/// Of three tracks that pass the cuts. A lower score is better.
struct Decay {
  Point3<float> position{};
  float energy = 0, momentum = 0;
  float score = Kokkos::Experimental::infinity_v<float>;
};

class DecayJudge {
 public:
  KOKKOS_FORCEINLINE_FUNCTION DecayJudge(const FrameSelectionConfig& config, const FrameTracks& found)
      : config_(config), found_(found) {}

  /// Replaces `best` if they pass with a lower score.
  KOKKOS_FORCEINLINE_FUNCTION void judge(int a, int b, int odd, Decay& best) const {
    if (found_.tracks.triplet[a] > found_.tracks.triplet[b])
      Kokkos::kokkos_swap(a, b);  // as the order of tracks varies
    const DecayCuts& decay = config_.decay;
    if (greater(greater(shared_hits(a, b), shared_hits(a, odd)), shared_hits(b, odd)) > decay.max_shared_hits) return;
    const float quietness =
        greater(static_cast<float>(decay.busy_tracks) * reciprocal(static_cast<float>(found_.count)), 1.0F);
    const float limit = lesser(decay.max_score + decay.quiet_gain * logarithm(quietness), best.score);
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
    best = {vertex.position, vertex.energy, vertex.momentum, score};
  }

 private:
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
