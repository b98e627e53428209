// SPDX-License-Identifier: Apache-2.0
// Reads back what one rank has written, block by block.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "support/app/sharing.hpp"

namespace common {

/// A record as it lies in a part.
std::string part_record(std::uint64_t event, std::string_view bytes);

/// A part holds a table whose first column is `event`, or records; either in the order of the rank's own events.
class PartReader {
 public:
  /// Removes the file's name at once. Every member throws std::runtime_error if the file cannot be read.
  PartReader(std::filesystem::path file, bool is_table);

  /// About a mebibyte more of `block`, or nothing at its end: whole rows with the job's numbers, or whole records.
  std::string next(const Block& block);
  /// Throws std::logic_error if anything is left, as when rows are out of order.
  void require_end() const;

 private:
  void read_item();
  bool read_row();
  bool read_record();

  std::filesystem::path path_;
  std::ifstream file_;
  bool is_table_;
  bool has_item_ = false;
  std::uint64_t event_ = 0;
  std::string item_;
};

}  // namespace common
