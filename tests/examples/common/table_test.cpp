// SPDX-License-Identifier: Apache-2.0
// The writers of results, on tables of their own.
#include <deque>
#include <limits>
#include <stdexcept>

#include <reko/core/table.hpp>
#include <reko/kalman/line_state.hpp>

#include "common/hdf5_reader.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/results/hdf5_chunk.hpp"
#include "support/results/result_writer.hpp"

namespace common::test {
namespace {

/// Writes each table to `folder`, under its bare name, or all to "all".
void write_results(const std::filesystem::path& folder, OutputFormat format,
                   const std::function<void(ResultWriter&)>& add) {
  Job job{Launch{}};
  std::deque<OutputFile> files;
  const auto make_file = [&](const std::string& table) -> OutputFile& {
    return files.emplace_back(folder / (table.empty() ? "all" : table));
  };
  ResultWriter writer(format, make_file, nullptr, job);
  add(writer);
  writer.end_batch(nullptr);
  writer.finish();
  for (OutputFile& file : files) file.commit();
}

TEST_CASE("The writer finds each column of its table by name", "[common][tables]") {
  const Scratch scratch;
  reko::Table<reko::LineStateFields> lines;
  lines.resize(3);
  lines.z = {1.5F, -2, 3};
  lines.status[1] = reko::FitStatus::bad_hits;
  const std::vector<std::uint8_t> bytes{7, 0, 255};
  write_results(scratch.path(), OutputFormat::csv, [&](ResultWriter& writer) {
    const TableId table = writer.add_table("lines", {{Cell::word, "status"},
                                                     {Cell::f32, "z"},
                                                     {Cell::f64, "x?"},
                                                     {Cell::bytes, "bytes"},
                                                     {Cell::word, "label"},
                                                     {Cell::u64, "id?"}});
    writer.now(table).add_rows(1, 3,
                               {{"label", "a,b"},
                                {"x", [](std::size_t row) { return cell_if(row == 2, 0.25); }},
                                {"bytes", std::span(bytes)},
                                {"id", std::numeric_limits<std::uint64_t>::max()},
                                {"event", row_number}},
                               lines);
  });
  CHECK(bytes_in(scratch / "lines") ==
        "event,status,z,x,bytes,label,id\n1,bad_hits,-2,,7 0 255,\"a,b\",18446744073709551615\n"
        "2,ok,3,0.25,7 0 255,\"a,b\",18446744073709551615\n");
}

TEST_CASE("A column refuses what it cannot hold exactly", "[common][tables]") {
  const TableSpec table("t", {{Cell::u8, "n"}, {Cell::f32, "x"}, {.type = Cell::word, .name = "w", .width = 2}});
  const auto names = [](const char* column) {
    return Catch::Matchers::ContainsSubstring(std::string("column ") + column);
  };
  CHECK_NOTHROW(common::Rows(table).add_row(0, 255, 1.F, "ab"));
  CHECK_THROWS_WITH(common::Rows(table).add_row(0, 256, 1.F, "ab"), names("n"));
  CHECK_THROWS_WITH(common::Rows(table).add_row(0, -1, 1.F, "ab"), names("n"));
  CHECK_THROWS_WITH(common::Rows(table).add_row(0, no_value, 1.F, "ab"), names("n"));
  CHECK_THROWS_WITH(common::Rows(table).add_row(0, 1, 0.1, "ab"), names("x"));
  CHECK_THROWS_WITH(common::Rows(table).add_row(0, 1, 1.F, "abc"), names("w"));
  CHECK_THROWS_WITH(common::Rows(table).add_rows(0, 1, {{"event", 0}}), names("n"));
  CHECK_THROWS_AS(common::Rows(table).add_row(0, 1), std::logic_error);
}

TEST_CASE("HDF5 has the cells of CSV around the ends of chunks, and the same bytes for any batch", "[common][tables]") {
  const Scratch scratch;
  const std::size_t rows = GENERATE(as<std::size_t>{}, 0, hdf5_chunk_cells, 2 * hdf5_chunk_cells + 1);
  const std::vector<std::uint8_t> bytes{1, 20, 255, 4};
  const auto add_event = [&](std::size_t event, std::size_t first, std::size_t end, common::Rows& table) {
    table.add_rows(
        first, end,
        {{"event", event},
         {"source", std::string(1 + event % 7, 'f') + (event % 2 == 0 ? "\xC3\xA9" : "\xE9,")},
         {"word", [](std::size_t row) { return row % 100 < 3 ? "rare" : ""; }},
         {"n", [](std::size_t row) { return row % 3; }},
         {"list", [&](std::size_t row) { return std::span(bytes).subspan(row % 2, row % 3); }},
         {"noise", [](std::size_t row) { return cell_if(row % 5 > 0, static_cast<std::int32_t>(row * 2654435761U)); }},
         {"x", [](std::size_t row) { return cell_if(row % 50 == 0, static_cast<float>(row) / 7); }}});
  };
  const auto write = [&](const char* folder, OutputFormat format, std::size_t batch) {
    write_results(scratch / folder, format, [&](ResultWriter& writer) {
      const ColumnList columns{{Cell::file_name, "source"},
                               {.type = Cell::word, .name = "word", .width = 4},
                               {Cell::u16, "n"},
                               {.type = Cell::bytes, .name = "list", .counts = "n"},
                               {Cell::i32, "noise?"},
                               {Cell::f32, "x?"}};
      const TableId slow = writer.add_table("slow", columns), fast = writer.add_table("fast", columns);
      for (std::size_t event = 0, first = 0, end = 0; first < rows; first = end) {
        end = std::min(rows, first + 200 * (event % 6));
        writer.later(0, [=](Sheet& sheet) {
          add_event(event, first * 2 / 3, end * 2 / 3, sheet[slow]);
          add_event(event, first, end, sheet[fast]);
        });
        if (++event % batch == 0) writer.end_batch(nullptr);
      }
    });
  };
  write("csv", OutputFormat::csv, 50);
  write("one", OutputFormat::hdf5, 1);
  write("all", OutputFormat::hdf5, 1000);
  CHECK((bytes_in(scratch / "one/all") == bytes_in(scratch / "all/all")));
  const Hdf5Reader file(scratch / "one/all");
  CHECK((file.csv("fast") == bytes_in(scratch / "csv/fast")));
  CHECK(file.doubles("slow/event").size() == rows * 2 / 3);
}

TEST_CASE("Rows that fail on another thread fail the run, and their batch is let go", "[common][tables]") {
  const Scratch scratch;
  const auto batch = std::make_shared<int>();
  const auto fail = [&](ResultWriter& writer) {
    writer.add_table("t", {});
    writer.later(0, [](Sheet& /*sheet*/) { throw std::runtime_error("no rows"); });
    writer.end_batch(batch);
  };
  const OutputFormat format = GENERATE(OutputFormat::csv, OutputFormat::hdf5);
  CHECK_THROWS_WITH(write_results(scratch.path(), format, fail), "no rows");
  CHECK(batch.use_count() == 1);
  CHECK(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace common::test
