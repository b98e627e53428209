// SPDX-License-Identifier: Apache-2.0
// Everything that `run` tells its user: messages, progress, tables, the summary and report.json.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.hpp"
#include "common/options.hpp"
#include "common/progress.hpp"
#include "common/report.hpp"
#include "common/settings.hpp"
#include "common/table.hpp"
#include "common/timing.hpp"

namespace common {

/// Of report.json and the tables beside it. Rises when a key or column is removed or changes its meaning.
inline constexpr int output_format_version = 1;

class RunLog {
 public:
  /// `more_event_columns` follow those that every events.csv has, and start with a comma.
  RunLog(RunOptions options, const std::string& more_event_columns);

  /// Null if there is no --output.
  Table* add_table(const std::string& file_name, std::string_view header);
  /// Likewise. `finish` gives it its name, with the tables.
  OutputFile* add_file(const std::string& file_name);

  /// Names the problem on standard error, and keeps it for the report.
  void add_problem(const Problem& problem);

  /// Returns the event's number.
  template <class... Fields>
  std::uint64_t add_event(const std::filesystem::path& source, const std::string& status, const Fields&... more) {
    if (event_table_ != nullptr) {
      event_table_->add_row(events_, source, status, more...);
    }
    if (status != "ok") {
      ++flagged_[status];
    }
    return events_++;
  }

  void show_progress(std::uint64_t events_read) { progress_.show(events_read); }

  /// The keys that every report has.
  [[nodiscard]] Report start_report(const Timing& timing, const Settings& settings) const;

  /// Prints the summary, ending with `more_summary`, gives the files their names, and returns the exit code.
  int finish(const Timing& timing, const Report& report, const std::string& more_summary);

 private:
  struct ProblemList {
    std::uint64_t count = 0;
    std::vector<Problem> first;
  };

  [[nodiscard]] std::uint64_t flagged_events() const;
  [[nodiscard]] std::string summary(const Timing& timing) const;

  RunOptions options_;
  double start_ = now();
  Progress progress_;
  std::deque<Table> tables_;
  std::deque<OutputFile> files_;
  Table* event_table_;
  std::uint64_t events_ = 0;
  std::map<std::string, std::uint64_t> flagged_;  // by status
  std::map<Problem::Kind, ProblemList> problems_;
};

/// One line of a summary, with its label in a column.
std::string summary_line(std::string_view label, std::string_view text);

}  // namespace common
