// SPDX-License-Identifier: Apache-2.0
// The files of one run, which appear together. With several ranks each writes hidden parts, and rank 0 joins them.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "support/app/earlier_run.hpp"
#include "support/app/job.hpp"
#include "support/app/report.hpp"
#include "support/app/sharing.hpp"
#include "support/io/files_read.hpp"
#include "support/io/output_file.hpp"
#include "support/io/table.hpp"

namespace common {

using RecordSink = std::function<void(std::string_view record)>;
/// Takes records in the order of their events.
using RecordWriter = std::function<void(std::uint64_t event, std::string_view record)>;

/// Throws UsageError.
[[noreturn]] void refuse_to_replace(const std::filesystem::path& input);

class Outputs {
 public:
  /// `job` must outlive this object.
  Outputs(std::filesystem::path folder, Job& job);
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  /// Its first column must be `event`, and its rows in the order of that.
  TableWriter& add_table(const std::string& name, std::string_view header);
  /// Only that of rank 0 is kept.
  OutputFile& add_file(const std::string& name);
  /// `sink` is called on rank 0, with the records of all ranks in input order.
  RecordWriter add_records(const std::string& name, RecordSink sink);

  /// Throws UsageError if a file that has been read is one that `commit` would replace or remove.
  void require_inputs_kept() const;
  [[nodiscard]] bool has_earlier_run() const { return !earlier_.files.empty(); }
  /// Whether this is a file of the earlier run, under its own name.
  [[nodiscard]] bool is_of_earlier_run(const std::filesystem::path& file) const;

  /// For all ranks at once. Rank 0 gives the numbered blocks of all, and another its own.
  void join(std::span<const Block> blocks);
  /// Replaces an earlier run's files, and lists these in report.json, which comes last. For rank 0.
  void commit(Report report);

 private:
  struct Part {
    std::filesystem::path path;
    OutputFile* file;
    bool is_table;
    RecordSink sink;  // of whole rows, or of one record
  };

  [[nodiscard]] std::filesystem::path part_path(const std::string& name) const;
  void note_replaced(const std::filesystem::path& file);
  void join_part(const Part& part, std::span<const Block> blocks);

  std::filesystem::path folder_;
  std::filesystem::path part_folder_;  // this rank's own, since locks and process ids may hold on one node only
  Job* job_;
  EarlierRun earlier_;
  std::map<FileId, std::filesystem::path> replaced_;
  std::deque<TableWriter> tables_, part_tables_;
  std::deque<OutputFile> files_, part_files_;
  std::deque<Part> parts_;
};

}  // namespace common
