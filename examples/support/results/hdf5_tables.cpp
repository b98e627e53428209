// SPDX-License-Identifier: Apache-2.0
// Cuts tables into chunks of a fixed number of rows. Chunks are written in the order of the events that complete them,
// which the batches, threads and ranks do not change.
#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <utility>

#include "support/io/encoding.hpp"
#include "support/results/hdf5_file.hpp"
#include "support/results/table_files.hpp"

namespace common {
namespace {

class Hdf5Tables final : public TableFiles {
 public:
  Hdf5Tables(OutputFile& file, WriteQueue& queue) : file_(file), queue_(&queue) {}

  void add_table(const TableSpec& table) override {
    Table& added = tables_.emplace_back(Table{&table, Rows(table), {&table}});
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (table.columns[i].type == Cell::file_name) added.file_names.emplace(i, Cells{&table.columns[i]});
    }
  }

  void add(std::vector<Rows> tables) override {
    std::vector<Stretch> full;
    for (std::size_t i = 0; i < tables.size(); ++i) take(tables_[i], std::move(tables[i]), full);
    std::ranges::stable_sort(full, {}, [](const Stretch& stretch) {
      return stretch.pieces.back().rows->event(stretch.pieces.back().end - 1);
    });
    for (Stretch& stretch : full) write(std::move(stretch));
  }

  void finish() override {
    for (Table& table : tables_) {
      close_tail(table);
      write(std::move(table.open), true);
      for (auto& [column, names] : table.file_names) write_file_names(names);
      queue_->add(0, [this, spec = table.spec] { return [this, spec] { file_.add_group(*spec); }; });
    }
    queue_->add(0, [this] { return [this] { file_.close(); }; });
  }

 private:
  struct Piece {
    std::shared_ptr<const Rows> rows;
    std::size_t first, end;
  };

  /// The rows of one chunk of each column.
  struct Stretch {
    const TableSpec* spec;
    bool is_first = true;
    std::size_t rows = 0, bytes = 0;
    std::vector<Piece> pieces{};
  };

  struct Table {
    const TableSpec* spec;
    Rows tail;  // follows `open`, and collects rows that come a few at a time
    Stretch open;
    std::map<std::size_t, Cells> file_names{};  // by column; they wait for the end, when the longest is known
  };

  static void add_piece(Stretch& stretch, Piece piece) {
    stretch.rows += piece.end - piece.first;
    stretch.bytes += piece.rows->bytes() * (piece.end - piece.first) / piece.rows->size();
    stretch.pieces.push_back(std::move(piece));
  }

  static void close_tail(Table& table) {
    if (const std::size_t size = table.tail.size(); size > 0)
      add_piece(table.open, {std::make_shared<const Rows>(std::exchange(table.tail, Rows(*table.spec))), 0, size});
  }

  static void take(Table& table, Rows added, std::vector<Stretch>& full) {
    constexpr std::size_t few = 512;
    const std::size_t size = added.size();
    for (auto& [column, names] : table.file_names) names.append(added.columns()[column], 0, size);
    if (size < few && table.open.rows + table.tail.size() + size < hdf5_chunk_cells)
      return table.tail.append(added, 0, size);
    close_tail(table);
    const auto rows = std::make_shared<const Rows>(std::move(added));
    for (std::size_t first = 0, end = 0; first < size; first = end) {
      end = std::min(size, first + hdf5_chunk_cells - table.open.rows);
      add_piece(table.open, {rows, first, end});
      if (table.open.rows == hdf5_chunk_cells) full.push_back(std::exchange(table.open, {table.spec, false}));
    }
  }

  /// On any thread. For a column of bytes, the result only has them end to end.
  static Hdf5Chunk chunk_of(const Stretch& stretch, std::size_t column) {
    const ColumnSpec& spec = stretch.spec->columns[column];
    if (spec.type == Cell::word) {
      Cells words{&spec};
      for (const Piece& piece : stretch.pieces) words.append(piece.rows->columns()[column], piece.first, piece.end);
      return chunk_of_text(words, 0, stretch.rows, spec.width, stretch.is_first);
    }
    std::vector<std::string_view> data;
    data.reserve(stretch.pieces.size());
    for (const Piece& piece : stretch.pieces)
      data.push_back(piece.rows->columns()[column].data_of(piece.first, piece.end));
    if (is_number(spec.type)) return chunk_of_numbers(std::move(data), number_width(spec.type), stretch.is_first);
    Hdf5Chunk joined;
    joined.bytes.reserve(
        std::transform_reduce(data.begin(), data.end(), std::size_t{0}, std::plus{}, std::ranges::size));
    for (const std::string_view bytes : data) joined.bytes += bytes;
    return joined;
  }

  void write(Stretch stretch, bool is_last = false) {
    const std::size_t bytes = stretch.bytes;
    queue_->add(bytes, [this, is_last, stretch = std::move(stretch)] {
      std::vector<std::pair<const ColumnSpec*, Hdf5Chunk>> chunks;
      for (std::size_t i = 0; const ColumnSpec& column : stretch.spec->columns) {
        if (column.type != Cell::file_name) chunks.emplace_back(&column, chunk_of(stretch, i));
        ++i;
      }
      return [this, is_last, chunks = std::move(chunks)] {
        for (const auto& [column, chunk] : chunks)
          column->type == Cell::bytes ? append_bytes(*column, chunk.bytes, is_last) : file_.append(*column, chunk);
      };
    });
  }

  /// On the writing thread. A flat dataset's chunks do not end where those of its table do.
  void append_bytes(const ColumnSpec& column, std::string_view bytes, bool is_last) {
    auto& [waiting, has_started] = flat_[&column];
    while (waiting.size() + bytes.size() >= hdf5_chunk_cells) {
      const std::size_t taken = hdf5_chunk_cells - waiting.size();
      file_.append(column, chunk_of_numbers({waiting, bytes.substr(0, taken)}, 1, false));
      bytes.remove_prefix(taken);
      waiting.clear();
      has_started = true;
    }
    waiting += bytes;
    if (is_last) file_.append(column, chunk_of_numbers({waiting}, 1, !has_started));
  }

  void write_file_names(Cells& names) {
    std::size_t width = 1;
    for (Cells::Run& run : names.runs) width = std::max(width, (run.text = valid_utf8(run.text)).size());
    const std::size_t rows = names.runs.empty() ? 0 : names.runs.back().end;
    for (std::size_t first = 0; first == 0 || first < rows; first += hdf5_chunk_cells) {
      queue_->add(0, [this, &names, width, first, end = std::min(rows, first + hdf5_chunk_cells)] {
        return [this, &names, chunk = chunk_of_text(names, first, end, width, first == 0)] {
          file_.append(*names.spec, chunk);
        };
      });
    }
  }

  Hdf5File file_;
  WriteQueue* queue_;
  std::deque<Table> tables_;
  std::map<const ColumnSpec*, std::pair<std::string, bool>> flat_;  // bytes that wait, and whether any went before
};

}  // namespace

std::unique_ptr<TableFiles> make_hdf5_tables(const FileMaker& make_file, WriteQueue& queue) {
  return std::make_unique<Hdf5Tables>(make_file(""), queue);
}

}  // namespace common
