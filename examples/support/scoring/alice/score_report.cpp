// SPDX-License-Identifier: Apache-2.0
// A Score as text and as JSON.

#include <cmath>
#include <string_view>

#include "support/app/rates.hpp"
#include "support/app/run_log.hpp"
#include "support/io/text.hpp"
#include "support/scoring/alice/score.hpp"

namespace alice {
namespace {

using common::number_text;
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

constexpr auto table_row = common::table_row<22, 12>;

std::string tally_row(std::string_view name, const Tally& tally, const std::string& resolution = "") {
  if (tally.particles == 0) return "";
  return table_row(name, {number_text(tally.particles), percent_text(tally.efficiency()),
                          percent_text(tally.clone_rate()), percent_text(tally.fake_rate()), resolution});
}

std::string bin_name(std::span<const double> edges, std::size_t bin) {
  const std::string low = number_text(edges[bin]);
  return "  " + (bin + 1 < edges.size() ? low + " to " + number_text(edges[bin + 1]) : "above " + low) + " GeV";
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

constexpr std::array time_source_keys{"none", "drift_volume", "beam_line", "central_electrode", "its"};
constexpr std::array band_keys{"pions", "kaons", "protons"};

std::string rates_text(const Tally& tally) {
  return "efficiency " + percent_text(tally.efficiency()) + ", clones " + percent_text(tally.clone_rate()) +
         ", fakes " + percent_text(tally.fake_rate());
}

std::string points_line(const char* name, const PointTally& tally, const char* which) {
  if (tally.tracks == 0) return "";
  return common::summary_line(name, "of " + number_text(tally.tracks) + which + ", " +
                                        percent_text(tally.right_share()) + " have 3 hits or more and all their own, " +
                                        percent_text(tally.wrong_share()) + " a wrong one");
}

void report_points(const std::string& place, const PointTally& tally, common::Report& report) {
  if (tally.tracks == 0) return;
  report.set(place + "/tracks", tally.tracks);
  report.set(place + "/right", tally.right);
  report.set(place + "/wrong", tally.wrong);
  report.set(place + "/right_share", tally.right_share());
  report.set(place + "/wrong_share", tally.wrong_share());
  report.set(place + "/hits", tally.hits);
  report.set(place + "/wrong_hits", tally.wrong_hits);
}

std::string time_table(const TimeErrors& t0) {
  const auto row = [](const std::string& name, const Distribution& errors) {
    return table_row(name, {number_text(errors.count()), common::fixed_text(errors.median(), 3),
                            common::fixed_text(errors.quantile(one_sigma), 3)});
  };
  std::string text = table_row("error of t0, us", {"tracks", "median", "68 %"}) + row("all", t0.all());
  for (std::size_t source = 1; source < time_source_keys.size(); ++source) {
    if (t0.by_source[source].count() > 0) text += row(time_source_keys[source], t0.by_source[source]);
  }
  return text;
}

void report_times(const TimeErrors& t0, common::Report& report) {
  const auto set = [&](const std::string& place, const Distribution& errors) {
    report.set(place + "/tracks", errors.count());
    report.set(place + "/median_error", errors.median());
    report.set(place + "/error_68", errors.quantile(one_sigma));
  };
  set("/physics/t0", t0.all());
  for (std::size_t source = 1; source < time_source_keys.size(); ++source) {
    set(std::string("/physics/t0/by_source/") + time_source_keys[source], t0.by_source[source]);
  }
}

std::string dedx_table(const DedxScore& dedx) {
  std::string text = table_row("dE/dx over its curve", {band_keys[0], band_keys[1], band_keys[2]});
  for (std::size_t bin = 0; bin < momentum_bins.size(); ++bin) {
    const auto cell = [&](std::size_t band) {
      const Distribution& ratio = dedx.bands[band][bin].ratio;
      return ratio.count() == 0 ? "-" : common::fixed_text(ratio.median(), 3);
    };
    text += table_row(bin_name(momentum_bins, bin), {cell(0), cell(1), cell(2)});
  }
  return text;
}

void report_dedx(const DedxScore& dedx, common::Report& report) {
  report.set("/physics/dedx/long_pions", dedx.long_pions.count());
  report.set("/physics/dedx/resolution", dedx.resolution());
  for (std::size_t band = 0; band < band_keys.size(); ++band) {
    for (std::size_t bin = 0; bin < momentum_bins.size(); ++bin) {
      const std::string place = std::string("/physics/dedx/") + band_keys[band] + "/" + number_text(bin);
      const DedxScore::Bin& own = dedx.bands[band][bin];
      report.set(place + "/from_momentum", momentum_bins[bin]);
      report.set(place + "/tracks", own.ratio.count());
      report.set(place + "/measured", own.measured.median());
      report.set(place + "/expected", own.expected.median());
      report.set(place + "/ratio", own.ratio.median());
      report.set(place + "/resolution", own.ratio.relative_width());
    }
  }
}

}  // namespace

std::string Score::describe() const {
  const Tally main = headline();
  const double stiff = stiff_track_clusters();
  std::string text =
      common::summary_line("Truth", number_text(main.particles) + " findable primaries above 0.2 GeV in " +
                                        number_text(events) + " simulated events: " + rates_text(main));
  if (ramps.particles > 0) {
    text += common::summary_line("Ramps", number_text(ramps.particles) +
                                              " more near a frame's ends, not counted elsewhere: " + rates_text(ramps));
  }
  text += common::summary_line("Fit", "q/pT resolution " + percent_text(resolution()) +
                                          "; clusters on a track above 2 GeV " +
                                          (std::isnan(stiff) ? "-" : common::fixed_text(stiff, 1)));
  if (combined.count() > 0) {
    text += common::summary_line("Combined", "q/pT resolution " + percent_text(combined.quantile(one_sigma)) +
                                                 " at birth, on " + number_text(combined.count()) +
                                                 " tracks with ITS or TRD hits");
  }
  text += points_line("ITS", its, " found primaries") + points_line("TRD", trd, " tracks above 1 GeV that cross it");
  if (dedx.any_has_dedx()) {
    text += common::summary_line("dE/dx", "resolution " + percent_text(dedx.resolution()) + " on " +
                                              number_text(dedx.long_pions.count()) + " long pion tracks");
  }
  text += table_row("category", {"particles", "efficiency", "clones", "fakes", "q/pT error"});
  for (const Category& category : categories) {
    const TallyByPt& tallies = this->*category.tallies;
    text += tally_row(category.name, tallies.total());
    if (&tallies == &primaries || &tallies == &secondaries) continue;
    for (std::size_t bin = 0; bin < pt_bins.size(); ++bin) {
      text += tally_row(bin_name(pt_bins, bin), tallies.bins[bin],
                        &tallies == &findable_primaries ? percent_text(resolution(bin, bin + 1)) : "");
    }
  }
  if (t0.any_has_time()) text += time_table(t0);
  if (dedx.any_has_dedx()) text += dedx_table(dedx);
  return text;
}

void Score::add_to(common::Report& report) const {
  report.set("/physics/events", events);
  report.set("/physics/tracks", tracks);
  report_tally("/physics", headline(), report);
  report.set("/physics/q_over_pt_resolution", resolution());
  report.set("/physics/stiff_track_clusters", stiff_track_clusters());
  if (ramps.particles > 0) report_tally("/physics/ramps", ramps, report);
  if (combined.count() > 0) {
    report.set("/physics/combined/tracks", combined.count());
    report.set("/physics/combined/q_over_pt_resolution", combined.quantile(one_sigma));
  }
  if (t0.any_has_time()) report_times(t0, report);
  report_points("/physics/its", its, report);
  report_points("/physics/trd", trd, report);
  if (dedx.any_has_dedx()) report_dedx(dedx, report);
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
