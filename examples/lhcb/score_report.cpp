// SPDX-License-Identifier: Apache-2.0
#include "lhcb/score_report.hpp"

#include <cmath>

#include "common/run_log.hpp"
#include "common/text.hpp"

namespace lhcb {
namespace {

using common::number_text;
using common::padded;

std::string percent(double fraction) {
  return std::isnan(fraction) ? "-" : common::fixed_text(100 * fraction, 2) + " %";
}

std::string table_row(std::string_view name, std::initializer_list<std::string> cells) {
  std::string row = "  " + padded(name, -29);
  for (const std::string& cell : cells) {
    row += padded(cell, 11);
  }
  return row + "\n";
}

}  // namespace

std::string describe(const Score& score) {
  std::string text = common::summary_line(
      "Ghosts", percent(score.ghost_rate()) + " (" + number_text(score.ghosts) + " of " + number_text(score.tracks) +
                    " tracks; events with truth: " + number_text(score.events) + ")");
  text += table_row("category", {"particles", "found", "efficiency", "clones", "purity", "hit eff."});
  for (std::size_t i = 0; i < category_names.size(); ++i) {
    if (const CategoryScore& category = score.categories.at(i); category.particles > 0) {
      text += table_row(category_names.at(i), {number_text(category.particles), number_text(category.found),
                                               percent(category.efficiency()), percent(category.clone_rate()),
                                               percent(category.purity()), percent(category.hit_efficiency())});
    }
  }
  return text;
}

void add_to_report(const Score& score, common::Report& report) {
  report.set("/physics/events", score.events);
  report.set("/physics/tracks", score.tracks);
  report.set("/physics/ghosts", score.ghosts);
  report.set("/physics/ghost_rate", score.ghost_rate());
  for (std::size_t i = 0; i < category_names.size(); ++i) {
    const CategoryScore& category = score.categories.at(i);
    const std::string place = "/physics/categories/" + std::string(category_names.at(i));
    report.set(place + "/particles", category.particles);
    report.set(place + "/found", category.found);
    report.set(place + "/clones", category.clones);
    report.set(place + "/efficiency", category.efficiency());
    report.set(place + "/clone_rate", category.clone_rate());
    report.set(place + "/purity", category.purity());
    report.set(place + "/hit_efficiency", category.hit_efficiency());
  }
}

}  // namespace lhcb
