// SPDX-License-Identifier: Apache-2.0
// A Score as text and as JSON.

#include <cmath>
#include <string_view>

#include "alice/score.hpp"
#include "common/rates.hpp"
#include "common/run_log.hpp"
#include "common/text.hpp"

namespace alice {
namespace {

using common::number_text;
using common::padded;
using common::percent_text;

struct Category {
  const char* key;
  const char* name;
  TallyByPt Score::*tallies;
};

constexpr std::array<Category, 4> categories{{
    {"primaries", "primaries", &Score::primaries},
    {"findable_primaries", "findable primaries", &Score::findable_primaries},
    {"secondaries", "secondaries", &Score::secondaries},
    {"findable_secondaries", "findable secondaries", &Score::findable_secondaries},
}};

std::string table_row(std::string_view name, std::initializer_list<std::string> cells) {
  std::string row = "  " + padded(name, -22);
  for (const std::string& cell : cells) row += cell.empty() ? "" : padded(cell, 12);
  return row + "\n";
}

std::string tally_row(std::string_view name, const Tally& tally, const std::string& resolution = "") {
  if (tally.particles == 0) return "";
  return table_row(name, {number_text(tally.particles), percent_text(tally.efficiency()),
                          percent_text(tally.clone_rate()), percent_text(tally.fake_rate()), resolution});
}

std::string bin_name(std::size_t bin) {
  const std::string low = number_text(pt_bins[bin]);
  return "  " + (bin + 1 < pt_bins.size() ? low + " to " + number_text(pt_bins[bin + 1]) : "above " + low) + " GeV";
}

void report_tally(const std::string& place, const Tally& tally, common::Report& report) {
  report.set(place + "/particles", tally.particles);
  report.set(place + "/found", tally.found);
  report.set(place + "/clones", tally.clones);
  report.set(place + "/fakes", tally.fakes);
  report.set(place + "/efficiency", tally.efficiency());
  report.set(place + "/clone_rate", tally.clone_rate());
  report.set(place + "/fake_rate", tally.fake_rate());
}

}  // namespace

std::string Score::describe() const {
  const Tally main = headline();
  const double stiff = stiff_track_clusters();
  std::string text = common::summary_line(
      "Truth", number_text(main.particles) + " findable primaries above 0.2 GeV in " + number_text(events) +
                   " simulated events: efficiency " + percent_text(main.efficiency()) + ", clones " +
                   percent_text(main.clone_rate()) + ", fakes " + percent_text(main.fake_rate()));
  text += common::summary_line("Fit", "q/pT resolution " + percent_text(resolution()) +
                                          "; clusters on a track above 2 GeV " +
                                          (std::isnan(stiff) ? "-" : common::fixed_text(stiff, 1)));
  text += table_row("category", {"particles", "efficiency", "clones", "fakes", "q/pT error"});
  for (const Category& category : categories) {
    const TallyByPt& tallies = this->*category.tallies;
    text += tally_row(category.name, tallies.total());
    if (&tallies == &primaries || &tallies == &secondaries) continue;
    for (std::size_t bin = 0; bin < pt_bins.size(); ++bin) {
      text += tally_row(bin_name(bin), tallies.bins[bin],
                        &tallies == &findable_primaries ? percent_text(resolution(bin, bin + 1)) : "");
    }
  }
  return text;
}

void Score::add_to(common::Report& report) const {
  report.set("/physics/events", events);
  report.set("/physics/tracks", tracks);
  report_tally("/physics", headline(), report);
  report.set("/physics/q_over_pt_resolution", resolution());
  report.set("/physics/stiff_track_clusters", stiff_track_clusters());
  for (const Category& category : categories) {
    const TallyByPt& tallies = this->*category.tallies;
    const std::string place = std::string("/physics/categories/") + category.key;
    report_tally(place, tallies.total(), report);
    for (std::size_t bin = 0; bin < pt_bins.size(); ++bin) {
      const std::string own = place + "/by_pt/" + number_text(bin);
      report.set(own + "/from_pt", pt_bins[bin]);
      report_tally(own, tallies.bins[bin], report);
      if (&tallies == &findable_primaries) report.set(own + "/q_over_pt_resolution", resolution(bin, bin + 1));
    }
  }
}

}  // namespace alice
