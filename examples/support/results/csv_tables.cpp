// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <charconv>
#include <utility>

#include "support/io/table.hpp"
#include "support/results/table_files.hpp"

namespace common {
namespace {

constexpr std::size_t max_number_text = 25;  // a double's, with a comma

/// Prints the cells of one column, row after row.
class CellPrinter {
 public:
  CellPrinter(const Cells& cells, std::size_t first) : cells_(&cells), run_(cells.runs_from(first).data()) {
    if (is_number(cells.spec->type)) {
      print_ =
          visit_number(cells.spec->type, []<class Number>(Number /*type*/) { return &CellPrinter::number<Number>; });
    } else {
      print_ = cells.spec->type == Cell::bytes ? &CellPrinter::bytes : &CellPrinter::text;
    }
  }

  /// The most that a cell in these rows can take, with its comma.
  [[nodiscard]] std::size_t longest(std::size_t first, std::size_t end) const {
    std::size_t most = 0;
    for (std::size_t row = first; !cells_->ends.empty() && row < end; ++row) {
      most = std::max(most, cells_->ends[row] - cells_->first_byte(row));
    }
    for (const Cells::Run& run : cells_->runs_from(first)) most = std::max(most, run.text.size());
    return max_number_text + 4 * most;  // "255 ", or a byte as \xNN
  }

  char* print(std::size_t row, char* out) { return (this->*print_)(row, out); }

 private:
  template <class Number>
  char* number(std::size_t row, char* out) {
    if (!cells_->present.empty() && cells_->present[row] == 0) return out;
    const auto value = number_at<Number>(cells_->data.data(), row);
    if constexpr (std::is_integral_v<Number>) {  // events, tracks and modules come in runs
      if (last_size_ > 0 && value == number_at<Number>(cells_->data.data(), last_row_)) {
        std::memcpy(out, last_.data(), last_.size());
        return out + last_size_;
      }
    }
    char* const end = std::to_chars(out, out + max_number_text, value).ptr;
    if constexpr (std::is_integral_v<Number>) {
      std::memcpy(last_.data(), out, last_.size());
      last_size_ = end - out;
      last_row_ = row;
    }
    return end;
  }

  char* bytes(std::size_t row, char* out) {
    const std::size_t first = cells_->first_byte(row), end = cells_->ends[row];
    for (std::size_t i = first; i < end; ++i) {
      if (i > first) *out++ = ' ';
      out = std::to_chars(out, out + 3, number_at<std::uint8_t>(cells_->data.data(), i)).ptr;
    }
    return out;
  }

  char* text(std::size_t row, char* out) {
    if (row >= field_end_) {
      field_ = cells_->spec->type == Cell::file_name ? csv_file_name(run_->text) : csv_field(run_->text);
      field_end_ = run_++->end;
    }
    return std::ranges::copy(field_, out).out;
  }

  const Cells* cells_;
  char* (CellPrinter::*print_)(std::size_t, char*);
  std::array<char, 24> last_{};  // the text of the whole number in last_row_
  std::ptrdiff_t last_size_ = 0;
  std::size_t last_row_ = 0;
  const Cells::Run* run_;  // the next
  std::string field_;
  std::size_t field_end_ = 0;
};

std::string csv_lines_of(const Rows& rows, std::size_t first, std::size_t end) {
  std::vector<CellPrinter> printers;
  std::size_t longest_line = 0;
  for (const Cells& cells : rows.columns()) longest_line += printers.emplace_back(cells, first).longest(first, end);
  thread_local std::string buffer;
  std::size_t size = 0;
  for (std::size_t row = first; row < end; ++row) {
    if (size + longest_line > buffer.size()) buffer.resize(2 * (size + longest_line));
    char* out = &buffer[size];
    for (CellPrinter& printer : printers) {
      out = printer.print(row, out);
      *out++ = ',';
    }
    out[-1] = '\n';
    size = static_cast<std::size_t>(out - buffer.data());
  }
  return buffer.substr(0, size);
}

class CsvTables final : public TableFiles {
 public:
  CsvTables(FileMaker make_file, WriteQueue& queue) : make_file_(std::move(make_file)), queue_(&queue) {}

  void add_table(const TableSpec& table) override {
    std::string header;
    for (const ColumnSpec& column : table.columns) (header += column.name) += ',';
    header.back() = '\n';
    files_.emplace_back(&make_file_(table.name))->write(header);
  }

  void add(std::vector<Rows> tables) override {
    constexpr std::size_t piece_cells = std::size_t{1} << 17U, cell_text = 8;
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const auto rows = std::make_shared<const Rows>(std::move(tables[i]));
      const std::size_t columns = rows->columns().size();
      for (std::size_t first = 0, end = 0; first < rows->size(); first = end) {
        end = std::min(first + piece_cells / columns, rows->size());
        queue_->add((end - first) * columns * cell_text, [rows, first, end, file = files_[i]] {
          return [file, lines = csv_lines_of(*rows, first, end)] { file->write(lines); };
        });
      }
    }
  }

  void finish() override {}

 private:
  FileMaker make_file_;
  WriteQueue* queue_;
  std::vector<OutputFile*> files_;
};

}  // namespace

std::unique_ptr<TableFiles> make_csv_tables(FileMaker make_file, WriteQueue& queue) {
  return std::make_unique<CsvTables>(std::move(make_file), queue);
}

}  // namespace common
