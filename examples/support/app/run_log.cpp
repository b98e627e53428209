// SPDX-License-Identifier: Apache-2.0
#include "support/app/run_log.hpp"

#include <algorithm>
#include <array>
#include <iostream>
#include <iterator>
#include <limits>
#include <set>
#include <stdexcept>
#include <utility>

#include "support/app/device.hpp"
#include "support/app/merger.hpp"
#include "support/app/stream.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

using Kind = Problem::Kind;

constexpr std::size_t max_listed_problems = 1000;  // of each kind

struct KindNames {
  Kind kind;
  const char* message;
  const char* report_key;
  const char* summary;
};

// In the order of Kind.
constexpr std::array<KindNames, 3> kind_names{{
    {Kind::unreadable, "error: ", "/unreadable_inputs", "unreadable inputs"},
    {Kind::damaged_event, "damaged event: ", "/damaged_events", "damaged events"},
    {Kind::damaged_truth, "damaged truth: ", "/damaged_truth", "damaged truth files"},
}};

double per_second(std::uint64_t events, double seconds) { return static_cast<double>(events) / seconds; }

double seconds_per_event(const StageTime& stage) { return stage.seconds / static_cast<double>(stage.events); }

void report_timing(const Timing& timing, Report& report) {
  report.set("/events_per_second", per_second(timing.events, timing.resident_seconds));
  report.set("/events_per_second_with_transfers", per_second(timing.events, timing.seconds_with_transfers));
  report.set("/capacity_retries", timing.capacity_retries);
  report.set_list("/stages");
  for (std::size_t i = 0; i < timing.stages.size(); ++i) {
    const std::string place = "/stages/" + number_text(i);
    report.set(place + "/name", timing.stages[i].name);
    report.set(place + "/seconds_per_event", seconds_per_event(timing.stages[i]));
    report.set(place + "/events", timing.stages[i].events);
  }
}

void print_problem(const Problem& problem) {
  std::cerr << kind_names.at(static_cast<std::size_t>(problem.kind)).message +
                   printable(problem.file.string() + ": " + problem.cause) + "\n";
}

void append_item(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

}  // namespace

std::string summary_line(std::string_view label, std::string_view text) {
  return padded(label, -10) + printable(text) + "\n";
}

RunLog::RunLog(RunOptions options, const ColumnList& more_event_columns)
    : options_(std::move(options)),
      job_(options_.job != nullptr ? options_.job : &alone_),
      outputs_(options_.output, options_.format, *job_) {
  if (options_.details && options_.output.empty()) throw UsageError("--details needs --output");
  if (options_.format != OutputFormat::csv && options_.output.empty())
    throw UsageError("--output-format needs --output");
  ColumnList columns{{Cell::file_name, "source"}, {Cell::word, "status"}};
  columns.insert(columns.end(), more_event_columns.begin(), more_event_columns.end());
  event_table_ = add_table("events", columns);
}

TableId RunLog::add_table(const std::string& name, const ColumnList& columns) {
  return options_.output.empty() ? TableId{} : outputs_.add_table(name, columns);
}

TableId RunLog::add_detail_table(const std::string& name, const ColumnList& columns) {
  return options_.details ? add_table(name, columns) : TableId{};
}

OutputFile* RunLog::add_file(const std::string& file_name) {
  return options_.output.empty() ? nullptr : &outputs_.add_file(file_name);
}

TableId RunLog::add_records(RecordSink sink) {
  return event_table_ ? outputs_.results()->add_records(std::move(sink)) : TableId{};
}

void RunLog::end_item(bool goes_on) {
  if (event_table_) outputs_.results()->end_item(goes_on);
}

void RunLog::end_batch(const std::shared_ptr<const void>& keeps_batch_alive) {
  if (event_table_) outputs_.results()->end_batch(keeps_batch_alive);
}

void RunLog::finish_tables() {
  if (event_table_) outputs_.results()->finish();
}

std::uint64_t RunLog::count_events(std::uint64_t count, std::string_view status) {
  if (count > 0 && status != "ok") flagged_[std::string(status)] += count;
  return std::exchange(events_, events_ + count);
}

void RunLog::list_problem(const ListedProblem& listed) {
  const Problem& problem = listed.problem;
  progress_.clear();
  if (job_->ranks() == 1 || problem.kind != Kind::damaged_truth)
    print_problem(problem);  // or else once they are joined
  auto& [count, first] = problems_[problem.kind];
  ++count;
  first.insert(std::ranges::upper_bound(first, listed.order(), {}, &ListedProblem::order), listed);
  if (first.size() > max_listed_problems) first.pop_back();
}

void RunLog::add_damage(const std::filesystem::path& source, std::optional<std::uint64_t> id,
                        const std::string& cause) {
  if (!cause.empty())
    add_problem({Kind::damaged_event, source, (id ? "event number " + number_text(*id) + ": " : "") + cause});
}

void RunLog::note_shrinking(int batch, int streams) {
  progress_.clear();
  const std::string rank = job_->ranks() > 1 ? "rank " + number_text(job_->rank()) + ": " : "";
  std::cerr << "warning: " + rank + "out of memory; going on with --batch " + number_text(batch) + " --streams " +
                   number_text(streams) + "\n";
  options_.batch = batch;
  options_.streams = streams;
}

void RunLog::ProblemList::merge(Merger& merger) {
  for (ListedProblem& listed : first) {
    if (listed.is_of_event) merger.renumber(listed.place);
  }
  merger.sum(count);
  const std::ptrdiff_t own = std::ssize(first);
  for (const ListedProblem& theirs : merger.other(first).value_or(std::vector<ListedProblem>())) {
    // Each rank that shares a file meets a fault of its truth.
    const auto twin = std::find_if(first.begin(), first.begin() + own, [&](const ListedProblem& listed) {
      return theirs.problem.kind == Kind::damaged_truth && !listed.is_of_event && listed.place == theirs.place &&
             listed.problem.file == theirs.problem.file && listed.problem.cause == theirs.problem.cause;
    });
    if (twin == first.begin() + own) {
      first.push_back(theirs);
      continue;
    }
    twin->within = std::min(twin->within, theirs.within);
    --count;
  }
  std::ranges::stable_sort(first, {}, &ListedProblem::order);
  first.resize(std::min(first.size(), max_listed_problems));
}

void RunLog::join(std::span<const Block> blocks, const std::function<void(Merger&)>& merge_more) {
  std::vector<Block> own;
  std::ranges::copy_if(blocks, std::back_inserter(own), [&](const Block& block) { return block.rank == job_->rank(); });
  if (events_ != (own.empty() ? 0 : own.back().first_in_rank + own.back().events)) {
    throw std::logic_error("the driver has recorded other events than it has read");
  }
  if (event_table_) outputs_.results()->join(blocks);

  joined_ranks_ = ranks();
  const auto merge = [&](Merger& merger) {
    merger.sum(events_, flagged_, problems_);
    merger.append(joined_ranks_);
    merge_more(merger);
  };
  Merger packer(Merger::Numbering([&](std::uint64_t event) { return event_in_job(own, event); }));
  merge(packer);
  if (!job_->leads()) return job_->send(0, packer.packed());
  for (int rank = 1; rank < job_->ranks(); ++rank) {
    const std::string packed = job_->receive(rank);
    Merger adder(packed);
    merge(adder);
  }
  if (const auto truth = problems_.find(Kind::damaged_truth); truth != problems_.end()) {
    for (const ListedProblem& listed : truth->second.first) print_problem(listed.problem);
  }
}

std::vector<RunLog::Rank> RunLog::ranks() const {
  if (!joined_ranks_.empty()) return joined_ranks_;
  return {Rank{host_name(), device_in_use().value_or(-1), events_}};
}

std::string RunLog::ranks_text() const {
  std::set<std::string> hosts;
  for (const Rank& rank : joined_ranks_) hosts.insert(rank.host);
  const auto [least, most] = std::ranges::minmax_element(joined_ranks_, {}, &Rank::events);
  return number_text(joined_ranks_.size()) + " on " + number_text(hosts.size()) +
         (hosts.size() == 1 ? " host" : " hosts") + ", with " + number_text(least->events) + " to " +
         number_text(most->events) + " events each";
}

std::uint64_t RunLog::flagged_events() const {
  std::uint64_t total = 0;
  for (const auto& [status, count] : flagged_) {
    total += count;
  }
  return total;
}

Report RunLog::start_report(const Timing& timing, const Settings& settings) const {
  Report report;
  report.set("/format_version", output_format_version);
  report.set("/backend", Runtime::backend());
  report.set("/events", events_);
  report.set("/flagged_events", flagged_events());
  for (const auto& [status, count] : flagged_) {
    report.set("/flagged_by_status/" + status, count);
  }
  report_timing(timing, report);
  report.set("/wall_seconds", now() - start_);
  report.set("/batch", options_.batch);
  report.set("/streams", options_.streams);
  report.set("/repeat", options_.repeat);
  report.set("/concurrency", Stream().concurrency());
  for (std::size_t i = 0; const Rank& rank : ranks()) {
    const std::string place = "/ranks/" + number_text(i++);
    report.set(place + "/host", rank.host);
    if (rank.device >= 0) report.set(place + "/device", rank.device);
    if (rank.device < 0) report.set(place + "/device", std::numeric_limits<double>::quiet_NaN());
    report.set(place + "/events", rank.events);
  }
  for (const KindNames& names : kind_names) {
    const auto found = problems_.find(names.kind);
    const ProblemList list = found == problems_.end() ? ProblemList{} : found->second;
    report.set(std::string(names.report_key) + "_count", list.count);
    report.set_list(names.report_key);
    for (std::size_t i = 0; i < list.first.size(); ++i) {
      const std::string place = std::string(names.report_key) + "/" + number_text(i);
      report.set(place + "/file", list.first[i].problem.file.string());
      report.set(place + "/cause", list.first[i].problem.cause);
    }
  }
  for (const Settings::Entry& entry : settings.entries()) {
    std::visit([&](const auto* value) { report.set("/settings/" + entry.name, *value); }, entry.target);
  }
  report.set("/driver", options_.driver);
  report.set("/details", options_.details);
  return report;
}

std::string RunLog::summary(const Timing& timing) const {
  std::string flags;
  for (const auto& [status, count] : flagged_) {
    append_item(flags, status + " " + number_text(count));
  }
  std::string text = summary_line("Events", number_text(events_) + ", of which " + number_text(flagged_events()) +
                                                " flagged" + (flags.empty() ? "" : " (" + flags + ")"));
  std::string problems;
  for (const auto& [kind, list] : problems_) {
    append_item(problems,
                std::string(kind_names.at(static_cast<std::size_t>(kind)).summary) + " " + number_text(list.count));
  }
  if (!problems.empty()) {
    text += summary_line("Problems", problems);
  }
  text += summary_line("Back end", Runtime::backend() + ", concurrency " + number_text(Stream().concurrency()) +
                                       ", streams " + number_text(options_.streams) + ", batch " +
                                       number_text(options_.batch));
  if (!joined_ranks_.empty()) {
    text += summary_line("Ranks", ranks_text());
  }
  if (timing.events > 0) {
    const auto rate = [&](double seconds) {
      const double events = per_second(timing.events, seconds);
      return fixed_text(events, events < 10 ? 2 : 0);
    };
    text += summary_line("Speed", rate(timing.resident_seconds) + " events/s resident, " +
                                      rate(timing.seconds_with_transfers) + " with transfers; " +
                                      fixed_text(now() - start_, 2) + " s in all, files included");
    std::string stages;
    for (const StageTime& stage : timing.stages) {
      append_item(stages, stage.name + " " + fixed_text(1e6 * seconds_per_event(stage), 2));
    }
    text += summary_line("Stages", stages + " (us an event)");
  }
  if (!options_.output.empty()) {
    text += summary_line("Output", options_.output.string());
  }
  return text;
}

int RunLog::finish(const Timing& timing, const Report& report, const std::string& more_summary) {
  progress_.clear();
  if (events_ == 0 && outputs_.has_earlier_run()) {
    throw std::runtime_error("no event could be read, so the earlier results in " + options_.output.string() + " stay");
  }
  if (!options_.output.empty()) {
    outputs_.commit(report);
  }
  std::cout << summary(timing) << more_summary << std::flush;
  if (!std::cout && options_.output.empty()) throw std::runtime_error("standard output: the summary cannot be written");
  const bool is_damaged = problems_.contains(Kind::damaged_event) || flagged_.contains("bad_input");
  return is_damaged || problems_.contains(Kind::unreadable) ? exit_failure : exit_success;
}

}  // namespace common
