// SPDX-License-Identifier: Apache-2.0
// Writes the fit's results from its lanes into their rows.
#pragma once

#include <reko/kalman/detail/helix/helix_lanes.hpp>
#include <reko/kalman/detail/surfaces/hit_lanes.hpp>
#include <reko/kalman/track_fits.hpp>

namespace reko::detail::geo {

/// Where a sweep is in each track.
template <class Real>
struct Visit {
  IntsOf<Real> row, place;
  MaskOf<Real> is_here, may_end, holds, used;
};

template <class Real>
struct FitWriter {
  using Scalar = ScalarOf<Real>;

  const TrackFits<AnyMemory, Scalar>& out;
  const TrackLanes<lanes_of<Real>>& tracks;

  KOKKOS_FORCEINLINE_FUNCTION void write_residuals(const SurfaceHit<Real>& hit, const Visit<Real>& visit,
                                                   const Information<Real>& others,
                                                   const OnPlane<Real>& reference) const {
    Real r[2], variances[5];
    hit.residuals(reference.x, reference.angle, r);
    const Matrix<Real, 5> f = others.covariance_factors(variances);
    const TrackParameters<Real> x = others.solution();
    const Turn<Real> first = blend<Real>(hit.dimensions > 0, hit.axes, Turn<Real>{}),
                     second = blend<Real>(hit.dimensions > 1, hit.axes, Turn<Real>{});
    r[0] -= first.cos * x.u + first.sin * x.v;
    r[1] -= second.cos * x.v - second.sin * x.u;
    Symmetric<Real, 2> c = hit.covariance;
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 5; ++k) {
      const Real a = first.cos * f(0, k) + first.sin * f(1, k), b = second.cos * f(1, k) - second.sin * f(0, k);
      c = c + Symmetric<Real, 2>{{a * a * variances[k], a * b * variances[k], b * b * variances[k]}};
    }
    for_each_lane(visit.may_end, [&](int l) {
      const auto own = [l](const Real& value) { return static_cast<float>(lane(value, l)); };
      out.residuals.set_row(
          lane(visit.row, l),
          {own(r[0]), own(r[1]), {{own(c(0, 0)) * 1.000001F, own(c(1, 0)), own(c(1, 1)) * 1.000001F}}});
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_states(const IntsOf<Real>& surface, const TrackParameters<Real>& x,
                                                const Symmetric<Real, 5>& covariance, Real sense,
                                                const Visit<Real>& visit, const MaskOf<Real>& wanted) const {
    for_each_lane(wanted, [&](int l) {
      const TrackState<Scalar> state{static_cast<Index>(lane(surface, l)), lane_of<TrackParameters<Scalar>>(x, l),
                                     lane_of<Symmetric<Scalar, 5>>(covariance, l),
                                     static_cast<std::int8_t>(lane(sense, l) < 0 ? -1 : 1), TrackStatus::ok};
      const int place = lane(visit.place, l);
      if (place == 0) out.first.set_row(lane(tracks.number, l), state);
      if (out.last.size() > 0 && place == lane(tracks.count, l) - 1) out.last.set_row(lane(tracks.number, l), state);
      if (out.smoothed.size() > 0) out.smoothed.set_row(lane(visit.row, l), state);
    });
  }

  KOKKOS_INLINE_FUNCTION void write_failure(int l, TrackStatus status) const {
    const TrackState<Scalar> none{0, {}, {}, 0, status};
    out.fits.set_row(lane(tracks.number, l), {0, 0, 0, 0, 0, status});
    out.first.set_row(lane(tracks.number, l), none);
    if (out.last.size() > 0) out.last.set_row(lane(tracks.number, l), none);
    for (int row = lane(tracks.first, l), end = row + lane(tracks.count, l); row < end; ++row) {
      out.hit_used[row] = 0;
      if (out.smoothed.size() > 0) out.smoothed.set_row(row, none);
      if (out.residuals.size() > 0) out.residuals.set_row(row, {});
    }
  }
};

}  // namespace reko::detail::geo
