// SPDX-License-Identifier: Apache-2.0
// How a triplet fit ended. Needs no Kokkos.
#pragma once

#include <cstdint>

namespace reko {

/// A track takes the status of its first triplet that fails. Later releases add to the end.
enum class TripletStatus : std::uint8_t {
  ok,
  bad_hits,    ///< too few or too many, or offsets out of range
  not_finite,  ///< a hit or its error is not finite, or its scattering is not positive and finite
  degenerate,  ///< seen along z, two hits of a triplet coincide, or the three double back along a line
  half_turn,   ///< an arc is so near a flat half turn that the linear model fails
};

constexpr const char* name(TripletStatus status) {
  switch (status) {
    case TripletStatus::ok:
      return "ok";
    case TripletStatus::bad_hits:
      return "bad_hits";
    case TripletStatus::not_finite:
      return "not_finite";
    case TripletStatus::degenerate:
      return "degenerate";
    case TripletStatus::half_turn:
      return "half_turn";
  }
  return "unknown";
}

}  // namespace reko
