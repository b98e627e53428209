// SPDX-License-Identifier: Apache-2.0
// Events for the TPC benchmarks, made or read once.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "support/app/alice/event.hpp"
#include "support/scoring/alice/truth.hpp"

namespace bench {

struct TpcSample {
  std::vector<alice::Clusters> events;
  std::vector<alice::Truth> truths;  ///< none for recorded events
};

/// `name` is "recorded", "pp", "central", or a number: Pb-Pb with that dN/deta. A toy has at least `count` events,
/// which all differ, and has the TPC's positions alone. Null if the data folder is absent.
const TpcSample* tpc_sample(const std::string& name, std::size_t count);

}  // namespace bench
