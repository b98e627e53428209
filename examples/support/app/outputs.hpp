// SPDX-License-Identifier: Apache-2.0
// The files of one run, which appear together. With several ranks each writes hidden parts, and rank 0 joins them.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "support/app/earlier_run.hpp"
#include "support/app/job.hpp"
#include "support/app/options.hpp"
#include "support/app/report.hpp"
#include "support/io/files_read.hpp"
#include "support/io/output_file.hpp"
#include "support/results/result_writer.hpp"

namespace common {

/// Throws UsageError.
[[noreturn]] void refuse_to_replace(const std::filesystem::path& input);

class Outputs {
 public:
  /// `job` must outlive this object.
  Outputs(std::filesystem::path folder, OutputFormat format, Job& job);
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Null if there is no folder.
  [[nodiscard]] ResultWriter* results() { return results_ ? &*results_ : nullptr; }
  TableId add_table(const std::string& name, const ColumnList& columns);
  /// Only that of rank 0 is kept.
  OutputFile& add_file(const std::string& name);

  /// Throws UsageError if a file that has been read is one that `commit` would replace or remove.
  void require_inputs_kept() const;
  [[nodiscard]] bool has_earlier_run() const { return !earlier_.files.empty(); }
  /// Whether this is a file of the earlier run, under its own name.
  [[nodiscard]] bool is_of_earlier_run(const std::filesystem::path& file) const;

  /// Replaces an earlier run's files, and lists these in report.json, which comes last. For rank 0.
  void commit(Report report);

 private:
  [[nodiscard]] std::filesystem::path part_path(const std::string& name) const;
  void note_replaced(const std::filesystem::path& file);
  [[nodiscard]] std::filesystem::path table_path(const std::string& table) const;

  std::filesystem::path folder_;
  std::filesystem::path part_folder_;  // this rank's own, since locks and process ids may hold on one node only
  OutputFormat format_;
  Job* job_;
  EarlierRun earlier_;
  std::map<FileId, std::filesystem::path> replaced_;
  std::deque<OutputFile> files_, table_files_, part_files_;
  std::optional<ResultWriter> results_;
};

}  // namespace common
