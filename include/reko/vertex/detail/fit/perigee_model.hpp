// SPDX-License-Identifier: Apache-2.0
// How perigees enter the vertex fit, with the covariance of their d0 and z0. Near the beam a track counts as straight.
#pragma once

#include <cstddef>

#include <reko/vertex/detail/fit/line_model.hpp>
#include <reko/vertex/detail/perigee_track.hpp>

namespace reko::detail {

template <>
struct VertexModel<PerigeeFields> {
  using States = ConstColumns<PerigeeFields, AnyMemory>;
  template <class Real>
  using Track = PerigeeTrack<Real>;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION static Track<Floats<W>> read(const BeamLine& beam, const States& states, int first,
                                                           int remaining) {
    return read_lanes<PerigeeTrack, W>(first, remaining,
                                       [&](std::size_t row) { return perigee_track(beam, states, row); });
  }

  /// From a track to a point, in the errors of its two measurements.
  template <class Real>
  struct Miss {
    Real across, along, chi2;
  };
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Miss<Real> miss_of(const Track<Real>& track, float x, float y, float z) {
    const Real dz = z - track.z;
    const Real across = track.across_x * x + track.across_y * y + track.across_z * dz - track.miss;
    const Real along = track.along_x * x + track.along_y * y + track.weight * dz;
    return {across, along, across * across + along * along};
  }

  /// The normal equations: their matrix, and half the gradient of chi2.
  template <class Real>
  struct Sums {
    Real xx, yx, yy, zx, zy, zz;
    Real x, y, z;
  };
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Sums<Real>& sums, const Track<Real>& track, const Miss<Real>& miss,
                                              Real share) {
    const auto add_one = [&](Real x, Real y, Real z, Real residual) {
      const Real wx = share * x, wy = share * y, wz = share * z;
      sums.xx += wx * x;
      sums.yx += wy * x;
      sums.yy += wy * y;
      sums.zx += wz * x;
      sums.zy += wz * y;
      sums.zz += wz * z;
      sums.x += wx * residual;
      sums.y += wy * residual;
      sums.z += wz * residual;
    };
    add_one(track.across_x, track.across_y, track.across_z, miss.across);
    add_one(track.along_x, track.along_y, track.weight, miss.along);
  }

  struct Step {
    bool ok;
    float dx, dy, dz;
    Symmetric<float, 3> covariance;

    KOKKOS_FORCEINLINE_FUNCTION void set_covariance(const BeamLine& beam, Row<PrimaryVertexFields>& vertex) const {
      const Symmetric<float, 3> c = similarity(Matrix<float, 3>{{1, 0, beam.tx, 0, 1, beam.ty, 0, 0, 1}}, covariance);
      vertex.var_x = c(0, 0);
      vertex.var_y = c(1, 1);
      vertex.var_z = c(2, 2);
      vertex.cov_xy = c(1, 0);
      vertex.cov_xz = c(2, 0);
      vertex.cov_yz = c(2, 1);
    }
  };
  KOKKOS_FORCEINLINE_FUNCTION static Step solve(const Sums<float>& sums, float x, float y, float beam_weight) {
    constexpr float min_pivot = 1e-5F;  // as a share of its diagonal element: below it lies only rounding
    const Symmetric<float, 3> normal{
        {sums.xx + beam_weight, sums.yx, sums.yy + beam_weight, sums.zx, sums.zy, sums.zz}};
    const Symmetric<float, 3> ldl = decomposed(normal);
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i) {
      if (!(ldl(i, i) > min_pivot * normal(i, i) && ldl(i, i) > 1e-20F)) return {};
    }
    const Matrix<float, 3> inverse{
        {1, -ldl(1, 0), ldl(1, 0) * ldl(2, 1) - ldl(2, 0), 0, 1, -ldl(2, 1), 0, 0, 1}};  // of L^T
    const auto c = similarity(inverse, Symmetric<float, 3>::diagonal({1 / ldl(0, 0), 1 / ldl(1, 1), 1 / ldl(2, 2)}));
    const float gx = sums.x + beam_weight * x, gy = sums.y + beam_weight * y;
    const auto step = [&](int i) { return -(c(i, 0) * gx + c(i, 1) * gy + c(i, 2) * sums.z); };
    return {true, step(0), step(1), step(2), c};
  }
};

}  // namespace reko::detail
