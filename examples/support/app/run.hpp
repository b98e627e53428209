// SPDX-License-Identifier: Apache-2.0
// The command `run`, for any driver, on one process or on many.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <utility>

#include "support/app/event_loop.hpp"
#include "support/app/input_plan.hpp"
#include "support/app/inputs.hpp"
#include "support/app/merger.hpp"
#include "support/app/options.hpp"
#include "support/app/run_log.hpp"
#include "support/app/settings.hpp"
#include "support/io/files_read.hpp"

namespace common {

/// Throws UsageError if the experiment's make_reconstructor refuses these arguments. Needs a Runtime.
template <class... Arguments>
void check_settings(const Arguments&... arguments) {
  try {
    make_reconstructor(Stream(), arguments...);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

template <class Driver>
SharingRules sharing_rules(Driver& driver) {
  namespace fs = std::filesystem;
  SharingRules rules{[&](const fs::path& path, bool is_folder) { return driver.may_hold_events(path, is_folder); },
                     [](const fs::path&) { return false; }};
  if constexpr (requires { &Driver::is_side_file; }) rules.is_side_file = &Driver::is_side_file;
  if constexpr (requires { driver.needs_one_reader(); }) rules.needs_one_reader = driver.needs_one_reader();
  return rules;
}

/// Returns the exit code. Needs a Runtime. Beyond EventDriver, the driver has
///   may_hold_events(path, is_folder)   an InputFilter
///   read(file, on_event, on_problem)   a FileReader that hands over each Event as it is read
///   merge(merger)                      names its totals, which only `record` may count up
///   add_to(report), summary()          its own results
/// One that holds events or output back also has
///   end_input(on_event)                called after the last file, and around a file that ranks share
///   end_batch()                        called while the batch that was just recorded still lives
///   end_output()                       called on rank 0, when all is recorded and merged
/// One that cuts its events into parts for the loop also has
///   is_part(event)                     true for all items of an event but the last
///   take_timing(timing, repeat)        returns the loop's timing as it is for whole events
/// One that reads files ahead also has
///   expect(file)                       called first, for the files that `read` will get, in order
/// It may also have a static is_side_file(path) and needs_one_reader(), for SharingRules.
template <EventDriver Driver>
int run(Driver& driver, RunLog& log, const RunOptions& options, const Settings& settings) {
  log.outputs().require_inputs_kept();
  const SharingRules rules = sharing_rules(driver);
  std::optional<InputPlan> plan;
  if (log.job().ranks() > 1) plan.emplace(options.inputs, rules, log.job(), log);

  EventLoop<Driver> loop(driver, {.batch = options.batch,
                                  .streams = options.streams,
                                  .timed_passes = options.timing || options.repeat > 1 ? options.repeat : 0,
                                  .on_shrink = [&](int batch, int streams) { log.note_shrinking(batch, streams); },
                                  .on_recorded =
                                      [&](const std::shared_ptr<const void>& batch) {
                                        if constexpr (requires { driver.end_batch(); }) driver.end_batch();
                                        log.end_batch(batch);
                                      }});
  std::uint64_t events_read = 0;
  const auto on_event = [&](typename Driver::Event&& event) {
    std::uint64_t completed = events_in(event);
    if constexpr (requires { driver.is_part(event); }) completed = driver.is_part(event) ? 0 : completed;
    if (plan && !plan->takes(completed)) return;
    log.show_progress(events_read += completed);
    loop.add(std::move(event));
  };
  const ProblemSink on_problem = [&](const Problem& problem) {
    plan ? plan->add_problem(problem) : log.add_input_problem(problem, 0);
  };
  const FileReader read = [&](const std::filesystem::path& file) {
    const auto read_file = [&] { return driver.read(file, on_event, on_problem); };
    const std::size_t events =
        log.outputs().is_of_earlier_run(file) ? FilesRead::try_reading(file, read_file) : read_file();
    log.outputs().require_inputs_kept();
    return events;
  };
  const auto end_input = [&] {
    if constexpr (requires { driver.end_input(on_event); }) driver.end_input(on_event);
  };
  if constexpr (requires { driver.expect(options.output); }) {
    for (const std::filesystem::path& file : plan ? plan->files() : list_files(options.inputs, rules.filter)) {
      if (!log.outputs().is_of_earlier_run(file)) driver.expect(file);
    }
  }
  if (plan) {
    plan->read(read, end_input);
  } else {
    for (const std::filesystem::path& input : options.inputs) read_input(input, rules.filter, read, on_problem);
    end_input();
  }
  loop.flush();
  log.outputs().require_inputs_kept();

  Timing timing = loop.timing();
  if (plan) log.join(plan->settle(), [&](Merger& merger) { merger.sum(timing, driver); });
  if (!log.job().leads()) return exit_success;
  if constexpr (requires { driver.end_output(); }) driver.end_output();
  if constexpr (requires { driver.take_timing(timing, 1); }) timing = driver.take_timing(timing, options.repeat);
  Report report = log.start_report(timing, settings);
  driver.add_to(report);
  return log.finish(timing, report, driver.summary());
}

}  // namespace common
