// SPDX-License-Identifier: Apache-2.0
#include "support/results/result_writer.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "support/io/input_file.hpp"
#include "support/results/part_tables.hpp"

namespace common {

void add_record(Rows& rows, std::uint64_t event, std::string_view record) {
  rows.add_row(event, std::span(reinterpret_cast<const std::uint8_t*>(record.data()), record.size()));
}

ResultWriter::ResultWriter(OutputFormat format, const FileMaker& make_file, OutputFile* part, Job& job)
    : job_(&job), part_(part), fills_(32 * mebibyte * static_cast<std::size_t>(std::min(file_threads(), 8))) {
  if (!job.leads()) return;
  files_ = format == OutputFormat::hdf5 ? make_hdf5_tables(make_file, queue_) : make_csv_tables(make_file, queue_);
}

TableId ResultWriter::add_table(const std::string& name, const ColumnList& columns) {
  tables_.emplace_back(name, columns);
  if (files_) files_->add_table(tables_.back());
  return {static_cast<int>(tables_.size()) - 1};
}

TableId ResultWriter::add_records(RecordSink sink) {
  sinks_[tables_.size()] = std::move(sink);
  tables_.emplace_back("", ColumnList{{Cell::bytes, "record"}});
  return {static_cast<int>(tables_.size()) - 1};
}

Sheet ResultWriter::empty_sheet() const { return {std::vector<Rows>(tables_.begin(), tables_.end())}; }

ResultWriter::Draft& ResultWriter::open_draft() {
  if (!std::exchange(is_draft_open_, true)) drafts_.push_back({empty_sheet()});
  return drafts_.back();
}

Rows& ResultWriter::now(TableId table) { return open_draft().sheet[table]; }

void ResultWriter::later(std::size_t bytes, Fill fill) {
  Draft& draft = open_draft();
  draft.fills.push_back(std::move(fill));
  draft.bytes += bytes;
}

void ResultWriter::end_item(bool goes_on) {
  is_draft_open_ = is_draft_open_ && !goes_on && drafts_.back().bytes < mebibyte;
}

void ResultWriter::end_batch(const std::shared_ptr<const void>& batch) {
  is_draft_open_ = false;
  for (Draft& draft : std::exchange(drafts_, {})) {
    const std::size_t bytes = draft.bytes;
    auto fill = [batch, draft = std::move(draft)]() mutable {
      for (const Fill& add_rows : draft.fills) add_rows(draft.sheet);
      return std::move(draft.sheet);
    };
    fills_.add(bytes, std::move(fill),
               [this](Sheet sheet) { part_ != nullptr ? write_part(std::move(sheet)) : write(std::move(sheet)); });
  }
}

void ResultWriter::write(Sheet sheet) {
  std::vector<Rows> tables;
  for (std::size_t i = 0; i < sheet.tables.size(); ++i) {
    Rows& rows = sheet.tables[i];
    if (!sinks_.contains(i)) {
      tables.push_back(std::move(rows));
    } else if (const std::size_t bytes = rows.bytes(); bytes > 0) {
      queue_.add(bytes, [&sink = sinks_.at(i), records = std::move(rows.columns()[1])]() mutable {
        return [&sink, records = std::move(records)] {
          for (std::size_t row = 0; row < records.ends.size(); ++row) sink(records.data_of(row, row + 1));
        };
      });
    }
  }
  files_->add(std::move(tables));
}

void ResultWriter::write_part(Sheet sheet) {
  std::size_t bytes = 0;
  for (const Rows& rows : sheet.tables) bytes += rows.bytes();
  queue_.add(bytes, [part = part_, sheet = std::move(sheet)] {
    return [part, packed = pack_sheet(sheet)] { part->write(packed); };
  });
}

void ResultWriter::join(std::span<const Block> blocks) {
  fills_.finish_all();
  queue_.finish_all();
  part_->commit();
  PartReader reader(part_->path(), empty_sheet());
  for (const Block& block : blocks) {
    for (bool goes_on = true; goes_on;) {
      job_->check();
      std::optional<Sheet> sheet;
      if (block.rank == job_->rank()) {
        sheet = reader.next(block);
      } else if (const std::string packed = job_->receive(block.rank); !packed.empty()) {
        sheet = unpack_sheet(packed, empty_sheet());
      }
      goes_on = sheet.has_value();
      if (!job_->leads()) {
        job_->send(0, sheet ? pack_sheet(*sheet) : "");
      } else if (sheet) {
        write(std::move(*sheet));
      }
    }
  }
  reader.require_end();
}

void ResultWriter::finish() {
  if (!drafts_.empty()) throw std::logic_error("rows were added after the last batch");
  if (std::exchange(is_finished_, true)) return;
  fills_.finish_all();
  files_->finish();
  queue_.finish_all();
}

}  // namespace common
