// SPDX-License-Identifier: Apache-2.0
// One event of clusters as JSON, in the schema of the velopix_tracking samples.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb {

struct JsonEvent {
  HitEvent hits;
  std::optional<Truth> truth;
  std::string truth_fault;  // why truth that is there could not be read
};

/// Whether the first bytes are those of a JSON object, in any encoding that is read.
bool looks_like_json(std::string_view bytes);

/// null, NaN and Infinity are read as NaN. Throws common::NotAnEvent for JSON with none of an event's keys,
/// except the manifest of a simulation that did not finish, and otherwise common::FormatError.
JsonEvent decode_json_event(std::string_view bytes);

/// `truth` may be null. Throws std::invalid_argument unless the hits are in order of module.
std::string encode_json_event(const HitEvent& hits, const Truth* truth);

}  // namespace lhcb
