// SPDX-License-Identifier: Apache-2.0
// Which cluster has which true hit. The score and the details both count by it.
#pragma once

#include <span>
#include <vector>

#include "support/app/cms/event.hpp"
#include "support/scoring/cms/truth.hpp"

namespace cms {

/// For each cluster, the part of `truth` that its strips are the first to cover.
std::vector<std::span<const TrueHit>> covered_hits(const Truth& truth, const EventResult& result);

}  // namespace cms
