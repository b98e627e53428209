// SPDX-License-Identifier: Apache-2.0
// An event's status in words, for the host.
#pragma once

#include <string>

#include <reko/core/status.hpp>

namespace reko {
namespace detail {

inline std::string explain_flaw(Flaw flaw, Index row) {
  const std::string number = std::to_string(row);
  switch (flaw) {
    case Flaw::event_offsets:
      return "the offsets of event " + number + " fall or pass the end of their columns, which spoils the whole batch";
    case Flaw::layer_offsets:
      return "the offsets of layer " + number + " fall";
    case Flaw::layer_z:
      return "the z of layer " + number + " is not finite, or out of order";
    case Flaw::hit_position:
      return "hit " + number + " of the event has a coordinate that is not finite, or too far away";
    case Flaw::hit_layer:
      return "hit " + number + " of the event has a layer or sector that the detector lacks; both count from 0";
    case Flaw::other_hits:
      return "the event has another number of hits than its grids were built from";
    case Flaw::dead_region:
      return "dead region " + number + " is out of range, which spoils the whole batch";
    case Flaw::bin:
      return "row " + number + " of the segment has a bin beyond the last";
    case Flaw::bank_offsets:
      return "the event's offsets of banks fall, pass the end of their columns, or span more banks than there are "
             "sensors";
    case Flaw::bank:
      return "bank " + number + " of the event has a wrong version, size or sensor, or the sensor of an earlier bank";
    case Flaw::super_pixel:
      return "bank " + number + " of the event has a super-pixel outside its sensors";
    case Flaw::pixel_block:
      return "pixel block " + number + " of the event is outside the layout, or not aligned";
    case Flaw::strip_module:
      return "module " + number + " has conditions or offsets that are out of range, or more digis than strips";
    case Flaw::digi:
      return "module " + number + " or one soon after it has a digi that is out of range, repeated or out of order";
    case Flaw::chunk:
      return "the chunk's count of frames is too large, or its offsets fall or pass its end";
    case Flaw::histogram:
      return "bin " + number + " of the histogram is not finite, or too high";
    case Flaw::seed:
      return "vertex seed " + number + " is not finite or too far away";
    case Flaw::seed_count:
      return "the event counts " + number + " vertex seeds, which is more than their room";
    case Flaw::arguments:
      return "a size or setting given to the team function is out of range";
    case Flaw::measurement:
      return "hit " + number +
             " of the event has an unknown surface, a coordinate that is not finite, or a covariance that is not "
             "positive";
  }
  return "no kernel gave this fault; was clear_status called for this batch?";
}

}  // namespace detail

/// One sentence: the fault's name, then its cause and the row at fault, or what was needed. Rows count from 0.
inline std::string explain(const Outcome& outcome) {
  const std::string fault = name(outcome.fault);
  const std::string needs = ": the event needs " + std::to_string(outcome.count) + " " + name(outcome.quantity);
  switch (outcome.fault) {
    case Fault::ok:
      return "ok";
    case Fault::overflow:
      return fault + needs + ", and the output has no room for them";
    case Fault::too_large:
      return fault + needs + ", which passes a kernel's limit on size or work";
    case Fault::skipped:
      return fault + ": the event is not on the list given to clear_status";
    case Fault::bad_input:
      return fault + ": " + detail::explain_flaw(flaw_of(outcome.quantity), outcome.count);
  }
  return fault + ": " + detail::explain_flaw(flaw_of(Quantity::rows), 0);
}

/// For `status.row(event)`, once the kernels have ended and the host can read it.
inline std::string explain(const Row<StatusFields>& status) {
  return explain(Outcome{status.fault, status.needed, status.quantity});
}

}  // namespace reko
