// SPDX-License-Identifier: Apache-2.0
// A fitted line as the vertex finders see it: from the beam, where it comes closest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <reko/core/columns.hpp>
#include <reko/core/detail/pack_math.hpp>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/beam_line.hpp>

namespace reko::detail {

using LineStates = ConstColumns<LineStateFields, AnyMemory>;

/// Positions and slopes are less the beam's. A track that cannot be used has zeros throughout.
template <class Real>
struct BeamTrack {
  Real x, y, z, tx, ty;
  Real weight;  ///< 1 / the variance of x, and of y
};

/// Of a struct such as BeamTrack, whose members are all Real.
template <template <class> class Track>
inline constexpr std::size_t track_members = sizeof(Track<float>) / sizeof(float);

template <template <class> class Track, class Own, std::size_t I>
KOKKOS_FORCEINLINE_FUNCTION auto& member_of(Own& track, std::integral_constant<std::size_t, I> /*number*/) {
  return field<I, track_members<Track>>(track);
}

/// body(number) for each member, with a number that member_of() takes.
template <template <class> class Track, std::size_t I = 0, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_member(const Body& body) {
  body(std::integral_constant<std::size_t, I>{});
  if constexpr (I + 1 < track_members<Track>) for_each_member<Track, I + 1>(body);
}

/// Reads states[first, first + remaining), or W of them. A track cannot be used if its fit failed, if its variance is
/// not from 1e-12 to 1e12, or if it is not finite, within 1000 mm of the beam, within 1e6 mm of the origin and of
/// slope below 1000. The bounds keep every later product finite. One that is parallel to the beam is taken at z = 0.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION BeamTrack<Floats<W>> load_beam_track(const BeamLine& beam,
                                                                 const LineStateFields<ConstPointer>& states,
                                                                 std::size_t first, int remaining) {
  using Real = Floats<W>;
  const auto column = [&](const float* values) { return load<W>(values + first, remaining); };
  const Real from_z = column(states.z);
  const Real from_x = column(states.x) - (beam.x + beam.tx * from_z);
  const Real from_y = column(states.y) - (beam.y + beam.ty * from_z);
  const Real tx = column(states.tx) - beam.tx;
  const Real ty = column(states.ty) - beam.ty;
  const Real slope2 = tx * tx + ty * ty;
  const Real dz = slope2 > 1e-8F ? -(from_x * tx + from_y * ty) * reciprocal(slope2) : -from_z;
  const Real x = from_x + tx * dz;
  const Real y = from_y + ty * dz;
  const Real z = from_z + dz;
  const Real variance =
      column(states.var_position) + dz * (2 * column(states.cov_position_slope) + dz * column(states.var_slope));
  const Words<W> status = load_widened<W>(reinterpret_cast<const std::uint8_t*>(states.status) + first, remaining);
  const auto usable = status == static_cast<std::uint32_t>(FitStatus::ok) && variance >= 1e-12F && variance <= 1e12F &&
                      x * x + y * y < 1e6F && magnitude(z) < 1e6F && slope2 < 1e6F;
  const auto kept = [&](Real value) { return usable ? value : Real{}; };
  return {kept(x), kept(y), kept(z), kept(tx), kept(ty), kept(reciprocal(variance))};
}

KOKKOS_FORCEINLINE_FUNCTION BeamTrack<float> beam_track(const BeamLine& beam, const Row<LineStateFields>& s) {
  return load_beam_track<1>(beam,
                            {&s.x, &s.y, &s.z, &s.tx, &s.ty, &s.var_position, &s.cov_position_slope, &s.var_slope,
                             &s.chi2, &s.ndf, &s.backward, &s.status},
                            0, 1);
}

}  // namespace reko::detail
