// SPDX-License-Identifier: Apache-2.0
// Everything that `run` tells its user: messages, progress, tables, the summary and report.json.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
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
#include "support/results/result_writer.hpp"

namespace common {

class Merger;

class RunLog {
 public:
  /// `more_event_columns` follow those that every table of events has. Throws UsageError for --details or HDF5
  /// without --output.
  RunLog(RunOptions options, const ColumnList& more_event_columns);

  [[nodiscard]] Job& job() const { return *job_; }
  [[nodiscard]] bool has_details() const { return options_.details; }
  [[nodiscard]] const Outputs& outputs() const { return outputs_; }

  /// These are as in Outputs and ResultWriter, and give none if there is no --output.
  TableId add_table(const std::string& name, const ColumnList& columns);
  /// None without --details, which adds the tables that scripts/plot draws.
  TableId add_detail_table(const std::string& name, const ColumnList& columns);
  OutputFile* add_file(const std::string& file_name);
  TableId add_records(RecordSink sink);

  /// These are ResultWriter's `now`, `later`, `end_item`, `end_batch` and `finish`. The first needs --output, and the
  /// others do nothing without it.
  Rows& rows(TableId table) { return outputs_.results()->now(table); }
  template <class AddRows>
  void add_later(std::size_t bytes, AddRows fill) {
    if (event_table_) outputs_.results()->later(bytes, std::move(fill));
  }
  void end_item(bool goes_on = false);
  void end_batch(const std::shared_ptr<const void>& keeps_batch_alive);
  void finish_tables();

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
    if (event_table_) rows(event_table_).add_row(events_, source, status, more...);
    return count_events(1, status);
  }
  /// For a driver that fills event_table() itself. Returns the first one's number.
  std::uint64_t count_events(std::uint64_t count, std::string_view status);
  [[nodiscard]] TableId event_table() const { return event_table_; }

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
      return std::tie(self.problem.kind, self.problem.file, self.problem.cause, self.is_of_event, self.place,
                      self.within);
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
  TableId event_table_;
  std::uint64_t events_ = 0;
  std::map<std::string, std::uint64_t> flagged_;  // by status
  std::map<Problem::Kind, ProblemList> problems_;
  std::vector<Rank> joined_ranks_;
};

/// One line of a summary, with its label in a column.
std::string summary_line(std::string_view label, std::string_view text);

}  // namespace common
