// SPDX-License-Identifier: Apache-2.0
// How lines, whose x and y have one variance, enter the vertex fit.
#pragma once

#include <cstddef>

#include <reko/vertex/detail/beam_track.hpp>
#include <reko/vertex/primary_vertices.hpp>

namespace reko::detail {

/// What the fit needs to know of a kind of track. Positions are from the beam.
template <template <template <class> class> class Fields>
struct VertexModel;

template <>
struct VertexModel<LineStateFields> {
  using States = LineStates;
  template <class Real>
  using Track = BeamTrack<Real>;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION static Track<Floats<W>> read(const BeamLine& beam, const States& states, int first,
                                                           int remaining) {
    return load_beam_track<W>(beam, states, first, remaining);
  }

  /// From a track to a point, in the point's plane.
  template <class Real>
  struct Miss {
    Real x, y, chi2;
  };
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Miss<Real> miss_of(const Track<Real>& track, float x, float y, float z) {
    const Real dz = z - track.z;
    const Real rx = x - track.x - track.tx * dz;
    const Real ry = y - track.y - track.ty * dz;
    return {rx, ry, (rx * rx + ry * ry) * track.weight};
  }

  /// With w a track's adaptive weight over its variance, and r its miss.
  template <class Real>
  struct Sums {
    Real w, w_tx, w_ty, w_t2;
    Real w_rx, w_ry, w_rt;
  };
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Sums<Real>& sums, const Track<Real>& track, const Miss<Real>& miss,
                                              Real share) {
    const Real w = share * track.weight;
    sums.w += w;
    sums.w_tx += w * track.tx;
    sums.w_ty += w * track.ty;
    sums.w_t2 += w * (track.tx * track.tx + track.ty * track.ty);
    sums.w_rx += w * miss.x;
    sums.w_ry += w * miss.y;
    sums.w_rt += w * (miss.x * track.tx + miss.y * track.ty);
  }

  /// One step of the fit, which means nothing unless it is ok.
  struct Step {
    bool ok;
    float dx, dy, dz;
    float var_across, mean_tx, mean_ty, var_z;

    KOKKOS_FORCEINLINE_FUNCTION void set_covariance(const BeamLine& beam, Row<PrimaryVertexFields>& vertex) const {
      const float tx = mean_tx + beam.tx;
      const float ty = mean_ty + beam.ty;
      vertex.var_x = var_across + tx * tx * var_z;
      vertex.var_y = var_across + ty * ty * var_z;
      vertex.var_z = var_z;
      vertex.cov_xy = tx * ty * var_z;
      vertex.cov_xz = tx * var_z;
      vertex.cov_yz = ty * var_z;
    }
  };
  /// From (x, y), with the beam as one more track of this weight. As x and y have equal weights, eliminating them from
  /// the normal equations leaves one equation for z, whose coefficient is the spread of the slopes about their mean.
  KOKKOS_FORCEINLINE_FUNCTION static Step solve(Sums<float> sums, float x, float y, float beam_weight) {
    constexpr float min_spread = 1e-5F;  // as a share of the slopes' squares: below it lies only rounding
    sums.w += beam_weight;
    sums.w_rx += beam_weight * x;
    sums.w_ry += beam_weight * y;
    const float var_across = reciprocal(sums.w);
    const float mean_tx = sums.w_tx * var_across;
    const float mean_ty = sums.w_ty * var_across;
    const float spread = sums.w_t2 - mean_tx * sums.w_tx - mean_ty * sums.w_ty;
    if (!(spread > min_spread * sums.w_t2 && spread > 1e-20F)) return {};

    const float var_z = reciprocal(spread);
    const float dz = (sums.w_rt - mean_tx * sums.w_rx - mean_ty * sums.w_ry) * var_z;
    return {true,
            mean_tx * dz - sums.w_rx * var_across,
            mean_ty * dz - sums.w_ry * var_across,
            dz,
            var_across,
            mean_tx,
            mean_ty,
            var_z};
  }
};

}  // namespace reko::detail
