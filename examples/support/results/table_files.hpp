// SPDX-License-Identifier: Apache-2.0
// The formats in which the tables of a run are written.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/io/output_file.hpp"
#include "support/results/rows.hpp"
#include "support/results/write_queue.hpp"

namespace common {

/// Of report.json and the tables beside it. Rises when a key or column is removed or changes its meaning.
inline constexpr int output_format_version = 1;

/// Its members only hand work to a WriteQueue, which must end before this object does.
class TableFiles {
 public:
  virtual ~TableFiles() = default;

  /// For each table, before any rows. `table` must outlive this object.
  virtual void add_table(const TableSpec& table) = 0;
  /// The next rows of each table, in the order of add_table. The files' bytes do not depend on where one call ends and
  /// the next begins, as long as that is between two events.
  virtual void add(std::vector<Rows> tables) = 0;
  /// After the last rows.
  virtual void finish() = 0;
};

/// Makes the file for a table, or for all. It outlives the TableFiles.
using FileMaker = std::function<OutputFile&(const std::string& table)>;

/// A file for each table.
std::unique_ptr<TableFiles> make_csv_tables(FileMaker make_file, WriteQueue& queue);
/// One file, with a group for each table.
std::unique_ptr<TableFiles> make_hdf5_tables(const FileMaker& make_file, WriteQueue& queue);

}  // namespace common
