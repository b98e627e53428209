// SPDX-License-Identifier: Apache-2.0
// A Score for people and for report.json.
#pragma once

#include <string>

#include "common/report.hpp"
#include "lhcb/score.hpp"

namespace lhcb {

/// A table of the categories that have particles.
std::string describe(const Score& score);

/// Under "/physics".
void add_to_report(const Score& score, common::Report& report);

}  // namespace lhcb
