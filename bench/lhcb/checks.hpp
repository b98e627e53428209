// SPDX-License-Identifier: Apache-2.0
// Reko's answers against the baselines' and against truth. That is done once, on a sample's events with truth; a
// benchmark's own results, of a batch of any size, must then equal those answers.
#pragma once

#include <span>

#include "harness/measure.hpp"
#include "lhcb/samples.hpp"
#include "lhcb/settings.hpp"
#include "support/app/lhcb/event.hpp"

namespace bench {

/// `results` are those of the source's first events. Sets the counters of the physics.
bool check_tracks(benchmark::State& state, Source source, std::span<const lhcb::EventResult> results);

lhcb::Settings settings_with(lhcb::Finder finder);

/// Likewise, for Source::toy_raw and settings_with(finder).
bool check_vertices(benchmark::State& state, lhcb::Finder finder, std::span<const lhcb::EventResult> results);

}  // namespace bench
