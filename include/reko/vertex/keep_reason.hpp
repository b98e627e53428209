// SPDX-License-Identifier: Apache-2.0
// Why a selection keeps a frame. Needs no Kokkos.
#pragma once

#include <cstdint>

namespace reko {

/// Later releases add to the end.
enum class KeepReason : std::uint8_t {
  none,  ///< the frame is dropped
  vertex,
  not_finite,  ///< a hit is not finite, or beyond 1 km
  too_many_hits,
  too_many_triplets,
  too_many_tracks,
  too_many_triples,       ///< of tracks whose sums are near those of a decay
  too_many_combinations,  ///< of a pair with a third hit
};

constexpr const char* name(KeepReason reason) {
  switch (reason) {
    case KeepReason::none:
      return "none";
    case KeepReason::vertex:
      return "vertex";
    case KeepReason::not_finite:
      return "not_finite";
    case KeepReason::too_many_hits:
      return "too_many_hits";
    case KeepReason::too_many_triplets:
      return "too_many_triplets";
    case KeepReason::too_many_tracks:
      return "too_many_tracks";
    case KeepReason::too_many_triples:
      return "too_many_triples";
    case KeepReason::too_many_combinations:
      return "too_many_combinations";
  }
  return "unknown";
}

}  // namespace reko
