// SPDX-License-Identifier: Apache-2.0
// Scores for people and for report.json.
#pragma once

#include <span>
#include <string>

#include "support/app/report.hpp"
#include "support/scoring/lhcb/score.hpp"
#include "support/scoring/lhcb/vertex_score.hpp"

namespace lhcb {

/// A table of the categories that have particles.
std::string describe(const Score& score);

/// Under "/physics".
void add_to_report(const Score& score, common::Report& report);

struct NamedVertexScore {
  std::string name;
  const VertexScore* score;
};

/// A table with a row for each.
std::string describe(std::span<const NamedVertexScore> scores);

void add_to_report(const VertexScore& score, const std::string& place, common::Report& report);

}  // namespace lhcb
