// SPDX-License-Identifier: Apache-2.0
#include "support/app/command.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/app/config_file.hpp"
#include "support/io/errors.hpp"
#include "support/io/suggestion.hpp"

namespace common {
namespace {

/// Adds the plain words of what it stores to `given`.
void apply_config(const Command& command, const std::string& file, std::set<std::string>& given) {
  std::vector<std::string> names = command.settings != nullptr ? command.settings->names() : std::vector<std::string>();
  for (const Parameter& parameter : command.parameters) names.push_back(plain_word(parameter.flag));
  std::map<std::string, std::vector<std::string>> values;
  for (const ConfigEntry& entry : read_config(file, command.name)) {
    const std::string name = plain_word(entry.name);
    const auto parameter =
        std::ranges::find(command.parameters, name, [](const Parameter& other) { return plain_word(other.flag); });
    const bool is_parameter = parameter != command.parameters.end();
    try {
      if (std::ranges::find(names, name) == names.end()) {
        throw UsageError(command.name + " has no setting or option '" + entry.name + "'. " +
                         suggestion(name, names, "names"));
      }
      std::vector<std::string>& words = values[name];
      if (!words.empty() && !(is_parameter && parameter->is_list)) throw UsageError(entry.name + " is given twice");
      words.push_back(entry.value);
      if (is_parameter) {
        parameter->store(words);
      } else {
        command.settings->set(name, entry.value, entry.place);
      }
    } catch (const UsageError& error) {
      throw UsageError(entry.place + ": " + error.what());
    }
    given.insert(name);
  }
}

}  // namespace

void Command::apply(const std::vector<std::string>& config_files) const {
  std::set<std::string> given;
  for (const std::string& file : config_files) apply_config(*this, file, given);
  for (const Parameter& parameter : parameters) {
    if (!parameter.typed.empty()) {
      parameter.store(parameter.typed);
    } else if (parameter.is_required && !given.contains(plain_word(parameter.flag))) {
      throw UsageError(parameter.flag + " is required");
    }
  }
}

std::string Command::refusal_of(std::string_view word) const {
  if (!word.starts_with('-')) return name + " does not expect '" + std::string(word) + "'";
  const std::string typed(word.substr(0, word.find('=')));
  std::vector<std::string> flags{"--config", "--help"};
  for (const Parameter& parameter : parameters) {
    if (parameter.flag.starts_with('-')) flags.push_back(parameter.flag);
  }
  const std::string refusal = name + " has no option '" + typed + "'. ";
  if (settings != nullptr) {
    std::vector<std::string> all = settings->names();
    all.insert(all.begin(), flags.begin(), flags.end());
    if (const auto nearest = nearest_name(typed, all); nearest && !nearest->starts_with('-')) {
      return refusal + "Did you mean '--set " + *nearest + "=VALUE'?";
    }
  }
  return refusal + suggestion(typed, flags, "options");
}

}  // namespace common
