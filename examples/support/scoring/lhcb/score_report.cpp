// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/lhcb/score_report.hpp"

#include <cmath>

#include "support/app/rates.hpp"
#include "support/app/run_log.hpp"
#include "support/io/text.hpp"

namespace lhcb {
namespace {

using common::number_text;
using common::percent_text;

constexpr auto table_row = common::table_row<29, 11>;

std::string micrometres(const Resolution& resolution) {
  const double core = resolution.core();
  return std::isnan(core) ? "-" : common::fixed_text(1000 * core, 1) + " um";
}

}  // namespace

std::string describe(const Score& score) {
  std::string text = common::summary_line(
      "Ghosts", percent_text(score.ghost_rate()) + " (" + number_text(score.ghosts) + " of " +
                    number_text(score.tracks) + " tracks; events with truth: " + number_text(score.events) + ")");
  text += table_row("category", {"particles", "found", "efficiency", "clones", "purity", "hit eff."});
  for (std::size_t i = 0; i < category_names.size(); ++i) {
    if (const CategoryScore& category = score.categories.at(i); category.particles > 0) {
      text +=
          table_row(category_names.at(i), {number_text(category.particles), number_text(category.found),
                                           percent_text(category.efficiency()), percent_text(category.clone_rate()),
                                           percent_text(category.purity()), percent_text(category.hit_efficiency())});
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

std::string describe(std::span<const NamedVertexScore> scores) {
  std::string text =
      table_row("finder", {"vertices", "efficiency", "isolated", "close", "false", "core in x", "core in z"});
  for (const auto& [label, score] : scores) {
    text += table_row(label, {number_text(score->all().reconstructible), percent_text(score->all().efficiency()),
                              percent_text(score->isolated.efficiency()), percent_text(score->close.efficiency()),
                              percent_text(score->false_rate()), micrometres(score->resolution[0]),
                              micrometres(score->resolution[2])});
  }
  return text;
}

void add_to_report(const VertexScore& score, const std::string& place, common::Report& report) {
  const auto add_counts = [&](const std::string& under, const VertexCounts& counts) {
    report.set(under + "/reconstructible", counts.reconstructible);
    report.set(under + "/found", counts.found);
    report.set(under + "/efficiency", counts.efficiency());
  };
  add_counts(place, score.all());
  report.set(place + "/found_small", score.found_small);
  report.set(place + "/false", score.false_vertices);
  report.set(place + "/false_rate", score.false_rate());
  report.set(place + "/clones", score.clones);
  add_counts(place + "/isolated", score.isolated);
  add_counts(place + "/close", score.close);
  for (std::size_t axis = 0; axis < score.resolution.size(); ++axis) {
    report.set(place + "/resolution/" + "xyz"[axis] + "/core", score.resolution.at(axis).core());
    report.set(place + "/resolution/" + "xyz"[axis] + "/rms", score.resolution.at(axis).rms());
  }
}

}  // namespace lhcb
