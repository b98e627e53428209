// SPDX-License-Identifier: Apache-2.0
// Everything that `run` tells its user: messages, progress, tables, the summary and report.json.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "support/app/job.hpp"
#include "support/app/options.hpp"
#include "support/app/outputs.hpp"
#include "support/app/progress.hpp"
#include "support/app/report.hpp"
#include "support/app/settings.hpp"
#include "support/app/timing.hpp"
#include "support/io/errors.hpp"
#include "support/io/table.hpp"

namespace common {

/// Of report.json and the tables beside it. Rises when a key or column is removed or changes its meaning.
inline constexpr int output_format_version = 1;

class Merger;

class RunLog {
 public:
  /// `more_event_columns` follow those that every events.csv has, and start with a comma. Throws UsageError for
  /// --details without --output.
  RunLog(RunOptions options, const std::string& more_event_columns);

  [[nodiscard]] Job& job() const { return *job_; }
  [[nodiscard]] const Outputs& outputs() const { return outputs_; }

  /// These are as in Outputs, and give null if there is no --output.
  TableWriter* add_table(const std::string& file_name, std::string_view header);
  /// Null without --details, which adds the tables that scripts/plot draws.
  TableWriter* add_detail_table(const std::string& file_name, std::string_view header);
  OutputFile* add_file(const std::string& file_name);
  RecordWriter add_records(const std::string& name, RecordSink sink);

  /// Names a problem of the event that will be added next on standard error, and keeps it for the report.
  void add_problem(const Problem& problem) { list_problem({problem, true, events_}); }
  /// Such a problem for a damaged event, unless `cause` is empty. `id` is its number in the input, if it has one.
  void add_damage(const std::filesystem::path& source, std::optional<std::uint64_t> id, const std::string& cause);
  /// Likewise for one that reading has found. The report has these first, in the order of `step`, then of `within`, and
  /// then of the calls.
  void add_input_problem(const Problem& problem, std::uint64_t step, std::uint64_t within = 0) {
    list_problem({problem, false, step, within});
  }

  /// Returns the event's number, which counts this rank's events until `join`.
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

  /// Warns that memory ran out, and keeps the values with which the run goes on for the report.
  void note_shrinking(int batch, int streams);

  /// For all ranks at once, with the blocks of InputPlan::settle. Leaves rank 0 with the tables of all, and with their
  /// totals: this log's, and those that `merge_more` names.
  void join(std::span<const Block> blocks, const std::function<void(Merger&)>& merge_more);

  /// The keys that every report has.
  [[nodiscard]] Report start_report(const Timing& timing, const Settings& settings) const;

  /// Prints the summary, ending with `more_summary`, gives the files their names, and returns the exit code.
  int finish(const Timing& timing, const Report& report, const std::string& more_summary);

 private:
  struct ListedProblem {
    Problem problem;
    bool is_of_event = false;
    std::uint64_t place = 0;  // that event, or else the step
    std::uint64_t within = 0;

    [[nodiscard]] auto order() const { return std::tuple(is_of_event, place, within); }
    static auto fields(auto& self) {
      return std::tie(self.problem.file, self.problem.cause, self.is_of_event, self.place, self.within);
    }
  };

  struct ProblemList {
    std::uint64_t count = 0;
    std::vector<ListedProblem> first;

    void merge(Merger& merger);
  };

  struct Rank {
    std::string host;
    int device = -1;  // none
    std::uint64_t events = 0;

    static auto fields(auto& self) { return std::tie(self.host, self.device, self.events); }
  };

  void list_problem(const ListedProblem& listed);
  [[nodiscard]] std::vector<Rank> ranks() const;
  [[nodiscard]] std::string ranks_text() const;
  [[nodiscard]] std::uint64_t flagged_events() const;
  [[nodiscard]] std::string summary(const Timing& timing) const;

  RunOptions options_;
  double start_ = now();
  Progress progress_;
  Job alone_{Launch{}};
  Job* job_;
  Outputs outputs_;
  TableWriter* event_table_;
  std::uint64_t events_ = 0;
  std::map<std::string, std::uint64_t> flagged_;  // by status
  std::map<Problem::Kind, ProblemList> problems_;
  std::vector<Rank> joined_ranks_;
};

/// One line of a summary, with its label in a column.
std::string summary_line(std::string_view label, std::string_view text);

}  // namespace common
