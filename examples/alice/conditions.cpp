// SPDX-License-Identifier: Apache-2.0
#include "alice/conditions.hpp"

#include <array>
#include <cmath>

#include "alice/detector.hpp"
#include "common/run_log.hpp"
#include "common/text.hpp"

namespace alice {
namespace {

using common::number_text;

constexpr std::size_t most_described = 8;
constexpr float farthest_from_row = 3;  // cm

std::string text_of(Conditions conditions) {
  return "run=" + number_text(conditions.run) + " bz=" + number_text(conditions.bz) +
         (conditions.drift_velocity > 0 ? " drift_velocity=" + number_text(conditions.drift_velocity) : "");
}

std::size_t clusters_off_rows(const Clusters& clusters, const Layout& layout) {
  std::array<float, 256> row_x{};
  for (int row = 0; row < layout.rows(); ++row) row_x[row] = static_cast<float>(layout.x(row));
  std::size_t count = 0;
  for (std::size_t i = 0; i < clusters.x.size(); ++i) {
    count += std::abs(clusters.x[i] - row_x[clusters.row[i]]) > farthest_from_row ? 1 : 0;
  }
  return count;
}

}  // namespace

void ConditionsLog::Warning::add(const std::string& text) {
  if (events++ == 0) first = text;
}

std::string ConditionsLog::Warning::text() const {
  return events > 1 ? first + " (and likewise in " + number_text(events - 1) + " more events)" : first;
}

void ConditionsLog::add(const Event& event, Conditions used) {
  ++events_[used];
  const Conditions stated{event.run.value_or(used.run), event.bz.value_or(used.bz),
                          event.drift_velocity.value_or(used.drift_velocity)};
  if (stated != used) {
    overruled_.add(event.source.string() + " states " + text_of(stated) + ", but --set gives " + text_of(used));
  }
  if (event.lacks_charges) {
    lacking_charges_.add(event.source.string() +
                         ": an event has no dE/dx, because not all its clusters have a charge from 0 to " +
                         number_text(max_charge));
  }
}

void ConditionsLog::check_rows(const Event& event, int run) {
  if (const std::size_t count = clusters_off_rows(event.data, layout_of_run(run)); count > 0) {
    off_rows_.add(event.source.string() + ": for " + number_text(count) +
                  (event.slice ? " of a slice's " : " of an event's ") + number_text(event.data.x.size()) +
                  " clusters x is over 3 cm from their row of Run " + number_text(run) +
                  "; check --set run, and that x is in cm and in the sector's frame");
  }
}

void ConditionsLog::add_to(common::Report& report) const {
  report.set_list("/conditions");
  for (std::size_t i = 0; const auto& [conditions, events] : events_) {
    const std::string place = "/conditions/" + number_text(i++);
    report.set(place + "/run", conditions.run);
    report.set(place + "/bz", conditions.bz);
    if (conditions.drift_velocity > 0) report.set(place + "/drift_velocity", conditions.drift_velocity);
    report.set(place + "/events", events);
  }
  report.set_list("/warnings");
  for (std::size_t i = 0; const Warning* warning : {&overruled_, &off_rows_, &lacking_charges_}) {
    if (warning->events > 0) report.set("/warnings/" + number_text(i++), warning->text());
  }
}

std::string ConditionsLog::describe() const {
  std::string list;
  for (std::size_t i = 0; const auto& [conditions, events] : events_) {
    list += i == 0 ? "" : "; ";
    if (i++ == most_described) {
      list += "and others";
      break;
    }
    list += text_of(conditions) + (events_.size() > 1 ? " in " + number_text(events) + " events" : "");
  }
  std::string text = list.empty() ? "" : common::summary_line("Detector", list);
  for (const Warning* warning : {&overruled_, &off_rows_, &lacking_charges_}) {
    if (warning->events > 0) text += common::summary_line("Warning", warning->text());
  }
  return text;
}

}  // namespace alice
