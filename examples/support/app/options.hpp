// SPDX-License-Identifier: Apache-2.0
// What the command line says, for every driver.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace common {

class Job;

enum class OutputFormat : std::uint8_t { csv, hdf5 };

struct RunOptions {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;  // empty for none
  int batch = 1;
  int streams = 1;
  int repeat = 1;
  bool details = false;
  bool timing = false;
  OutputFormat format = OutputFormat::csv;
  std::string driver{};  // the program's name
  Job* job = nullptr;    // null for a process on its own
};

struct SimulateOptions {
  std::uint32_t events = 0;
  std::uint64_t seed = 0;
  std::filesystem::path output;
};

}  // namespace common
