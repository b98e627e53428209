// SPDX-License-Identifier: Apache-2.0
#include "support/app/cms/driver.hpp"

#include <algorithm>
#include <bitset>
#include <optional>
#include <span>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/io/input_file.hpp"
#include "support/io/text.hpp"
#include "support/results/common_tables.hpp"

namespace cms {
namespace {

using common::Cell;
using common::number_text;

common::ColumnList cluster_columns(bool has_positions) {
  common::ColumnList columns{{Cell::u32, "module"},
                             {Cell::u16, "first_strip,size"},
                             {Cell::u32, "charge", "ADC"},
                             {Cell::f32, "barycentre", "strip"},
                             {.type = Cell::bytes, .name = "amplitudes", .unit = "ADC", .counts = "size"}};
  if (has_positions) {
    columns.insert(columns.end(),
                   {{Cell::f32, "x,y,z", "cm"}, {Cell::f32, "var_x,var_y,var_z,cov_xy,cov_xz,cov_yz", "cm^2"}});
  }
  return columns;
}

/// What a flagged event has in place of its result.
const EventResult no_clusters{};

Attendance attendance(const FedEvent& event, std::bitset<reko::fed_count> awaited) {
  const std::size_t cabled = awaited.count();
  for (const FedBuffer& buffer : event.buffers) {
    const std::size_t fed = static_cast<std::uint32_t>(buffer.fed_id) - std::uint32_t{reko::first_fed_id};
    if (fed < awaited.size()) awaited.reset(fed);
  }
  return {cabled, awaited.count()};
}

}  // namespace

const common::ColumnList Driver::more_event_columns{{Cell::u64, "input_event?"},
                                                    {Cell::u32, "clusters,dropped_feds,dropped_channels"}};

Driver::Driver(const Settings& settings, ConditionsFinder conditions, const Geometry* geometry, common::RunLog& log)
    : settings_(settings),
      conditions_(std::move(conditions)),
      geometry_(geometry),
      log_(&log),
      cluster_table_(log.add_table("clusters", cluster_columns(geometry != nullptr))),
      fed_table_(log.add_table("dropped_feds", {{Cell::i32, "fed"}, {Cell::word, "cause"}})),
      loss_table_(log.add_table("dropped", common::dropped_columns)),
      details_(geometry, log),
      coverage_(settings) {
  note_conditions();
}

void Driver::note_conditions() {
  if (used_.size() == conditions_.loaded().size()) return;
  const ConditionsFinder::Loaded& last = conditions_.loaded().back();
  used_.push_back({last.file, last.modules, last.bad_strips, last.has_gains});
}

bool Driver::is_side_file(const std::filesystem::path& file) {
  const std::string name = common::plain_name(file).string();
  return name == conditions_file_name || name.find("geometry") != std::string::npos;
}

std::size_t Driver::read(const std::filesystem::path& file, const std::function<void(Event&&)>& on_event,
                         const common::ProblemSink& on_problem) {
  std::shared_ptr<const SharedConditions> conditions;
  const auto complete = [&](cms::Event&& event) {
    Attendance feds;
    if (auto* raw = std::get_if<FedEvent>(&event.data)) {
      if (!conditions) conditions = conditions_.find(file);
      note_conditions();
      raw->conditions = conditions;
      raw->wants_clusters = cluster_table_ || event.truth.has_value();
      feds = attendance(*raw, conditions_.loaded().back().cabled_feds);
    } else if (auto& digis = std::get<DigiEvent>(event.data); geometry_ != nullptr) {
      try {
        digis.sensors = sensors_of(digis.modules, *geometry_);
      } catch (const common::FormatError& error) {
        on_problem({common::Problem::Kind::unreadable, file,
                    "event " + number_text(event.id.value_or(0)) + ": " + error.what()});
        event.damaged = true;
      }
    }
    on_event({std::move(event), conditions ? conditions_.loaded().size() : 0, feds});
  };
  return read_event_file(file, complete, on_problem);
}

std::size_t Driver::bytes(const Event& event) {
  const std::size_t own = sizeof(Event) + (event.truth ? std::span(*event.truth).size_bytes() : 0);
  if (const auto* raw = std::get_if<FedEvent>(&event.data)) {
    constexpr std::size_t tables = common::mebibyte;  // of channels and modules, which even an empty event has
    return own + raw->stored.size() + tables;
  }
  const auto& digis = std::get<DigiEvent>(event.data);
  return own + std::span(digis.digis).size_bytes() + digis.all_strips() * (sizeof(std::uint16_t) + sizeof(float));
}

std::string Driver::assess(const Event& event, const Result& result) {
  if (!event.truth) return {};
  Score score;
  score.add(*event.truth, result);
  return common::pack_totals(score);
}

void Driver::record(const Event& event, const Result& result, const std::string& score) {
  coverage_.add(event, event.kind > 0 ? conditions_.loaded()[event.kind - 1].file : event.source, result);
  common::Dropped losses = losses_of(result);
  const std::optional<Flag> flag = flag_of(event, event.feds, result, settings_);
  log_->add_damage(event.source, event.id, flag ? flag->cause : damage_of(result));
  if (flag) losses.add("clusters", flag->status, result.cluster_count);
  const Result& kept = flag ? no_clusters : result;
  const std::uint64_t number = log_->add_event(event.source, flag ? flag->status : result.status, event.id,
                                               kept.cluster_count, losses.of("feds"), losses.of("channels"));
  clusters_ += kept.cluster_count;
  amplitudes_ += kept.amplitude_count;
  losses_.add(losses);
  if (event.truth) flag ? score_.add(*event.truth, kept) : common::add_totals(score_, score);
  if (!cluster_table_) return;
  if (event.truth) details_.add_true_hits(number, *event.truth, kept);
  add_clusters(number, kept);
  for (const DroppedFed& fed : result.dropped_feds) log_->rows(fed_table_).add_row(number, fed.fed_id, fed.cause);
  common::add_dropped(log_->rows(loss_table_), number, losses);
  log_->end_item();
}

void Driver::add_clusters(std::uint64_t event, const Result& result) {
  const std::size_t bytes = 32 * result.clusters.size() + 36 * result.points.size();
  log_->add_later(bytes, [&result, event, table = cluster_table_](common::Sheet& sheet) {
    sheet[table].add_rows(0, result.clusters.size(),
                          {{"event", event},
                           {"size", result.clusters.width},
                           {"amplitudes", [&](std::size_t i) { return result.amplitudes_of(i); }}},
                          result.clusters, result.points);
  });
}

void Driver::merge(common::Merger& merger) {
  merger.sum(clusters_, amplitudes_, losses_, coverage_, score_);
  merger.append(used_);
  used_.erase(std::ranges::unique(used_, {}, &UsedConditions::file).begin(), used_.end());
}

void Driver::add_to(common::Report& report) const {
  report.set("/clusters", clusters_);
  report.set("/amplitudes", amplitudes_);
  for (const char* what : {"feds", "channels", "digis", "clusters"})
    report.set(std::string("/dropped_") + what, losses_.of(what));
  losses_.for_each([&](const std::string& what, const std::string& cause, std::uint64_t count) {
    report.set("/dropped_" + what + "_by_cause/" + cause, count);
  });
  report.set_list("/conditions");
  for (std::size_t i = 0; i < used_.size(); ++i) {
    const UsedConditions& loaded = used_[i];
    const std::string place = "/conditions/" + number_text(i);
    report.set(place + "/file", loaded.file.string());
    report.set(place + "/modules", loaded.modules);
    report.set(place + "/bad_strips", loaded.bad_strips);
    report.set(place + "/has_gains", loaded.has_gains);
  }
  report.set("/uncabled_feds", losses_.of("feds", reko::name(reko::FedFault::uncabled_fed)));
  if (geometry_ != nullptr) report.set("/geometry", geometry_->name());
  if (score_.events > 0) score_.add_to(report);
}

std::string Driver::summary() const {
  std::string text;
  for (const UsedConditions& loaded : used_) {
    text += common::summary_line("Detector", loaded.file.string() + ": " + number_text(loaded.modules) + " modules, " +
                                                 number_text(loaded.bad_strips) + " bad strips, " +
                                                 (loaded.has_gains ? "with gains" : "all gains 1"));
  }
  if (geometry_ != nullptr) {
    text +=
        common::summary_line("Geometry", geometry_->name() + (geometry_->is_approximate() ? ": not that of CMS" : ""));
  }
  text +=
      common::summary_line("Clusters", number_text(clusters_) + ", with " + number_text(amplitudes_) + " amplitudes");
  for (const auto& [what, causes] : losses_.counts) {
    std::string line = what == "feds" ? "FEDs" : what;
    for (const char* separator = ": "; const auto& [cause, count] : causes) {
      line.append(std::exchange(separator, ", ")).append(cause).append(" ").append(number_text(count));
    }
    text += common::summary_line("Dropped", line);
  }
  return score_.events > 0 ? text + score_.describe() : text;
}

}  // namespace cms
