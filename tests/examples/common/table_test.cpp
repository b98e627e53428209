// SPDX-License-Identifier: Apache-2.0
#include "support/io/table.hpp"

#include <stdexcept>

#include <reko/core/table.hpp>
#include <reko/kalman/line_state.hpp>

#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/io/input_file.hpp"

namespace common::test {
namespace {

TEST_CASE("The writer finds each column of its header by name", "[common]") {
  const Scratch scratch;
  reko::Table<reko::LineStateFields> lines;
  lines.resize(3);
  lines.z = {1.5F, -2, 3};
  lines.status[1] = reko::FitStatus::bad_hits;
  const std::vector<std::uint8_t> bytes{7, 0, 255};
  TableWriter table(scratch / "lines.csv", "event,status,z,x,bytes,label");
  table.add_rows(1, 3,
                 {{"label", "a,b"},
                  {"x", [](std::size_t row) { return cell_if(row == 2, 0.25); }},
                  {"bytes", std::span(bytes)},
                  {"event", row_number}},
                 lines);
  CHECK_THROWS_WITH(table.add_rows(0, 1, {{"event", 0}}, lines), Catch::Matchers::ContainsSubstring("column bytes"));
  table.file().commit();
  CHECK(read_whole_file(scratch / "lines.csv") ==
        "event,status,z,x,bytes,label\n1,bad_hits,-2,,7 0 255,\"a,b\"\n2,ok,3,0.25,7 0 255,\"a,b\"\n");
}

}  // namespace
}  // namespace common::test
