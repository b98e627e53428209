// SPDX-License-Identifier: Apache-2.0
// Takes the rows of a run from the thread that records events to the files, by way of all cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/app/job.hpp"
#include "support/app/options.hpp"
#include "support/app/sharing.hpp"
#include "support/io/parallel.hpp"
#include "support/results/table_files.hpp"

namespace common {

/// Adds rows on another thread. It may refer to the events and results of the batch. It must own all else, since the
/// driver goes on, and may end first.
using Fill = std::function<void(Sheet&)>;
using RecordSink = std::function<void(std::string_view record)>;

/// To a table of ResultWriter::add_records.
void add_record(Rows& rows, std::uint64_t event, std::string_view record);

/// For one thread. All tables are added before any rows. A table gets its rows in the order of their events, either all
/// through `now` or all through `later`. A failure to write is thrown by a later call.
class ResultWriter {
 public:
  /// With several ranks, the rows go to `part` until `join`; otherwise that is null. Only rank 0 calls `make_file`.
  /// `job` and the files must outlive this object.
  ResultWriter(OutputFormat format, const FileMaker& make_file, OutputFile* part, Job& job);

  TableId add_table(const std::string& name, const ColumnList& columns);
  /// A table for add_record, which is not written. `sink` gets the records of all ranks in input order, on the writing
  /// thread of rank 0. It must own what it uses.
  TableId add_records(RecordSink sink);

  /// For tables with few rows.
  Rows& now(TableId table);
  /// `bytes` is about what the rows will take.
  void later(std::size_t bytes, Fill fill);
  /// After all rows of an event, or of several. If the event `goes_on`, after those of a part of it; parts must not
  /// depend on the batch.
  void end_item(bool goes_on);
  /// Starts the work of `later`, which holds on to `batch`. Waits while too much is pending.
  void end_batch(const std::shared_ptr<const void>& batch);

  /// For all ranks at once. Rank 0 gives the numbered blocks of all, and another its own.
  void join(std::span<const Block> blocks);
  /// Writes all that is left, and waits for it. For rank 0; a second call does nothing.
  void finish();

 private:
  struct Draft {
    Sheet sheet;
    std::vector<Fill> fills{};
    std::size_t bytes = 0;
  };

  [[nodiscard]] Sheet empty_sheet() const;
  Draft& open_draft();
  void write(Sheet sheet);
  void write_part(Sheet sheet);

  Job* job_;
  OutputFile* part_;
  std::deque<TableSpec> tables_;
  std::map<std::size_t, RecordSink> sinks_;  // by table
  std::unique_ptr<TableFiles> files_;
  std::vector<Draft> drafts_;  // of this batch
  bool is_draft_open_ = false, is_finished_ = false;
  // These end first, since their work uses the above.
  WriteQueue queue_;
  OrderedWork fills_;
};

}  // namespace common
