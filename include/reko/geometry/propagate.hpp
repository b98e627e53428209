// SPDX-License-Identifier: Apache-2.0
// Takes a track's state to another surface, through the field and the material on its way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/geometry/detail/checks.hpp>
#include <reko/geometry/detail/navigator.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const PropagationConfig& config) {
  const detail::Require require("PropagationConfig");
  require.that(config.mass > 0 && config.mass <= 1e4F, "mass must be positive, and at most 10000 GeV");
  require.that(config.momentum == 0 || (config.momentum >= 1e-4F && config.momentum <= 1e6F),
               "momentum must be 0, or from 1e-4 to 1e6 GeV");
  require.that(config.tolerance >= 1e-3F && config.tolerance <= 1e3F, "tolerance must be from 0.001 to 1000");
}

/// A value for each track, in GeV, in place of the config's. Either list may be empty, and a value that is not a
/// positive number stands for the config's.
template <class Memory>
struct Particles {
  Span<const float, Memory> masses{}, momenta{};
};

template <class Memory, class Real = float>
using TrackStates = std::conditional_t<std::is_same_v<Real, float>, Columns<TrackStateFields, Memory>,
                                       Columns<DoubleTrackStateFields, Memory>>;

/// The `surface` of a state on one that is not the detector's.
inline constexpr Index other_surface = 0xFFFFFFFF;

/// Where a propagation ends.
struct Target {
  enum class Way : std::int8_t {
    nearest,    ///< to the side where the track's tangent meets the surface; forwards from within a cylinder
    forwards,   ///< along the flight
    backwards,  ///< against it
  };

  Surface surface;            ///< only its shape counts: neither its bounds, nor its material
  Index row = other_surface;  ///< its row, if it is one of the detector's
  Way way = Way::nearest;
};

/// The new covariance is jacobian C jacobian^T + noise.
template <class Real>
struct Propagation {
  TrackState<Real> state;
  Matrix<Real, 5> jacobian;  ///< of the new parameters by the old
  Symmetric<Real, 5> noise;  ///< from scattering and the spread of the energy loss
};

/// In the global frame.
template <class Real>
struct GlobalTrack {
  Vector3<Real> position;
  Vector3<Real> direction;  ///< a unit vector
};

/// For a state on this surface.
template <class Real>
KOKKOS_INLINE_FUNCTION GlobalTrack<Real> to_global(const Surface& surface, const TrackState<Real>& state) {
  using namespace detail::geo;
  const Shape<Real> shape = shape_of<Real>(surface.kind, surface.placement, surface.radius);
  const OnPlane<Real> track = on_plane(shape, state.parameters, static_cast<Real>(state.sense));
  const Ray<Real> ray = track.ray(shape.plane(track.angle));
  return {ray.point, ray.direction};
}

namespace detail::geo {

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Particle<Real> particle_of(const PropagationConfig& config,
                                                       const Particles<AnyMemory>& particles, IntsOf<Real> track) {
  const auto own = [&](const Span<const float, AnyMemory>& values, float usual) {
    const Real value = values.size() > 0 ? convert<Real>(gather<lanes_of<Real>>(values.data(), track)) : Real{};
    return both(value > 0, is_finite(value)) ? value : as<Real>(usual);
  };
  const Real momentum = own(particles.momenta, config.momentum);
  return {own(particles.masses, config.mass), momentum > 0 ? reciprocal(momentum) : Real{}};
}

template <class Memory>
Particles<AnyMemory> checked(const Require& require, const Particles<Memory>& particles, std::size_t tracks) {
  const auto check = [&](const char* name, const Span<const float, Memory>& values) {
    require.bound(name, values);
    if (values.size() > 0) require.at_least(name, values.size(), tracks);
  };
  check("the size of masses", particles.masses);
  check("the size of momenta", particles.momenta);
  return {particles.masses, particles.momenta};
}

/// Whether a variance says more about q / p than that it is of the order of 1 / GeV or less.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> tells_momentum(Real q_over_p, Real variance) {
  return variance < greater(q_over_p * q_over_p, as<Real>(1));
}

/// A Navigator's cargo.
template <class Real>
struct Transport {
  Matrix<Real, 5> jacobian = Matrix<Real, 5>::identity();
  Symmetric<Real, 5> noise{};

  KOKKOS_FORCEINLINE_FUNCTION void apply(const Matrix<Real, 5>& f) {
    jacobian = f * jacobian;
    noise = similarity(f, noise);
  }
  KOKKOS_FORCEINLINE_FUNCTION void move(const LegJacobian<Real>& leg, bool wanted) {
    Matrix<Real, 5> f = Matrix<Real, 5>::identity();
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 20; ++i) f.elements[i] = leg.elements[i];
    if (wanted) apply(f);
  }
  KOKKOS_FORCEINLINE_FUNCTION void cross(const MaterialStep<Real>& step, bool /*wanted*/) {
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 5; ++j) {
      jacobian(4, j) *= step.q_by_q;
      noise(4, j) *= step.q_by_q;
    }
    noise(4, 4) = noise(4, 4) * step.q_by_q + step.var_q;
    noise(2, 2) += step.var_tu;
    noise(3, 2) += step.var_tu * step.tv_by_tu;
    noise(3, 3) += step.var_tu * step.tv_by_tu * step.tv_by_tu + step.var_tv;
  }
};

/// F C F^T + Q, which stays positive definite when it is rounded.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Symmetric<Real, 5> widened(const Symmetric<Real, 5>& covariance,
                                                       const Transport<Real>& by) {
  const auto product = [](const Matrix<Real, 5>& f, const Symmetric<Real, 5>& c) {
    const Factors<Real, 5> factors = factors_of(c);
    return positive_product(f * factors.lower, factors.diagonal);
  };
  return product(by.jacobian, covariance) + product(Matrix<Real, 5>::identity(), by.noise);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real way_to(const Target& target, const Shape<Real>& shape, const Gap<Real>& gap) {
  if (target.way != Target::Way::nearest) return target.way == Target::Way::forwards ? 1 : -1;
  return (shape.is_cylinder() && gap.value < 0) || gap.value * gap.slope <= 0 ? 1 : -1;
}

/// For turn_rows().
template <class Real, class Field>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Real, 2> bend_of(const Field& field, const Shape<Real>& shape,
                                                           const OnPlane<Real>& track) {
  if (!shape.is_line()) return {};
  const Placement<Real> plane = shape.plane(track.angle);
  const Ray<Real> ray = track.ray(plane);
  const Vector3<Real> force = cross(ray.direction, field_at(field, ray.point));
  const Vector3<Real> k = bending<Real>() * track.x.q_over_p * track.secant2() * in_axes(plane, force);
  return {k.x, k.y - track.x.tv * k.z};
}

/// What is known of a track beside its state: by default, nothing.
struct NoCrossings {
  /// Of the crossing of the target, or 0.
  KOKKOS_FUNCTION static int sense() { return 0; }
  /// Whether the track has a hit there, whose material is then no hole.
  KOKKOS_FUNCTION static bool has(Index /*surface*/, int /*sense*/) { return false; }
};

template <class Real, class Field, class Crossings = NoCrossings>
KOKKOS_INLINE_FUNCTION Propagation<Real> propagate(const Particle<Real>& particle, float tolerance,
                                                   const Detector<AnyMemory>& detector, const Field& field,
                                                   const TrackState<Real>& from, const Target& target,
                                                   const Crossings& known = {}) {
  Propagation<Real> result{};
  TrackStatus& status = result.state.status = from.status;
  if (status == TrackStatus::ok && from.surface >= detector.surfaces.size()) status = TrackStatus::unknown_surface;
  if (status == TrackStatus::ok && !is_positive(from.covariance)) status = TrackStatus::bad_covariance;
  if (status != TrackStatus::ok) return result;

  const Shape<Real> start = shape_of<Real>(detector.surfaces, static_cast<int>(from.surface));
  const Shape<Real> end = shape_of<Real>(target.surface.kind, target.surface.placement, target.surface.radius);
  const OnPlane<Real> track = on_plane(start, from.parameters, sign_of<Real>(from.sense));
  Navigator<Real> navigator{start.plane(track.angle), track, particle, tolerance};
  const Gap<Real> gap = end.gap(track.ray(navigator.plane));
  const bool is_there = magnitude(gap.value) <= same_place * magnitude(gap.slope);
  // From a cylinder itself, one way leads through its inside.
  const bool crosses_again = is_there && end.is_cylinder() && target.way != Target::Way::nearest;
  const Real way = way_to(target, end, gap);
  Real sense = crosses_again ? -sign_of(gap.slope) : is_there ? 0 : -sign_of(gap.value) * way;
  sense = end.is_line() ? 1 : known.sense() != 0 ? static_cast<Real>(known.sense()) : sense;
  const bool stays = is_there && !crosses_again && target.row == from.surface;
  const Index crossed = way > 0 ? from.surface : target.row;
  const bool has_material = !stays && crossed < detector.surfaces.size();

  Transport<Real> transport;
  turn_rows(transport.jacobian, start, track.x, -1, bend_of(field, start, track));
  navigator.go_to(
      detector, field, {end, sense, 0}, way,
      has_material ? gather_records<Real>(detector.surfaces.material, static_cast<int>(crossed)) : ThinMaterial<Real>{},
      true, transport, [&](Index row, Real own_sense, bool /*lanes*/, bool is_thorough) {
        if (is_thorough) return known.has(row, static_cast<int>(own_sense));
        return (row == from.surface && own_sense == track.sense) || (row == target.row && own_sense != -sense);
      });
  const OnPlane<Real> there = settled(end, navigator.track);
  Matrix<Real, 5> turn = Matrix<Real, 5>::identity();
  turn_rows(turn, end, there.x, 1, bend_of(field, end, there));
  transport.apply(turn);

  const bool lacks_momentum = navigator.thickness > 0 && particle.known_q == 0 &&
                              !tells_momentum(from.parameters.q_over_p, from.covariance(4, 4));
  const int failure =
      failing(navigator.doubt != 0 ? navigator.doubt : navigator.status, lacks_momentum, TrackStatus::no_momentum);
  status = static_cast<TrackStatus>(failure);
  if (status != TrackStatus::ok) return result;
  return {{target.row, on_surface(end, there), widened(from.covariance, transport),
           static_cast<std::int8_t>(there.sense), TrackStatus::ok},
          transport.jacobian,
          transport.noise};
}

/// What propagating the tracks of a batch needs.
template <class Field>
struct Propagator {
  PropagationConfig config;
  Detector<AnyMemory> detector;
  Field field;
  Particles<AnyMemory> particles;

  template <class Real, class Crossings = NoCrossings>
  KOKKOS_FORCEINLINE_FUNCTION Propagation<Real> operator()(std::size_t track, const TrackState<Real>& from,
                                                           const Target& target, const Crossings& known = {}) const {
    return propagate(particle_of<Real>(config, particles, static_cast<int>(track)), config.tolerance, detector, field,
                     from, target, known);
  }
};

template <class Exec, class Field>
Propagator<Field> checked_propagator(const Require& require, const PropagationConfig& config,
                                     const Detector<MemoryOf<Exec>>& detector, const Field& field,
                                     const Particles<MemoryOf<Exec>>& particles, std::size_t tracks) {
  validate(config);
  return {config, checked<Exec>(require, detector, field), field, checked(require, particles, tracks)};
}

template <class Field, template <template <class> class> class Fields>
struct PropagateStates {
  static constexpr const char* label = "reko::propagate_states";
  Propagator<Field> propagator;
  Target target;
  const Index* count;
  ConstColumns<Fields, AnyMemory> from;
  Columns<Fields, AnyMemory> to;

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    if (track < *count) to.set_row(track, propagator(track, from.row(track), target).state);
  }
};

}  // namespace detail::geo

/// `from` is on one of the detector's surfaces. If the propagation fails, the state's status says why.
template <class Real, class Memory, class Field>
KOKKOS_FUNCTION Propagation<Real> propagate(const PropagationConfig& config, const Detector<Memory>& detector,
                                            const Field& field, const TrackState<Real>& from, const Target& target) {
  return detail::geo::propagate(detail::geo::particle_of<Real>(config, {}, 0), config.tolerance,
                                {detector.surfaces, detector.boxes}, field, from, target);
}

/// propagate() for each track. `from` and `to` are of TrackStateFields or DoubleTrackStateFields, and may be the same.
/// The last of `track_offsets` is the number of tracks; later rows are left as they were.
template <class Exec, class Field, template <template <class> class> class Fields, template <class> class Access,
          class Memory>
void propagate_states(const Exec& exec, const PropagationConfig& config, const Detector<MemoryOf<Exec>>& detector,
                      const Field& field, const Target& target, const Span<const Index, MemoryOf<Exec>>& track_offsets,
                      const BasicColumns<Fields, Access, Memory>& from, const Columns<Fields, MemoryOf<Exec>>& to,
                      const Particles<MemoryOf<Exec>>& particles = {}) {
  using namespace detail::geo;
  const detail::Require require("propagate_states");
  detail::assert_reachable<MemoryOf<Exec>, Memory>();
  if (const char* flaw = flaw_of(target.surface)) require.that(false, std::string("the target: ") + flaw);
  require.that(target.row == other_surface || target.row < detector.surfaces.size(),
               "the detector lacks the target's row");
  require.bound("from", from);
  require.bound("to", to);
  require.at_least("the size of to", to.size(), from.size());
  const auto propagator = checked_propagator<Exec>(require, config, detector, field, particles, from.size());
  detail::launch_uneven(
      exec, from.size(),
      PropagateStates<Field, Fields>{propagator, target, checked_count(require, track_offsets), from, to});
}

}  // namespace reko
