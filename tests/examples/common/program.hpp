// SPDX-License-Identifier: Apache-2.0
// Starts a driver as a user does. It is looked for beside the test program.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/io/input_file.hpp"

namespace common::test {

using Lines = std::vector<std::string>;

inline std::string shell_word(const std::filesystem::path& path) {
  std::string word = "'";
  for (const char c : path.string()) {
    word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  }
  return word + "'";
}

struct Outcome {
  int code;
  std::string out, err;
};

/// Runs in the scratch folder.
inline Outcome start(const std::string& driver, const Scratch& scratch, const std::string& arguments,
                     const std::string& environment = "") {
  using Catch::Matchers::ContainsSubstring;
  const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / driver;
  const std::string command = "cd " + shell_word(scratch.path()) + " && " + environment + " " + shell_word(program) +
                              " " + arguments + " >.out 2>.err";
  const int status = std::system(command.c_str());
  Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_whole_file(scratch / ".out"),
                  read_whole_file(scratch / ".err")};
  // A sanitizer exits with 1 too.
  REQUIRE_THAT(outcome.err, !ContainsSubstring("Sanitizer") && !ContainsSubstring("runtime error"));
  return outcome;
}

inline Lines lines_of(const std::filesystem::path& file) {
  std::istringstream text(read_whole_file(file));
  Lines lines;
  for (std::string line; std::getline(text, line);) {
    lines.push_back(line);
  }
  return lines;
}

inline nlohmann::json report_in(const std::filesystem::path& folder) {
  return nlohmann::json::parse(read_whole_file(folder / "report.json"));
}

}  // namespace common::test
