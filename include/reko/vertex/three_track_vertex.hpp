// SPDX-License-Identifier: Apache-2.0
// Whether three tracks come from one decay at rest in a target. Real is float or double.
#pragma once

#include <reko/vertex/detail/track_circles.hpp>
#include <reko/vertex/three_track_config.hpp>
#include <reko/vertex/vertex_track.hpp>

namespace reko {

/// In mm and GeV. What the steps after a refusal would have found is 0.
template <class Real>
struct ThreeTrackVertex {
  Point3<Real> position;
  Real chi2;  ///< a score: the position is a weighted mean of crossings, not a minimum
  Real target_distance;
  Real energy;
  Real momentum;  ///< the length of the sum
  VertexVerdict verdict;
};

namespace detail {

/// Fills position and chi2, for a transverse position.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION ThreeTrackVertex<Real> vertex_at(const ThreeTrackConfig& config, const VertexTrack<Real>& a,
                                                             const VertexTrack<Real>& b, const VertexTrack<Real>& c,
                                                             Real x, Real y) {
  Real chi2 = 0, z = 0, z_weight = 0;
  const auto add = [&](const VertexTrack<Real>& track) {
    const CirclePassage<Real> passage = pass_point(config, track, x, y);
    const Real per_sin2 = 1 + track.cot_theta * track.cot_theta;
    const Real weight = reciprocal(passage.variance * per_sin2);
    const Real gap = passage.z - z;
    const Real shift = z_weight > 0 ? gap * weight * reciprocal(z_weight + weight) : gap;
    chi2 += passage.miss * passage.miss * weight * per_sin2 + z_weight * gap * shift;
    z += shift;
    z_weight += weight;
  };
  add(a);
  add(b);
  add(c);
  return {{x, y, z}, chi2, 0, 0, 0, VertexVerdict::ok};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real distance_to_target(const ThreeTrackConfig& config, const Point3<Real>& p) {
  const auto radius = static_cast<Real>(config.target_radius), length = static_cast<Real>(config.target_half_length);
  const Real inwards = radius - square_root(p.x * p.x + p.y * p.y), z = magnitude(p.z);
  const Real to_tip = (radius * inwards + length * z) * reciprocal(radius * radius + length * length);
  const Real share = lesser(greater(to_tip, Real{0}), Real{1});  // 0 for a target of no size
  const Real dr = inwards - radius * share, dz = z - length * share;
  return square_root(dr * dr + dz * dz);
}

/// With each track where it is nearest to p.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real total_momentum(const VertexTrack<Real>& a, const VertexTrack<Real>& b,
                                                const VertexTrack<Real>& c, const Point3<Real>& p) {
  Point3<Real> sum{};
  const auto add = [&](const VertexTrack<Real>& track) {
    const Real dx = p.x - track.centre_x, dy = p.y - track.centre_y;
    const Real scale = (track.radius < 0 ? -track.pt : track.pt) * reciprocal(square_root(dx * dx + dy * dy));
    sum = {sum.x - scale * dy, sum.y + scale * dx, sum.z + track.pz};
  };
  add(a);
  add(b);
  add(c);
  return square_root(sum.x * sum.x + sum.y * sum.y + sum.z * sum.z);
}

}  // namespace detail

/// Tries each choice of one crossing for each pair of circles, and judges that of least chi2. Charges are not checked.
/// A track that is not finite is refused.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION ThreeTrackVertex<Real> three_track_vertex(const ThreeTrackConfig& config,
                                                                      const VertexTrack<Real>& a,
                                                                      const VertexTrack<Real>& b,
                                                                      const VertexTrack<Real>& c) {
  using namespace detail;
  const auto is_under = [](Real value, float limit) { return value < static_cast<Real>(limit); };
  ThreeTrackVertex<Real> vertex{};
  const auto judged = [&](VertexVerdict verdict) {
    vertex.verdict = verdict;
    return vertex;
  };

  vertex.energy = a.energy + b.energy + c.energy;
  if (!is_under(magnitude(vertex.energy - static_cast<Real>(config.energy)), config.energy_window)) {
    return judged(VertexVerdict::energy);
  }
  if (!is_under(magnitude(a.pz + b.pz + c.pz), config.max_momentum)) {
    return judged(VertexVerdict::longitudinal_momentum);
  }

  CircleCrossings<Real> ab = cross_circles(config, a, b);
  if (ab.count == 0) return judged(VertexVerdict::no_crossing);
  CircleCrossings<Real> ac = cross_circles(config, a, c);
  if (ac.count == 0) return judged(VertexVerdict::no_crossing);
  CircleCrossings<Real> bc = cross_circles(config, b, c);
  if (bc.count == 0) return judged(VertexVerdict::no_crossing);
  weigh_crossings(config, a, b, ab);
  weigh_crossings(config, a, c, ac);
  weigh_crossings(config, b, c, bc);

  vertex.chi2 = Kokkos::Experimental::infinity_v<Real>;
  for (int choice = 0; choice < 8; ++choice) {
    const int i = choice & 1, j = choice >> 1 & 1, k = choice >> 2;
    if (i >= ab.count || j >= ac.count || k >= bc.count) continue;
    const WeightedPoint<Real> p = ab[i], q = ac[j], r = bc[k];
    const Real per_weight = reciprocal(p.weight + q.weight + r.weight);
    const auto trial = vertex_at(config, a, b, c, (p.weight * p.x + q.weight * q.x + r.weight * r.x) * per_weight,
                                 (p.weight * p.y + q.weight * q.y + r.weight * r.y) * per_weight);
    if (trial.chi2 < vertex.chi2) {
      vertex.position = trial.position;
      vertex.chi2 = trial.chi2;
    }
  }
  if (!is_under(vertex.chi2, config.max_chi2)) return judged(VertexVerdict::chi2);

  vertex.target_distance = distance_to_target(config, vertex.position);
  if (!is_under(vertex.target_distance, config.max_target_distance)) return judged(VertexVerdict::target);
  vertex.momentum = total_momentum(a, b, c, vertex.position);
  return judged(is_under(vertex.momentum, config.max_momentum) ? VertexVerdict::ok : VertexVerdict::momentum);
}

}  // namespace reko
