// SPDX-License-Identifier: Apache-2.0
// What a kernel says of a damaged event.
#pragma once

#include <string>

#include <reko/core/explain.hpp>

namespace common {

/// Empty unless the event is bad_input.
inline std::string damage_of(const reko::Row<reko::StatusFields>& status) {
  return status.fault == reko::Fault::bad_input ? reko::explain(status) : "";
}

}  // namespace common
