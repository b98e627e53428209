// SPDX-License-Identifier: Apache-2.0
// The commands `run` and `simulate`.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "support/app/options.hpp"
#include "support/app/settings.hpp"

namespace common {

/// An option of one driver. The target's present value is its default.
struct Option {
  std::string flag;        // "--geometry"
  std::string value_name;  // "FILE"
  std::string help;
  std::variant<std::string*, int*, double*, bool*> target;  // the last for a flag with no value
};

struct Program {
  std::string name;
  std::string description;
  std::string input_help;
  int default_batch = 1;
  int default_streams = 1;
  Settings settings;
  std::vector<Option> run_options;
  std::vector<Option> simulate_options;
  std::function<int(const RunOptions&)> run;  // returns the exit code
  std::function<void(const SimulateOptions&)> simulate;
};

/// Parses, calls the command, and turns exceptions into a message and an exit code. For ranks that share a run it
/// starts and ends MPI, and `simulate` and --help are left to rank 0.
int run_program(Program& program, int argc, const char* const* argv);

}  // namespace common
