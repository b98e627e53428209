// SPDX-License-Identifier: Apache-2.0
// What the triplet kernels share, with a track in each lane: settings, loads, and the way to a row of results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numbers>

#include <reko/core/detail/pack_memory.hpp>
#include <reko/triplet/triplet_sum.hpp>
#include <reko/triplet/triplet_tracks.hpp>

namespace reko::detail {

/// The rows [first, first + W) of columns, or those of them below `size`.
template <int W>
class RowLanes {
 public:
  KOKKOS_FORCEINLINE_FUNCTION RowLanes(std::size_t first, std::size_t size)
      : first_(first), count_(static_cast<int>(size - first)) {}

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Pack<T, W> read(const T* column) const {
    return count_ >= W ? load<W>(column + first_) : load<W>(column + first_, count_);
  }
  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point3<Pack<Real, W>> read(
      const SpacePointOf<Real, ConstPointer>& p) const {
    return {read(p.x), read(p.y), read(p.z)};
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void write(T* column, const Pack<T, W>& values) const {
    if (count_ >= W) return store<W>(column + first_, values);
    store<W>(column + first_, values, count_);
  }

  /// For columns of bytes, or of enumerations of that size.
  template <class Byte>
  KOKKOS_FORCEINLINE_FUNCTION Words<W> read_bytes(const Byte* column) const {
    return load_widened<W>(reinterpret_cast<const std::uint8_t*>(column) + first_, count_);
  }
  template <class Byte>
  KOKKOS_FORCEINLINE_FUNCTION void write_bytes(Byte* column, const Ints<W>& values) const {
    store_narrowed<W>(reinterpret_cast<std::uint8_t*>(column) + first_, convert<Words<W>>(values), count_);
  }

 private:
  std::size_t first_;
  int count_;
};

/// A TripletFitConfig in the fit's scalar type.
template <class Real>
struct ScatteringRules {
  Real bz, least_k;
  bool angles_given, at_last_hit;

  KOKKOS_FORCEINLINE_FUNCTION explicit ScatteringRules(const TripletFitConfig& config)
      : bz(static_cast<Real>(config.bz)),
        least_k(curvature_of_momentum(static_cast<Real>(config.max_momentum), bz)),
        angles_given(config.angles_given),
        at_last_hit(config.at_last_hit) {}

  template <class Reals>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Reals weight(const TripletFit<Reals>& fit, Reals scattering) const {
    return angles_given ? reciprocal(scattering * scattering) : material_weight(fit, scattering, bz);
  }
  /// The square of a scattering angle, times its weight.
  template <class Reals>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Reals variance_scale(Reals k) const {
    return angles_given ? as<Reals>(1) : greater(k * k, as<Reals>(least_k * least_k));
  }
  template <class Reals>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION CurvatureFit<Reals> result(const TripletSum<Reals>& sum) const {
    return angles_given ? sum.with_given_angles() : sum.with_material(least_k);
  }
  /// The arc whose outer end has the direction that is wanted, turned so that this end counts as its last.
  template <class Reals>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TripletArc<Reals> outer_arc(const TripletFit<Reals>& fit) const {
    TripletArc<Reals> arc = fit.shape.ab;
    arc.half_turn_by_k = -arc.half_turn_by_k;
    if (at_last_hit) arc = fit.shape.bc;
    return arc;
  }
};

/// status_code() of a triplet with its scattering.
template <class Reals>
KOKKOS_FORCEINLINE_FUNCTION Reals status_code(const TripletFit<Reals>& fit, Reals scattering) {
  return both(scattering > 0, is_finite(scattering)) ? status_code(fit) : status_code<Reals>(TripletStatus::not_finite);
}

/// Takes an angle that is within a turn of [-pi, pi] into that range.
template <class Reals>
KOKKOS_FORCEINLINE_FUNCTION Reals wrapped(Reals angle) {
  const Reals pi = as<Reals>(std::numbers::pi);
  return angle > pi ? angle - 2 * pi : (angle < -pi ? angle + 2 * pi : angle);
}

/// `arc` is from ScatteringRules::outer_arc(), and `code` from status_code().
template <class Real, int W>
KOKKOS_FORCEINLINE_FUNCTION void write_tracks(const RowLanes<W>& rows, const TripletTrackOf<Real, Pointer>& out,
                                              const CurvatureFit<Pack<Real, W>>& fit,
                                              const TripletArc<Pack<Real, W>>& arc, Pack<Real, W> code) {
  using Reals = Pack<Real, W>;
  const Reals phi = wrapped(angle_of(arc.azimuth.cos, arc.azimuth.sin) + arc.half_turn_by_k * (fit.k - arc.k));
  const Reals theta = angle_of(arc.polar.cos, arc.polar.sin) + arc.polar_by_k * (fit.k - arc.k);
  const auto ok = both(code == 0, is_finite(fit.sigma_k + fit.chi2 + phi));
  rows.write(out.k, ok ? fit.k : Reals{});
  rows.write(out.sigma_k, ok ? fit.sigma_k : Reals{});
  rows.write(out.chi2, ok ? fit.chi2 : Reals{});
  rows.write(out.phi, ok ? phi : Reals{});
  rows.write(out.theta, ok ? theta : Reals{});
  rows.write_bytes(out.status,
                   convert<Ints<W>>(either(ok, code != 0) ? code : status_code<Reals>(TripletStatus::not_finite)));
}

template <class Reals>
KOKKOS_FORCEINLINE_FUNCTION Direction<Reals> direction_from(Reals phi, Reals theta) {
  const Turn<Reals> azimuth = turn_by(phi), polar = turn_by(theta);
  return {azimuth.cos, azimuth.sin, polar.cos, polar.sin};
}

}  // namespace reko::detail
