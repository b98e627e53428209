// SPDX-License-Identifier: Apache-2.0
#include "common/command_line.hpp"

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <limits>
#include <new>

#include "common/errors.hpp"
#include "common/run_log.hpp"
#include "common/stream.hpp"
#include "common/text.hpp"

namespace common {
namespace {

constexpr int max_batch = 1'000'000;
constexpr int max_streams = 64;
constexpr int max_repeat = 1'000'000;

// CLI11's own conversion would read "010" as octal and wrap "-1".
template <class Number>
CLI::Option* add_number(CLI::App& command, const std::string& flag, Number& target, const std::string& help,
                        Number least = std::numeric_limits<Number>::lowest(),
                        Number most = std::numeric_limits<Number>::max()) {
  const auto store = [=, &target](const CLI::results_t& words) {
    const std::string& text = words.front();
    const auto value = parse_number<Number>(text);
    if (!value || !(*value >= least && *value <= most)) {
      const std::string kind = std::is_integral_v<Number> ? "a whole number" : "a number";
      const std::string range = least < 0 ? "" : " from " + number_text(least) + " to " + number_text(most);
      throw UsageError(flag + " takes " + kind + range + ", not '" + text + "'");
    }
    target = *value;
    return true;
  };
  return command.add_option(flag, CLI::callback_t(store), help)->type_name("N")->default_str(number_text(target));
}

CLI::Option* add_output(CLI::App& command, std::filesystem::path& target, const std::string& help) {
  const auto store = [&target](const std::string& text) {
    if (text.empty()) {
      throw UsageError("--output takes the name of a folder");
    }
    target = text;
  };
  return command.add_option_function<std::string>("--output", store, help)->type_name("DIR");
}

void add_driver_options(CLI::App& command, const std::vector<Option>& options) {
  for (const Option& option : options) {
    const auto add = [&](auto* target) {
      if constexpr (std::is_same_v<decltype(target), std::string*>) {
        return command.add_option(option.flag, *target, option.help)->default_str(*target);
      } else if constexpr (std::is_same_v<decltype(target), bool*>) {
        return command.add_flag(option.flag, *target, option.help);
      } else {
        return add_number(command, option.flag, *target, option.help);
      }
    };
    std::visit(add, option.target)->type_name(option.value_name);
  }
}

CLI::App* add_run(CLI::App& app, Program& program, RunOptions& options) {
  CLI::App* run = app.add_subcommand("run", "Reconstruct events, and score them where there is truth");
  const auto store_inputs = [&options](const std::vector<std::string>& names) {
    options.inputs.assign(names.begin(), names.end());
  };
  run->add_option_function<std::vector<std::string>>("INPUT", store_inputs, program.input_help)
      ->type_name("")
      ->required();
  add_output(*run, options.output, "Write the tables and report.json here");
  add_number(*run, "--batch", options.batch, "Most events in a batch", 1, max_batch);
  add_number(*run, "--streams", options.streams, "Batches reconstructed at once", 1, max_streams);
  add_number(*run, "--repeat", options.repeat, "Times that each batch is reconstructed, for timing", 1, max_repeat);
  const auto assign = [&program](const std::vector<std::string>& assignments) {
    for (const std::string& assignment : assignments) {
      program.settings.assign(assignment);
    }
  };
  run->add_option_function<std::vector<std::string>>("--set", assign, "Change a setting; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  add_driver_options(*run, program.run_options);
  return run;
}

void add_simulate(CLI::App& app, const Program& program, SimulateOptions& options) {
  CLI::App* simulate = app.add_subcommand("simulate", "Write input for 'run', with truth beside it");
  add_number(*simulate, "--events", options.events, "Number of events", 1U)->default_str("")->required();
  add_number(*simulate, "--seed", options.seed, "The same seed gives the same events");
  add_output(*simulate, options.output, "Write the events here")->required();
  add_driver_options(*simulate, program.simulate_options);
}

int parse_and_run(Program& program, int argc, const char* const* argv) {
  CLI::App app(program.description, program.name);
  app.set_version_flag("--version", program.name + " " REKO_VERSION " (" + Runtime::backend() + ")");
  app.require_subcommand(0, 1);
  RunOptions run_options;
  run_options.batch = program.default_batch;
  run_options.streams = program.default_streams;
  SimulateOptions simulate_options;
  CLI::App* run = add_run(app, program, run_options);
  add_simulate(app, program, simulate_options);
  const std::string settings_help = "Settings of 'run', with defaults and units:\n" + program.settings.describe();
  run->footer(settings_help);
  app.footer(settings_help);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) {
    throw UsageError("a command is needed: run or simulate");
  }
  if (run->parsed()) {
    return program.run(run_options);
  }
  program.simulate(simulate_options);
  std::cout << summary_line("Events", number_text(simulate_options.events))
            << summary_line("Output", simulate_options.output.string());
  return exit_success;
}

}  // namespace

int run_program(Program& program, int argc, const char* const* argv) {
  try {
    return parse_and_run(program, argc, argv);
  } catch (const UsageError& error) {
    std::cerr << "error: " << printable(error.what()) << "\nSee " << program.name << " --help.\n";
    return exit_usage;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory; try a smaller --batch or fewer --streams\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << printable(error.what()) << "\n";
  }
  return exit_failure;
}

}  // namespace common
