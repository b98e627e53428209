// SPDX-License-Identifier: Apache-2.0
// Events for the VELO benchmarks.
#pragma once

#include <cstddef>
#include <vector>

#include "lhcb/detector.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace bench {

enum class Source {
  toy_raw,   ///< the built-in simulation as banks; a batch of over 20,000 has copies
  toy_hits,  ///< the same events as hits
  minbias,   ///< LHCb's JSON events, then copies of them, each turned about the beam by an angle of its own
  bsphiphi,
  upgrade2,
  lhcb_raw,  ///< LHCb's six raw events, then plain copies of them
};

struct Sample {
  lhcb::Geometry geometry;
  std::vector<lhcb::EventData> events;
  std::vector<lhcb::Truth> truths;  ///< of the first events, which are no copies
};

/// Those with truth and at least `count`, up to 20,000. Null if the data folder lacks them. Source::toy_raw is kept,
/// and any other until a third is asked for.
const Sample* sample(Source source, std::size_t count);

}  // namespace bench
