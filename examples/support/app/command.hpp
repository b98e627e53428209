// SPDX-License-Identifier: Apache-2.0
// What a command takes, and how a file of settings and the command line fill that in. Knows no parser.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/app/settings.hpp"

namespace common {

struct Parameter {
  std::string flag;        // "--batch", or "INPUT"
  std::string value_name;  // empty for a switch
  std::string help;
  std::string default_text;
  std::function<void(const std::vector<std::string>&)> store;  // throws UsageError
  bool is_list = false;                                        // otherwise `store` gets one word
  bool is_required = false;
  std::vector<std::string> typed{};  // on the command line
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Parameter> parameters{};
  Settings* settings = nullptr;

  /// Stores the files' entries in their order, and then what was typed. Throws UsageError.
  void apply(const std::vector<std::string>& config_files) const;
  /// What to say of a word on the command line that is none of this command's.
  [[nodiscard]] std::string refusal_of(std::string_view word) const;
};

}  // namespace common
