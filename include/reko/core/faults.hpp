// SPDX-License-Identifier: Apache-2.0
// The faults that an event can have, and their names. Needs no Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>

namespace reko {

enum class Fault : std::uint8_t {
  ok,
  bad_input,  ///< damaged, out of range or not finite
  overflow,   ///< an output was too small: a larger one would do
  too_large,  ///< beyond a fixed limit of the kernel
  skipped,    ///< not on the caller's event list
};

constexpr const char* name(Fault fault) {
  switch (fault) {
    case Fault::ok:
      return "ok";
    case Fault::bad_input:
      return "bad_input";
    case Fault::overflow:
      return "overflow";
    case Fault::too_large:
      return "too_large";
    case Fault::skipped:
      return "skipped";
  }
  return "unknown";
}

/// What a count is of. Later releases add to the end.
enum class Quantity : std::uint8_t {
  rows,
  pixel_blocks,
  hits,
  tracks,
  track_hits,
  digis,
  clusters,
  amplitudes,
  frames,
  vertex_seeds
};

/// The quantity as it is spelled here.
constexpr const char* name(Quantity quantity) {
  constexpr const char* names[] = {"rows",  "pixel_blocks", "hits",       "tracks", "track_hits",
                                   "digis", "clusters",     "amplitudes", "frames", "vertex_seeds"};
  return quantity <= Quantity::vertex_seeds ? names[static_cast<std::size_t>(quantity)] : "unknown";
}

/// Why an event is bad_input. explain() has the words for each. Later releases add to the end.
enum class Flaw : std::uint8_t {
  event_offsets = 128,  // apart from every Quantity, whose column these share
  layer_offsets,
  layer_z,
  hit_position,
  hit_layer,
  other_hits,
  dead_region,
  bin,
  bank_offsets,
  bank,
  super_pixel,
  pixel_block,
  strip_module,
  digi,
  chunk,
  histogram,
  seed,
  seed_count,
  arguments,
  measurement
};

}  // namespace reko
