// SPDX-License-Identifier: Apache-2.0
// From the states of fit_tracks() to perigees, through the detector's field and material.
#pragma once

#include <reko/event/to_perigees.hpp>
#include <reko/geometry/propagate.hpp>

namespace reko {

/// The line along z that perigees refer to, in mm. Give the vertex finders a BeamLine with the same x and y.
struct PerigeeLine {
  float x = 0, y = 0;

  /// For propagate().
  [[nodiscard]] Target target() const { return {line_surface({x, y, 0}, {0, 0, 1})}; }
};

/// For a state on the target() of a PerigeeLine. Zeros unless its status is ok.
template <class Real>
KOKKOS_INLINE_FUNCTION Row<PerigeeFields> perigee_on_line(const TrackState<Real>& state) {
  if (state.status != TrackStatus::ok) return {};
  const auto& [u, v, tu, tv, q_over_p] = state.parameters;
  const auto narrow = [](Real value) { return static_cast<float>(value); };
  const Real scales[] = {1, 1, 1, -1 / (1 + tv * tv), 1};
  Symmetric<float, 5> c{};
  REKO_DETAIL_UNROLL
  for (int i = 0; i < 5; ++i) {
    REKO_DETAIL_UNROLL
    for (int j = 0; j <= i; ++j) c(i, j) = narrow(scales[i] * scales[j] * state.covariance(i, j));
    c(i, i) *= 1.000001F;  // so that it stays positive definite
  }
  return {narrow(u), narrow(v), narrow(tu), narrow(Kokkos::atan2(Real{1}, tv)), narrow(q_over_p), c};
}

namespace detail::geo {

template <class Field, template <template <class> class> class Fields>
struct PerigeeSource {
  Propagator<Field> propagator;
  Target line;
  ConstColumns<Fields, AnyMemory> states;

  KOKKOS_FUNCTION Row<PerigeeFields> operator()(const PerigeeConfig& /*config*/, std::size_t track) const {
    return perigee_on_line(propagator(track, states.row(track), line).state);
  }
};

}  // namespace detail::geo

/// Writes a row for each track: zeros if its fit or its propagation failed. `states` are the tracks' first. The last of
/// `track_offsets` is their number.
template <class Exec, class Field, template <template <class> class> class Fields, template <class> class Access,
          class Memory>
void propagate_to_perigees(const Exec& exec, const PropagationConfig& config, const Detector<MemoryOf<Exec>>& detector,
                           const Field& field, const PerigeeLine& line,
                           const Span<const Index, MemoryOf<Exec>>& track_offsets,
                           const BasicColumns<Fields, Access, Memory>& states,
                           const Columns<PerigeeFields, MemoryOf<Exec>>& perigees,
                           const Particles<MemoryOf<Exec>>& particles = {}) {
  using namespace detail::geo;
  detail::assert_reachable<MemoryOf<Exec>, Memory>();
  const auto propagator = checked_propagator<Exec>(detail::Require("propagate_to_perigees"), config, detector, field,
                                                   particles, states.size());
  detail::launch_perigees(exec, {.x = line.x, .y = line.y}, track_offsets, states,
                          PerigeeSource<Field, Fields>{propagator, line.target(), states}, perigees);
}

}  // namespace reko
