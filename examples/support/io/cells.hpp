// SPDX-License-Identifier: Apache-2.0
// Cells of a table that may be empty.
#pragma once

#include <string>

#include "support/io/text.hpp"

namespace common {

template <class Number>
std::string cell_if(bool applies, Number value) {
  return applies ? number_text(value) : "";
}

}  // namespace common
