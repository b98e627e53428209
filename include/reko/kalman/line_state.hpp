// SPDX-License-Identifier: Apache-2.0
// The result of a straight-line fit.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

enum class FitStatus : std::uint8_t {
  ok,
  bad_hits,          ///< fewer than two, or offsets out of range; the state is zero
  not_finite,        ///< a hit is not finite, the first and last share their z, or the fit overflows; the state is zero
  parallel_to_beam,  ///< there is no closest approach; the state is that at the last hit
};

constexpr const char* name(FitStatus status) {
  switch (status) {
    case FitStatus::ok:
      return "ok";
    case FitStatus::bad_hits:
      return "bad_hits";
    case FitStatus::not_finite:
      return "not_finite";
    case FitStatus::parallel_to_beam:
      return "parallel_to_beam";
  }
  return "unknown";
}

/// x and y share the covariance. Lengths are mm.
template <class Real, template <class> class Field>
struct LineStateOf {
  Field<Real> x, y, z, tx, ty;
  Field<Real> var_position, cov_position_slope, var_slope;
  Field<Real> chi2;
  Field<std::uint16_t> ndf;      ///< 2 * hits - 4
  Field<std::uint8_t> backward;  ///< 1 if the track comes closest to the beam beyond its highest hit in z
  Field<FitStatus> status;

  static constexpr ColumnInfo columns[] = {{"x", units::mm},
                                           {"y", units::mm},
                                           {"z", units::mm},
                                           {"tx"},
                                           {"ty"},
                                           {"var_position", units::mm2},
                                           {"cov_position_slope", units::mm},
                                           {"var_slope"},
                                           {"chi2"},
                                           {"ndf"},
                                           {"backward"},
                                           {"status"}};
};

template <template <class> class Field>
using LineStateFields = LineStateOf<float, Field>;
template <template <class> class Field>
using DoubleLineStateFields = LineStateOf<double, Field>;

}  // namespace reko
