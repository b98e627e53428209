// SPDX-License-Identifier: Apache-2.0
#include "support/app/lhcb/vertex_log.hpp"

#include <cstddef>

#include "support/io/text.hpp"
#include "support/results/common_tables.hpp"
#include "support/scoring/lhcb/score_report.hpp"

namespace lhcb {

VertexLog::VertexLog(VertexSettings settings, common::RunLog& log)
    : settings_(std::move(settings)),
      log_(&log),
      table_(log.add_table("vertices", {{.type = common::Cell::word, .name = "finder", .width = 8},
                                        {common::Cell::f32, "x,y,z,sigma_z,sigma_x,sigma_y", "mm"},
                                        {common::Cell::f32, "tracks"}})) {
  for (const Finder finder : finders) {
    if (settings_.runs[finder]) totals_.push_back({finder});
  }
}

void VertexLog::record(std::uint64_t event, const EventResult& result, const Truth* truth) {
  const bool is_scored = truth != nullptr && !truth->vertices.empty();
  scored_events_ += is_scored ? 1 : 0;
  for (Totals& totals : totals_) {
    const FinderResult& found = result.found[totals.finder];
    totals.seeds += found.seeds;
    totals.vertices += found.vertices.size();
    if (found.status != "ok" && ++totals.flagged_events <= max_listed) {
      totals.first_flagged.emplace_back(event, found.status);
    }
    if (is_scored) {
      totals.all_z.add(truth->vertices, found.vertices);
      totals.published_range.add(truth->vertices, found.vertices);
    }
    log_->add_later(64 * found.vertices.size(),
                    [&found, event, finder = totals.finder, table = table_](common::Sheet& sheet) {
                      common::add_vertices(sheet[table], event, {"finder", finder}, found.vertices);
                    });
  }
}

void VertexLog::merge(common::Merger& merger) {
  merger.sum(scored_events_);
  for (Totals& totals : totals_) {
    merger.sum(totals.seeds, totals.vertices, totals.flagged_events, totals.all_z, totals.published_range);
    for (auto& [event, status] : totals.first_flagged) merger.renumber(event);
    merger.first(totals.first_flagged, max_listed, [](const auto& flagged) { return flagged.first; });
  }
}

void VertexLog::add_to(common::Report& report) const {
  for (const Totals& totals : totals_) {
    const std::string place = "/vertices/" + std::string(name(totals.finder));
    report.set(place + "/seeds", totals.seeds);
    report.set(place + "/vertices", totals.vertices);
    report.set(place + "/flagged_events", totals.flagged_events);
    report.set_list(place + "/flagged");
    for (std::size_t i = 0; i < totals.first_flagged.size(); ++i) {
      report.set(place + "/flagged/" + common::number_text(i) + "/event", totals.first_flagged[i].first);
      report.set(place + "/flagged/" + common::number_text(i) + "/status", totals.first_flagged[i].second);
    }
    if (totals.finder == Finder::pvfinder) {
      report.set(place + "/model", settings_.model->source);
      report.set(place + "/join", reko::nn::name(settings_.model->network.join));
      report.set(place + "/join_assumed", settings_.model->network.join_is_assumed);
      report.set(place + "/trained_on", settings_.model->network.trained_on);
    }
    if (scored_events_ == 0) continue;
    report.set("/physics" + place + "/events", scored_events_);
    add_to_report(totals.all_z, "/physics" + place + "/all_z", report);
    add_to_report(totals.published_range, "/physics" + place + "/from_minus_100_to_300", report);
  }
}

std::string VertexLog::model_text() const {
  const Model& model = *settings_.model;
  std::string text = common::printable(model.source) + ", " + common::number_text(model.network.channels()) +
                     " channels, " + reko::nn::name(settings_.precision()) + ", join " +
                     reko::nn::name(model.network.join);
  if (model.network.join_is_assumed) text += " (assumed; see --model-join)";
  if (settings_.model == built_in_model()) return text + "; trained on a toy simulation, not on LHCb's";
  return model.network.trained_on.empty() ? text : text + "; trained on " + common::printable(model.network.trained_on);
}

std::string VertexLog::summary() const {
  if (totals_.empty()) return {};
  std::string counts;
  std::vector<NamedVertexScore> scores;
  for (const Totals& totals : totals_) {
    const std::string finder(name(totals.finder));
    counts += (counts.empty() ? "" : ", ") + common::number_text(totals.vertices) + " by " + finder;
    if (totals.flagged_events > 0) counts += " (flagged events: " + common::number_text(totals.flagged_events) + ")";
    scores.push_back({finder, &totals.all_z});
  }
  for (const Totals& totals : totals_) {
    scores.push_back({std::string(name(totals.finder)) + ", -100 <= z < 300", &totals.published_range});
  }
  std::string text = common::summary_line("Vertices", counts);
  if (settings_.runs[Finder::pvfinder]) text += common::summary_line("Model", model_text());
  return scored_events_ > 0 ? text + describe(scores) : text;
}

}  // namespace lhcb
