// SPDX-License-Identifier: Apache-2.0
#include "support/app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <array>
#include <exception>
#include <iostream>
#include <limits>
#include <new>
#include <optional>

#include "support/app/command.hpp"
#include "support/app/device.hpp"
#include "support/app/job.hpp"
#include "support/app/run_log.hpp"
#include "support/app/stream.hpp"
#include "support/io/column_names.hpp"
#include "support/io/errors.hpp"
#include "support/io/files_read.hpp"
#include "support/io/folder_lock.hpp"
#include "support/io/suggestion.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

using Words = std::vector<std::string>;

constexpr int max_batch = 1'000'000;
constexpr int max_streams = 64;
constexpr int max_repeat = 1'000'000;

// CLI11's own conversion would read "010" as octal and wrap "-1".
template <class Number>
Parameter number_parameter(const std::string& flag, Number& target, const std::string& help,
                           Number least = std::numeric_limits<Number>::lowest(),
                           Number most = std::numeric_limits<Number>::max()) {
  const auto store = [=, &target](const Words& words) {
    const std::string& text = words.front();
    const auto value = parse_number<Number>(text);
    if (!value || !(*value >= least && *value <= most)) {
      const std::string kind = std::is_integral_v<Number> ? "a whole number" : "a number";
      const std::string range =
          static_cast<double>(least) < 0 ? "" : " from " + number_text(least) + " to " + number_text(most);
      throw UsageError(flag + " takes " + kind + range + ", not '" + text + "'");
    }
    target = *value;
  };
  return {flag, "N", help, number_text(target), store};
}

Parameter output_parameter(std::filesystem::path& target, const std::string& help) {
  const auto store = [&target](const Words& words) {
    if (words.front().empty()) throw UsageError("--output takes the name of a folder");
    target = words.front();
  };
  return {"--output", "DIR", help, "", store};
}

Parameter format_parameter(OutputFormat& target) {
  const auto store = [&target](const Words& words) {
    const std::string name = lower_case(words.front());
    if (name != "csv" && name != "hdf5") {
      throw UsageError("--output-format takes csv or hdf5, not '" + words.front() + "'");
    }
    target = name == "csv" ? OutputFormat::csv : OutputFormat::hdf5;
  };
  return {"--output-format", "NAME", "csv for a file for each table, or hdf5 for all in results.h5", "csv", store};
}

Parameter driver_parameter(const Option& option) {
  const auto make = [&](auto* target) -> Parameter {
    if constexpr (std::is_same_v<decltype(target), std::string*>) {
      return {option.flag, "", option.help, *target, [target](const Words& words) { *target = words.front(); }};
    } else if constexpr (std::is_same_v<decltype(target), bool*>) {
      const auto store = [target, flag = option.flag](const Words& words) {
        // CLI11 knows more words than parse_switch, such as y and enable.
        if (!CLI::detail::lexical_cast(words.back(), *target)) {
          throw UsageError(flag + " takes true or false, not '" + words.back() + "'");
        }
      };
      return {option.flag, "", option.help, "", store};
    } else {
      return number_parameter(option.flag, *target, option.help);
    }
  };
  Parameter parameter = std::visit(make, option.target);
  parameter.value_name = option.value_name;
  return parameter;
}

Parameter required(Parameter parameter) {
  parameter.is_required = true;
  parameter.default_text.clear();
  parameter.help += " (required)";
  return parameter;
}

Command run_command(Program& program, RunOptions& options) {
  const auto store_inputs = [&options](const Words& names) { options.inputs.assign(names.begin(), names.end()); };
  const auto assign = [&program](const Words& assignments) {
    for (const std::string& assignment : assignments) program.settings.assign(assignment);
  };
  Command run{"run", "Reconstruct events, and score them where there is truth"};
  run.settings = &program.settings;
  run.parameters = {
      required({"INPUT", "", program.input_help, "", store_inputs, true}),
      output_parameter(options.output, "Write the tables and report.json here"),
      format_parameter(options.format),
      number_parameter("--batch", options.batch, "Most events in a batch", 1, max_batch),
      number_parameter("--streams", options.streams, "Batches reconstructed at once", 1, max_streams),
      number_parameter("--repeat", options.repeat, "Times that each batch is reconstructed, for timing", 1, max_repeat),
      {"--set", "NAME=VALUE", "Change a setting; may be repeated", "", assign, true}};
  run.parameters.push_back(driver_parameter(
      {"--timing", "", "Time the kernels apart from file work, after a warm-up; --repeat above 1 does too",
       &options.timing}));
  for (const Option& option : program.run_options) run.parameters.push_back(driver_parameter(option));
  run.parameters.push_back(driver_parameter(
      {"--details", "", "Also write the tables that pictures need, such as hits and matched truth; needs --output",
       &options.details}));
  return run;
}

Command simulate_command(const Program& program, SimulateOptions& options) {
  Command simulate{"simulate", "Write input for 'run', with truth beside it"};
  simulate.parameters = {required(number_parameter("--events", options.events, "Number of events", 1U)),
                         number_parameter("--seed", options.seed, "The same seed gives the same events"),
                         required(output_parameter(options.output, "Write the events here"))};
  for (const Option& option : program.simulate_options) simulate.parameters.push_back(driver_parameter(option));
  return simulate;
}

void add_config_option(CLI::App& app, Words& files) {
  const auto add = [&files](const Words& names) { files.insert(files.end(), names.begin(), names.end()); };
  app.add_option_function<Words>("--config", add,
                                 "Options and settings as lines of NAME = VALUE; the command line wins")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

/// The parser only notes what was typed.
CLI::App* add_command(CLI::App& app, Command& command, Words& config_files) {
  CLI::App* parser = app.add_subcommand(command.name, command.help);
  for (Parameter& parameter : command.parameters) {
    const bool is_flag = parameter.flag.starts_with('-');
    const auto note_all = [&parameter](const Words& words) { parameter.typed = words; };
    const auto note = [&parameter](const std::string& word) { parameter.typed = {word}; };
    if (parameter.is_list) {
      parser->add_option_function<Words>(parameter.flag, note_all, parameter.help)
          ->type_name(parameter.value_name)
          ->allow_extra_args(!is_flag);
    } else if (parameter.value_name.empty()) {
      parser->add_flag(parameter.flag)->description(parameter.help)->each(note);
    } else {
      parser->add_option_function<std::string>(parameter.flag, note, parameter.help)
          ->type_name(parameter.value_name)
          ->default_str(parameter.default_text);
    }
  }
  add_config_option(*parser, config_files);
  return parser;
}

std::string refusal_before_command(const std::string& word) {
  const std::array<std::string, 4> known{"run", "simulate", "--help", "--version"};
  if (word.starts_with('-') && !nearest_name(word, known)) return "'" + word + "' must follow run or simulate";
  return "there is no command '" + word + "'. " + suggestion(word, known, "commands");
}

int parse_and_run(Program& program, Job& job, int argc, const char* const* argv) {
  RunOptions run_options;
  run_options.job = &job;
  run_options.driver = program.name;
  run_options.batch = program.default_batch;
  run_options.streams = program.default_streams;
  SimulateOptions simulate_options;
  Command run = run_command(program, run_options), simulate = simulate_command(program, simulate_options);

  CLI::App app(program.description, program.name);
  app.set_version_flag("--version", program.name + " " REKO_VERSION " (" + Runtime::backend() + ")");
  app.require_subcommand(0, 1);
  Words config_files;
  add_config_option(app, config_files);
  CLI::App* run_parser = add_command(app, run, config_files);
  add_command(app, simulate, config_files);
  const std::string settings_help = "Settings of 'run', with defaults and units:\n" + program.settings.describe();
  run_parser->footer(settings_help);
  app.footer(settings_help);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return job.leads() ? app.exit(help_or_version) : exit_success;
  } catch (const CLI::ExtrasError&) {
    if (!app.remaining().empty()) throw UsageError(refusal_before_command(app.remaining().front()));
    throw UsageError((run_parser->parsed() ? run : simulate).refusal_of(app.remaining(true).at(0)));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) throw UsageError("a command is needed: run or simulate");
  job.require_contact();

  const FilesRead files_read;
  (run_parser->parsed() ? run : simulate).apply(config_files);
  for (const std::filesystem::path& input : run_options.inputs) FilesRead::add(input);
  const std::filesystem::path& output = run_parser->parsed() ? run_options.output : simulate_options.output;
  std::optional<FolderLock> lock;
  if (job.leads() && !output.empty()) lock.emplace(output);

  if (run_parser->parsed()) {
    try {
      return program.run(run_options);
    } catch (const UsageError& error) {
      throw UsageError(error.what() + program.settings.origins_of(error.what()));
    }
  }
  if (!job.leads()) return exit_success;
  program.simulate(simulate_options);
  std::cout << summary_line("Events", number_text(simulate_options.events))
            << summary_line("Output", simulate_options.output.string()) << std::flush;
  return exit_success;
}

void print_failure(const Program& program, const Failure& failure) {
  const bool is_usage = failure.exit_code == exit_usage;
  const bool names_rank = !failure.host.empty() && !(is_usage && failure.rank == 0);
  const std::string where = names_rank ? "rank " + number_text(failure.rank) + " on " + failure.host + ": " : "";
  std::cerr << "error: " + printable(where + failure.message) + "\n" +
                   (is_usage ? "See " + program.name + " --help.\n" : "");
}

}  // namespace

int run_program(Program& program, int argc, const char* const* argv) {
  Job job(find_launch(own_environment, std::filesystem::path(argv[0]).filename().string()));
  set_rank_in_node(job.rank_in_node());
  set_setting_names(program.settings.names());
  std::optional<Failure> failure;
  try {
    std::string command_line = program.name;
    for (int i = 1; i < argc; ++i) (command_line += '\0') += argv[i];
    job.require_agreement(command_line);
    return job.finish(parse_and_run(program, job, argc, argv));
  } catch (const JobStopped&) {
    failure.reset();
  } catch (const UsageError& error) {
    failure = {exit_usage, error.what()};
  } catch (const std::bad_alloc&) {
    failure = {exit_failure, "out of memory; try a smaller --batch or fewer --streams"};
  } catch (const std::exception& error) {
    failure = {exit_failure, error.what()};
  }
  return job.fail(failure, [&](const Failure& first) { print_failure(program, first); });
}

}  // namespace common
