// SPDX-License-Identifier: Apache-2.0
// What one rank has written, as sheets of binary columns. Only ranks of the same run read them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/app/sharing.hpp"
#include "support/results/rows.hpp"

namespace common {

/// As it lies in a part, and as it is sent.
std::string pack_sheet(const Sheet& sheet);
/// `empty` has the same tables.
Sheet unpack_sheet(std::string_view bytes, Sheet empty);

/// Reads a file of packed sheets, which are in the order of the rank's own events.
class PartReader {
 public:
  /// Removes the file's name at once. Every member throws std::runtime_error if the file cannot be read.
  PartReader(std::filesystem::path file, Sheet empty);

  /// The next sheet's rows of `block`, with the job's numbers for their events. Nothing at the block's end.
  std::optional<Sheet> next(const Block& block);
  /// Throws std::logic_error if anything is left, as when rows are out of order.
  void require_end();

 private:
  /// Reads on until it has a sheet with rows that are not taken. False at the file's end.
  bool find_rows();

  std::filesystem::path path_;
  std::ifstream file_;
  Sheet empty_, sheet_;
  std::vector<std::size_t> taken_;  // of each table of sheet_
};

}  // namespace common
