// SPDX-License-Identifier: Apache-2.0
// The command `run`, for any driver.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "common/event_loop.hpp"
#include "common/inputs.hpp"
#include "common/options.hpp"
#include "common/run_log.hpp"
#include "common/settings.hpp"

namespace common {

/// Throws UsageError if a Reconstructor refuses these arguments, which follow its stream. Needs a Runtime.
template <class Reconstructor, class... Arguments>
void check_settings(const Arguments&... arguments) {
  try {
    Stream stream;
    const Reconstructor trial(stream, arguments...);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

/// Returns the exit code. Needs a Runtime. Beyond EventDriver, the driver has
///   may_hold_events(path, is_folder)   an InputFilter
///   read(file, on_event, on_problem)   a FileReader that hands over each Event as it is read
///   add_to(report), summary()          its own results
/// One that holds events or output back also has
///   end_input(on_event)                called after the last file
///   end_output()                       called after the last `record`
/// One that cuts its events into parts for the loop also has
///   take_timing(timing, repeat)        returns the loop's timing as it is for whole events
template <EventDriver Driver>
int run(Driver& driver, RunLog& log, const RunOptions& options, const Settings& settings) {
  namespace fs = std::filesystem;
  EventLoop<Driver> loop(driver, options.batch, options.streams, options.repeat);
  std::uint64_t events_read = 0;
  const auto on_event = [&](typename Driver::Event&& event) {
    log.show_progress(events_read += events_in(event));
    loop.add(std::move(event));
  };
  const ProblemSink on_problem = [&](const Problem& problem) { log.add_problem(problem); };
  const InputFilter filter = [&](const fs::path& path, bool is_folder) {
    return driver.may_hold_events(path, is_folder);
  };
  const FileReader read = [&](const fs::path& file) { return driver.read(file, on_event, on_problem); };
  for (const fs::path& input : options.inputs) {
    read_input(input, filter, read, on_problem);
  }
  if constexpr (requires { driver.end_input(on_event); }) driver.end_input(on_event);
  loop.flush();
  if constexpr (requires { driver.end_output(); }) driver.end_output();

  Timing timing = loop.timing();
  if constexpr (requires { driver.take_timing(timing, 1); }) timing = driver.take_timing(timing, options.repeat);
  Report report = log.start_report(timing, settings);
  driver.add_to(report);
  return log.finish(timing, report, driver.summary());
}

}  // namespace common
