// SPDX-License-Identifier: Apache-2.0
// What an alignment needs of fitted tracks: a linear model of each hit, by the track and by its surface's place.
#pragma once

#include <cstddef>

#include <reko/core/ragged.hpp>
#include <reko/geometry/propagate.hpp>
#include <reko/kalman/detail/surfaces/hit_lanes.hpp>

namespace reko {

/// For one measurement, about its smoothed state. For a track's first one `kink` and `noise` are zero, and `jacobian`
/// is the identity. Unless the status is ok, all else is zero.
template <template <class> class Field>
struct AlignmentDerivativeFields {
  Field<Matrix<float, 2, 1>> residual;  ///< the measurement less that state, along the measured axes; so it is biased
  /// Of the prediction along those axes, by the six numbers of an Alignment: the shift, then the rotation.
  Field<Matrix<float, 2, 6>> by_alignment;
  Field<Matrix<float, 5>> jacobian;    ///< of the state by that at the measurement before
  Field<Symmetric<float, 5>> noise;    ///< what the material between them adds
  Field<TrackParameters<float>> kink;  ///< the state less that propagated from there
  Field<TrackStatus> status;

  // clang-format off
  static constexpr ColumnInfo columns[] = {
      {"residual_0", {1, 0}}, {"residual_1", {1, 0}}, {"m0_by_du"}, {"m0_by_dv"}, {"m0_by_dw"}, {"m0_by_ru", {1, 0}},
      {"m0_by_rv", {1, 0}}, {"m0_by_rw", {1, 0}}, {"m1_by_du"}, {"m1_by_dv"}, {"m1_by_dw"}, {"m1_by_ru", {1, 0}},
      {"m1_by_rv", {1, 0}}, {"m1_by_rw", {1, 0}}, {"u_by_u"}, {"u_by_v"}, {"u_by_tu", {1, 0}}, {"u_by_tv", {1, 0}},
      {"u_by_q", {1, 1}}, {"v_by_u"}, {"v_by_v"}, {"v_by_tu", {1, 0}}, {"v_by_tv", {1, 0}}, {"v_by_q", {1, 1}},
      {"tu_by_u", {-1, 0}}, {"tu_by_v", {-1, 0}}, {"tu_by_tu"}, {"tu_by_tv"}, {"tu_by_q", {0, 1}},
      {"tv_by_u", {-1, 0}}, {"tv_by_v", {-1, 0}}, {"tv_by_tu"}, {"tv_by_tv"}, {"tv_by_q", {0, 1}},
      {"q_by_u", {-1, -1}}, {"q_by_v", {-1, -1}}, {"q_by_tu", {0, -1}}, {"q_by_tv", {0, -1}}, {"q_by_q"},
      {"noise_u_u", {2, 0}}, {"noise_u_v", {2, 0}}, {"noise_v_v", {2, 0}}, {"noise_u_tu", {1, 0}},
      {"noise_v_tu", {1, 0}}, {"noise_tu_tu"}, {"noise_u_tv", {1, 0}}, {"noise_v_tv", {1, 0}}, {"noise_tu_tv"},
      {"noise_tv_tv"}, {"noise_u_q", {1, -1}}, {"noise_v_q", {1, -1}}, {"noise_tu_q", {0, -1}},
      {"noise_tv_q", {0, -1}}, {"noise_q_q", {0, -2}}, {"kink_u", {1, 0}}, {"kink_v", {1, 0}}, {"kink_tu"},
      {"kink_tv"}, {"kink_q", {0, -1}}, {"status"}};
  // clang-format on
};

namespace detail::geo {

/// To the surface, a track seems to move the other way.
template <class Real>
KOKKOS_INLINE_FUNCTION Matrix<float, 2, 6> by_alignment(const SurfaceHit<Real>& hit, const OnPlane<Real>& track) {
  const Shape<Real> own{{{}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, hit.shape.radius};
  const Placement<Real> plane = own.plane(track.angle);
  const Vector3<Real> point = track.ray(plane).point, axes[] = {own.frame.u, own.frame.v, own.frame.w};
  const TrackParameters<Real>& x = track.x;
  Matrix<float, 2, 6> by{};
  REKO_DETAIL_UNROLL
  for (int k = 0; k < 6; ++k) {
    const Vector3<Real> shift = in_axes(plane, k < 3 ? axes[k % 3] : cross(axes[k % 3], point));
    const Real tilt = k < 3 ? 0 : cross(in_axes(plane, axes[k % 3]), Vector3<Real>{x.tu, x.tv, 1}).x;
    const Real du = x.tu * shift.z - shift.x, dv = x.tv * shift.z - shift.y + (own.is_line() ? x.u * x.tv * tilt : 0);
    by(0, k) = hit.dimensions > 0 ? static_cast<float>(hit.axes.cos * du + hit.axes.sin * dv) : 0;
    by(1, k) = hit.dimensions > 1 ? static_cast<float>(hit.axes.cos * dv - hit.axes.sin * du) : 0;
  }
  return by;
}

template <class Field, template <template <class> class> class Fields>
struct ComputeAlignmentDerivatives {
  using State = Row<Fields>;
  using Real = typename decltype(State::parameters)::value_type;

  static constexpr const char* label = "reko::compute_alignment_derivatives";
  Propagator<Field> propagator;
  const Index* count;
  ConstRagged<MeasurementFields, AnyMemory> tracks;
  ConstColumns<Fields, AnyMemory> smoothed;
  Columns<AlignmentDerivativeFields, AnyMemory> derivatives;

  struct Crossings {
    ConstColumns<Fields, AnyMemory> states;
    std::size_t target;

    [[nodiscard]] KOKKOS_FUNCTION int sense() const { return states.sense[target]; }
    [[nodiscard]] KOKKOS_FUNCTION bool has(Index surface, int own_sense) const {
      for (std::size_t i = 0; i < states.size(); ++i) {
        if (states.surface[i] == surface && states.sense[i] == own_sense) return true;
      }
      return false;
    }
  };

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    if (track >= *count) return;
    const Index first = tracks.offsets[track], end = tracks.offsets[track + 1];
    if (first > end || end > tracks.rows.size()) return;
    int coordinates = 0;
    const TrackStatus status = check_measurements(tracks.rows, static_cast<int>(first), static_cast<int>(end - first),
                                                  propagator.detector.surfaces.size(), coordinates);
    for (Index row = first; row < end; ++row) {
      Row<AlignmentDerivativeFields> own{};
      own.status = status == TrackStatus::ok ? smoothed.status[row] : status;
      if (own.status == TrackStatus::ok) own = derive(track, row, {smoothed.slice(first, end - first), row - first});
      derivatives.set_row(row, own);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Row<AlignmentDerivativeFields> derive(std::size_t track, Index row,
                                                                      const Crossings& known) const {
    const State state = smoothed.row(row);
    const SurfaceHit<Real> hit(propagator.detector.surfaces, tracks.rows, static_cast<int>(row));
    Propagation<Real> step{state, Matrix<Real, 5>::identity(), {}};
    if (known.target > 0) {
      const Index surface = tracks.rows.surface[row];
      step = propagator(track, smoothed.row(row - 1),
                        {propagator.detector.surfaces.row(surface), surface, Target::Way::forwards}, known);
    }
    Row<AlignmentDerivativeFields> own{};
    own.status = step.state.status;
    if (own.status != TrackStatus::ok) return own;
    const OnPlane<Real> on = on_plane(hit.shape, state.parameters, static_cast<Real>(state.sense));
    Real residuals[2];
    hit.residuals(on.x, on.angle, residuals);
    own.residual = {{static_cast<float>(residuals[0]), static_cast<float>(residuals[1])}};
    own.by_alignment = by_alignment(hit, on);
    for (int i = 0; i < 25; ++i) own.jacobian.elements[i] = static_cast<float>(step.jacobian.elements[i]);
    for (int i = 0; i < 15; ++i) own.noise.elements[i] = static_cast<float>(step.noise.elements[i]);
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) {
      const Real radius = i == 0 ? hit.shape.cylinder_radius() : i == 2 && hit.shape.is_line() ? 1 : 0;
      own.kink[i] = static_cast<float>(on_circle(state.parameters[i] - step.state.parameters[i], radius));
    }
    return own;
  }
};

}  // namespace detail::geo

/// Writes a row for each measurement. `smoothed` is what fit_tracks() gave for the same arguments.
template <class Exec, class Field, template <template <class> class> class Fields, template <class> class Access,
          class Memory>
void compute_alignment_derivatives(const Exec& exec, const PropagationConfig& config,
                                   const Detector<MemoryOf<Exec>>& detector, const Field& field,
                                   const Span<const Index, MemoryOf<Exec>>& track_offsets,
                                   const ConstRagged<MeasurementFields, MemoryOf<Exec>>& tracks,
                                   const BasicColumns<Fields, Access, Memory>& smoothed,
                                   const Columns<AlignmentDerivativeFields, MemoryOf<Exec>>& derivatives,
                                   const Particles<MemoryOf<Exec>>& particles = {}) {
  using namespace detail::geo;
  const detail::Require require("compute_alignment_derivatives");
  detail::assert_reachable<MemoryOf<Exec>, Memory>();
  require.ragged("tracks", tracks, tracks.segments());
  require.bound("smoothed", smoothed);
  require.bound("derivatives", derivatives);
  require.at_least("the number of smoothed states", smoothed.size(), tracks.rows.size());
  require.at_least("the size of derivatives", derivatives.size(), tracks.rows.size());
  const auto propagator = checked_propagator<Exec>(require, config, detector, field, particles, tracks.segments());
  detail::launch_uneven(exec, tracks.segments(),
                        ComputeAlignmentDerivatives<Field, Fields>{propagator, checked_count(require, track_offsets),
                                                                   tracks, smoothed, derivatives});
}

}  // namespace reko
