// SPDX-License-Identifier: Apache-2.0

#include <memory>

#include "common/all_formats.hpp"
#include "common/resaved.hpp"
#include "support/app/config_file.hpp"
#include "support/io/csv_reader.hpp"
#include "support/io/text.hpp"
#include "target.hpp"

namespace fuzz {
namespace {

using common::test::Delivery;
using common::test::FormatCase;

Target target_of(const FormatCase& format) {
  std::vector<std::string> seeds = format.samples;
  for (std::uint64_t seed = 0; format.is_table() && seed < 12; ++seed) {
    common::Random random(seed);
    seeds.push_back(common::test::resaved_table(format.samples[0], random));
  }
  const auto scratch = std::make_shared<std::optional<common::test::Scratch>>();  // made on first use
  return {format.name, seeds, [format, scratch](std::string_view bytes) {
            if (!*scratch) format.prepare(scratch->emplace());
            return format.read(**scratch, bytes).problems.empty();
          }};
}

/// Reads on after a wrong row, as the readers of events do.
void read_every_kind_of_cell(const std::filesystem::path& path, Delivery& all) {
  common::InputFile file(path);
  common::CsvReader table(file, {"id", "x", "gain"}, {"good", "time"});
  for (std::uint64_t last_line = 0; table.next(); last_line = table.line()) {
    require(table.line() > last_line, "lines must rise");
    try {
      table.require_whole_row();
      require(table.whole(0, -5, 1000) <= 1000 && table.positive(2) > 0, "values must be in range");
      all.add(table.real(1), table.finite(1), table.truth(3), table.finite_double(4));
    } catch (const common::FormatError& error) {
      all.problems += error.what();
    }
  }
}

void read_settings(const std::filesystem::path& path, Delivery& /*all*/) {
  for (const common::ConfigEntry& entry : common::read_config(path, "run")) {
    require(!entry.name.empty(), "an entry must have a name");
  }
}

bool decode_any_text(std::string_view bytes) {
  const std::string text = common::decode_text(bytes), field = common::csv_file_name(bytes);
  require(common::valid_utf8(text) == text && common::valid_utf8(field) == field, "the result must be UTF-8");
  require(field.find_first_of("=+-@") != 0, "a name must not become a formula");
  const std::string_view front = bytes.substr(0, bytes.size() / 2), back = bytes.substr(front.size());
  require(common::natural_less(front, back) + common::natural_less(back, front) == (front != back ? 1 : 0),
          "names must have a strict order");
  return text.find(common::replacement_character) == std::string::npos;
}

}  // namespace

std::vector<Target> file_targets() {
  const std::string table = "id,x,gain,good,time\n7,-1.5,2,yes,1e9\n8,0.125,1.25,0,3\n";
  std::vector<Target> targets{
      {"text",
       {"event_10", common::test::in_utf16(table, false), common::test::in_utf16(table, true)},
       decode_any_text},
      target_of(
          {"config", "run.cfg", {"batch = 8  # why\n[run]\nits: \"a b\"\r\n[simulate]\nseed=1\n"}, read_settings}),
      target_of({"csv", "table.csv", {table}, read_every_kind_of_cell})};
  for (const FormatCase& format : common::test::all_formats()) targets.push_back(target_of(format));
  return targets;
}

}  // namespace fuzz
