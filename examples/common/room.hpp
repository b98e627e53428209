// SPDX-License-Identifier: Apache-2.0
// How much room a pipeline gives one of its outputs.
#pragma once

#include <algorithm>
#include <cstddef>

#include <reko/core/status.hpp>

namespace common {

template <class Capacities>
struct Room {
  using Member = std::size_t Capacities::*;  // nvcc 13.0 warns of its own parentheses if this is spelled out below

  Member capacity;
  reko::Quantity quantity;
  double usual;        // rows for each unit of input
  std::size_t margin;  // for small batches, which vary more

  [[nodiscard]] std::size_t for_input(std::size_t input) const {
    return static_cast<std::size_t>(usual * static_cast<double>(input)) + margin;
  }

  /// Adds what the events that overflowed this output need. Later batches are taken to be as dense as this one.
  template <class Memory>
  void grow(const reko::Status<Memory>& status, std::size_t input, Capacities& capacities) {
    std::size_t lacking = 0;
    for (std::size_t event = 0; event < status.size(); ++event) {
      if (status.fault[event] == reko::Fault::overflow && status.quantity[event] == quantity)
        lacking += status.needed[event];
    }
    if (lacking == 0) return;
    std::size_t& rows = capacities.*capacity;
    rows = std::min(rows + lacking, reko::max_rows - 1);
    usual = std::max(usual, 1.05 * static_cast<double>(rows) / static_cast<double>(input));
  }
};

}  // namespace common
