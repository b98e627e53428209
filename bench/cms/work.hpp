// SPDX-License-Identifier: Apache-2.0
// The least bytes and the nominal flops of the strip pipeline. docs/benchmarks.md has the formulae.
#pragma once

#include <cstddef>

#include "harness/measure.hpp"
#include "support/app/cms/event.hpp"

namespace bench {

inline std::size_t input_bytes(const cms::EventData& event) { return 8 * std::get<cms::FedEvent>(event).words(); }

/// From `input` bytes to an event's clusters.
inline Work clustering_work(std::size_t input, const cms::EventResult& result, std::size_t modules) {
  const std::size_t clusters = result.clusters.size(), amplitudes = result.amplitudes.size();
  return {1, input + 20 * clusters + amplitudes + 4 * modules, 7 * amplitudes + 6 * clusters};
}

}  // namespace bench
