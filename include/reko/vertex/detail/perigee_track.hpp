// SPDX-License-Identifier: Apache-2.0
// A perigee as the vertex fit and the finders see it.
#pragma once

#include <cstddef>

#include <reko/event/perigee.hpp>
#include <reko/vertex/detail/beam_track.hpp>

namespace reko::detail {

/// Two independent measurements of a vertex (x, y, v), whose x and y are from the beam. Each is in its own errors:
///     across_x x + across_y y + across_z (v - z) = miss, and along_x x + along_y y + weight (v - z) = 0.
/// A track that cannot be used has zeros throughout.
template <class Real>
struct PerigeeTrack {
  Real across_x, across_y, across_z, miss;
  Real along_x, along_y;
  Real z;
  Real weight;  ///< 1 / the error of z
};

/// A track cannot be used unless the covariance of d0 and z0 is positive, with variances from 1e-12 to 1e12, and it is
/// within 1000 mm of the beam, within 1e6 mm of the origin, and over 1e-4 radians off the z axis.
KOKKOS_INLINE_FUNCTION PerigeeTrack<float> perigee_track(const BeamLine& beam,
                                                         const PerigeeFields<ConstPointer>& tracks, std::size_t row) {
  const Symmetric<float, 5>& c = tracks.covariance[row];
  const float d0 = tracks.d0[row], z0 = tracks.z0[row], sin_theta = Kokkos::sin(tracks.theta[row]);
  const float cos = Kokkos::cos(tracks.phi[row]), sin = Kokkos::sin(tracks.phi[row]);
  const float z_by_d = c(1, 0) / c(0, 0), var_z = c(1, 1) - z_by_d * c(1, 0);
  if (!(c(0, 0) >= 1e-12F && c(0, 0) <= 1e12F && var_z >= 1e-12F && var_z <= 1e12F && magnitude(d0) < 1e3F &&
        magnitude(z0) < 1e6F && sin_theta > 1e-4F && is_finite(cos))) {
    return {};
  }
  const float cot = Kokkos::cos(tracks.theta[row]) / sin_theta;
  const float per_d = 1 / square_root(c(0, 0)), per_z = 1 / square_root(var_z);
  const float along_x = z_by_d * sin - cot * cos, along_y = -z_by_d * cos - cot * sin;
  const float across_z = cos * beam.ty - sin * beam.tx, along_z = 1 + along_x * beam.tx + along_y * beam.ty;
  if (!(magnitude(along_z) > 1e-3F)) return {};
  const float z = (z0 - z_by_d * d0) / along_z, scale = along_z > 0 ? per_z : -per_z;
  return {-sin * per_d,    cos * per_d, across_z * per_d, (d0 - across_z * z) * per_d, along_x * scale,
          along_y * scale, z,           along_z * scale};
}

/// The line that has the perigee's z, its error of z, and its distance from the beam in errors: all that a finder
/// reads. Its slope is the track's, up to the steepest that PVFinder knows.
KOKKOS_INLINE_FUNCTION BeamTrack<float> line_for_finders(const BeamLine& beam,
                                                         const PerigeeFields<ConstPointer>& tracks, std::size_t row) {
  constexpr float max_slope = 0.3F;
  const PerigeeTrack<float> track = perigee_track(beam, tracks, row);
  if (!(track.weight > 0)) return {};
  const float cos = Kokkos::cos(tracks.phi[row]), sin = Kokkos::sin(tracks.phi[row]);
  const float slope = limited(Kokkos::tan(tracks.theta[row]), max_slope);
  const float error = magnitude(slope) / track.weight, distance = track.miss * error;
  return {-sin * distance, cos * distance, track.z, slope * cos, slope * sin, 1 / (error * error)};
}

/// Track<Floats<W>> from read(row) for rows [first, first + remaining), or W of them.
template <template <class> class Track, int W, class Read>
KOKKOS_FORCEINLINE_FUNCTION Track<Floats<W>> read_lanes(std::size_t first, int remaining, const Read& read) {
  Track<Floats<W>> lanes{};
  for (int l = 0; l < lesser(remaining, W); ++l) {
    const Track<float> own = read(first + l);
    for_each_member<Track>([&](auto i) { set_lane(member_of<Track>(lanes, i), l, member_of<Track>(own, i)); });
  }
  return lanes;
}

template <int W>
KOKKOS_FORCEINLINE_FUNCTION BeamTrack<Floats<W>> load_beam_track(const BeamLine& beam,
                                                                 const PerigeeFields<ConstPointer>& tracks,
                                                                 std::size_t first, int remaining) {
  return read_lanes<BeamTrack, W>(first, remaining,
                                  [&](std::size_t row) { return line_for_finders(beam, tracks, row); });
}

}  // namespace reko::detail
