// SPDX-License-Identifier: Apache-2.0
#include "alice/conditions.hpp"

#include <array>
#include <bit>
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
  return "run=" + number_text(conditions.run) + " bz=" + number_text(conditions.bz);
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

std::size_t Conditions::key() const { return static_cast<std::size_t>(run) << 32U | std::bit_cast<std::uint32_t>(bz); }

Conditions Conditions::from_key(std::size_t key) {
  return {static_cast<int>(key >> 32U), std::bit_cast<float>(static_cast<std::uint32_t>(key))};
}

void ConditionsLog::Warning::add(const std::string& text) {
  if (events++ == 0) first = text;
}

std::string ConditionsLog::Warning::text() const {
  return events > 1 ? first + " (and likewise in " + number_text(events - 1) + " more events)" : first;
}

void ConditionsLog::add(const Event& event, Conditions used) {
  ++events_[used.key()];
  const Conditions stated{event.run.value_or(used.run), event.bz.value_or(used.bz)};
  if (stated.run != used.run || stated.bz != used.bz) {
    overruled_.add(event.source.string() + " states " + text_of(stated) + ", but --set gives " + text_of(used));
  }
  if (const std::size_t count = clusters_off_rows(event.data, layout_of_run(used.run)); count > 0) {
    off_rows_.add(event.source.string() + ": for " + number_text(count) + " of an event's " +
                  number_text(event.data.x.size()) + " clusters x is over 3 cm from their row of Run " +
                  number_text(used.run) + "; check --set run, and that x is in cm and in the sector's frame");
  }
}

void ConditionsLog::add_to(common::Report& report) const {
  report.set_list("/conditions");
  for (std::size_t i = 0; const auto& [key, events] : events_) {
    const std::string place = "/conditions/" + number_text(i++);
    report.set(place + "/run", Conditions::from_key(key).run);
    report.set(place + "/bz", Conditions::from_key(key).bz);
    report.set(place + "/events", events);
  }
  report.set_list("/warnings");
  for (std::size_t i = 0; const Warning* warning : {&overruled_, &off_rows_}) {
    if (warning->events > 0) report.set("/warnings/" + number_text(i++), warning->text());
  }
}

std::string ConditionsLog::describe() const {
  std::string list;
  for (std::size_t i = 0; const auto& [key, events] : events_) {
    list += i == 0 ? "" : "; ";
    if (i++ == most_described) {
      list += "and others";
      break;
    }
    list += text_of(Conditions::from_key(key)) + (events_.size() > 1 ? " in " + number_text(events) + " events" : "");
  }
  std::string text = list.empty() ? "" : common::summary_line("Detector", list);
  for (const Warning* warning : {&overruled_, &off_rows_}) {
    if (warning->events > 0) text += common::summary_line("Warning", warning->text());
  }
  return text;
}

}  // namespace alice
