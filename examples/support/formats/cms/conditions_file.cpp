// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/conditions_file.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string>

#include "support/formats/cms/tables.hpp"
#include "support/io/table.hpp"

namespace cms {
namespace {

using common::CsvReader;
using common::number_text;

constexpr int channel_strips = reko::strips_in_fed_channel;

enum Column : std::uint8_t {
  det_id,
  pair,
  fed,
  channel,
  noise0,
  noise1,
  gain0,
  gain1,
  bad_strips,
  strip_noise,
  strips,
  thickness,
  version
};

struct ChannelRow {
  std::uint64_t line = 0;  // 0 if the pair has no row
  std::uint16_t number = reko::no_fed_channel;
  std::array<float, 2> gains{1, 1};
  std::array<std::uint16_t, channel_strips> strips{};
};

struct ModuleRows {
  std::array<ChannelRow, reko::fed_channels_in_module> pairs;
  int rows = 0;
  int strips = 0;       // 0 unless stated
  float thickness = 0;  // likewise
};

template <class OnWord>
void for_each_word(std::string_view text, const OnWord& on_word) {
  while (!(text = common::trim(text)).empty()) {
    const std::size_t end = std::min(text.find(' '), text.size());
    on_word(text.substr(0, end));
    text.remove_prefix(end);
  }
}

void read_noise(const CsvReader& table, ChannelRow& row) {
  for (const int apv : {0, 1}) {
    const auto code = static_cast<std::uint16_t>(table.whole(noise0 + apv, 0, max_noise_code));
    std::ranges::fill(std::span(row.strips).subspan(static_cast<std::size_t>(apv) * strips_in_apv, strips_in_apv),
                      code);
  }
  if (!table.has(strip_noise)) return;
  const std::string rule = "256 codes from 0 to 511, with spaces between them";
  std::size_t count = 0;
  for_each_word(table.text(strip_noise), [&](std::string_view word) {
    const auto code = common::parse_number<std::uint16_t>(word);
    if (!code || *code > max_noise_code || count == row.strips.size()) table.fail(strip_noise, rule);
    row.strips[count++] = *code;
  });
  if (count != row.strips.size()) table.fail(strip_noise, rule);
}

void read_bad_strips(const CsvReader& table, ChannelRow& row) {
  for_each_word(table.text(bad_strips), [&](std::string_view word) {
    if (word.ends_with(".0")) word.remove_suffix(2);  // a column of single strips, saved as decimals
    const std::size_t dots = word.find("..");
    const auto first = common::parse_number<std::size_t>(word.substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : common::parse_number<std::size_t>(word.substr(dots + 2));
    if (!first || !last || *first > *last || *last >= row.strips.size()) {
      table.fail(bad_strips, "strips of the channel, from 0 to 255, such as '7 20..23'");
    }
    for (std::size_t strip = *first; strip <= *last; ++strip) row.strips[strip] |= reko::bad_strip;
  });
}

/// The rows of a module must agree on what they state.
template <class Value>
void state(const CsvReader& table, Column column, Value value, Value& stated) {
  if (stated != 0 && stated != value) table.fail(column, number_text(stated) + ", as in the module's other rows");
  stated = value;
}

class ConditionsReader {
 public:
  void add(const CsvReader& table) {
    require_version(table, version);
    const ModuleId id = module_id(table, det_id);
    ModuleRows& module = modules_[id];
    if (modules_.size() > line_of_channel_.size()) table.fail("there are more modules than the FEDs have channels");
    if (table.has(thickness)) state(table, thickness, table.positive(thickness), module.thickness);
    if (table.has(strips)) {
      state(table, strips, static_cast<int>(table.whole(strips, channel_strips, usual_strips(id))), module.strips);
      if (module.strips % channel_strips != 0) table.fail(strips, "256, 512 or 768");
    } else if (part_of(id) == nullptr) {
      table.fail("unknown module " + number_text(id) +
                 ": the id names no layer or ring of the strip tracker, and the row does not state its strips");
    }
    const auto place = static_cast<std::size_t>(table.whole(pair));
    if (place >= module.pairs.size()) table.fail(beyond(place, id, max_strips));
    ChannelRow& row = module.pairs[place];
    if (row.line != 0) table.fail("this module and pair are in line " + number_text(row.line) + " too");
    row.line = table.line();
    ++module.rows;
    row.number = read_channel(table);
    if (table.has_column(gain0) || table.has_column(gain1)) row.gains = {table.positive(gain0), table.positive(gain1)};
    read_noise(table, row);
    read_bad_strips(table, row);
  }

  [[nodiscard]] Conditions conditions(const std::filesystem::path& file) const {
    Conditions all;
    for (const auto& [id, rows] : modules_) {
      const Part* part = part_of(id);
      const int count = rows.strips > 0 ? rows.strips : std::min(channel_strips * rows.rows, part->strips);
      const Module module = all.add_module(id, count, rows.thickness > 0 ? rows.thickness : usual_thickness(id));
      for (std::size_t place = 0; place < rows.pairs.size(); ++place) {
        const ChannelRow& row = rows.pairs[place];
        if (row.line == 0) continue;
        if (place * channel_strips >= module.strips) {
          const bool by_rows = rows.strips == 0 && count < part->strips;
          throw common::InputError(
              file, "line " + number_text(row.line) + ": " + beyond(place, id, count) +
                        (by_rows ? ": 256 for each of its rows, unless a column 'strips' says more" : ""));
        }
        const std::size_t first = module.first_strip + place * channel_strips;
        all.cabling[all.cabling.size() - rows.pairs.size() + place] = row.number;
        std::ranges::copy(row.strips, &all.strips[first]);
        std::ranges::copy(row.gains, &all.gains[first / strips_in_apv]);
      }
    }
    return all;
  }

 private:
  static std::string beyond(std::size_t place, ModuleId id, int count) {
    return "pair " + number_text(place) + " is beyond module " + number_text(id) + ", which has at most " +
           number_text(count) + " strips";
  }

  std::uint16_t read_channel(const CsvReader& table) {
    const auto id = static_cast<int>(table.whole(fed, reko::first_fed_id, reko::first_fed_id + reko::fed_count - 1));
    const std::uint16_t number =
        reko::fed_channel_number(id, static_cast<int>(table.whole(channel, 0, reko::channels_in_fed - 1)));
    std::uint64_t& line = line_of_channel_[number];
    if (line != 0) table.fail("this FED and channel are in line " + number_text(line) + " too");
    line = table.line();
    return number;
  }

  std::map<ModuleId, ModuleRows> modules_;
  std::vector<std::uint64_t> line_of_channel_ =
      std::vector<std::uint64_t>(std::size_t{reko::fed_count} * reko::channels_in_fed);
};

/// Single APVs may have any values, but a slip of the unit moves them all. Throws InputError.
void require_usual_scale(const Conditions& conditions, const std::filesystem::path& file) {
  constexpr std::size_t min_apvs = 2 * std::size_t{reko::channels_in_fed};
  constexpr float max_gain = 4;
  constexpr int min_noise_code = 10;
  std::size_t apvs = 0, odd_gains = 0, faint = 0;
  for (std::size_t entry = 0; entry < conditions.cabling.size(); ++entry) {
    if (conditions.cabling[entry] == reko::no_fed_channel) continue;
    const std::size_t first = conditions.modules[entry / reko::fed_channels_in_module].first_strip +
                              entry % reko::fed_channels_in_module * channel_strips;
    for (const std::size_t strip : {first, first + strips_in_apv}) {
      const float gain = conditions.gains[strip / strips_in_apv];
      ++apvs;
      odd_gains += gain > max_gain || gain < 1 / max_gain ? 1 : 0;
      faint += conditions.strips[strip] % reko::bad_strip < min_noise_code ? 1 : 0;
    }
  }
  if (apvs < min_apvs) return;
  if (2 * odd_gains > apvs) {
    throw common::InputError(file, "most gains are below 0.25 or above 4, but gains are relative, and so near 1");
  }
  if (2 * faint > apvs) {
    throw common::InputError(file, "the noise of most strips is under one count; it must be in tenths of a count");
  }
}

int mean_code(std::span<const std::uint16_t> apv) {
  int sum = 0;
  for (const std::uint16_t strip : apv) sum += strip % reko::bad_strip;
  return (sum + strips_in_apv / 2) / strips_in_apv;
}

}  // namespace

Conditions read_conditions(const std::filesystem::path& file) {
  ConditionsReader reader;
  read_table(file, {"det_id", "pair", "fed", "channel", "noise0", "noise1"},
             {"gain0", "gain1", "bad_strips", "strip_noise", "strips", "thickness", "format_version"},
             [&](const CsvReader& table) { reader.add(table); });
  Conditions conditions = reader.conditions(file);
  require_usual_scale(conditions, file);
  return conditions;
}

void write_conditions(const std::filesystem::path& file, const Conditions& conditions) {
  common::TableWriter table(
      file, "det_id,pair,fed,channel,noise0,noise1,gain0,gain1,strips,thickness,format_version,bad_strips,strip_noise");
  for (std::size_t entry = 0; entry < conditions.cabling.size(); ++entry) {
    const int number = conditions.cabling[entry];
    if (number == reko::no_fed_channel) continue;
    const Module& module = conditions.modules[entry / reko::fed_channels_in_module];
    const std::size_t place = entry % reko::fed_channels_in_module;
    const std::size_t first = module.first_strip + place * channel_strips;
    const auto own = std::span(conditions.strips).subspan(first, channel_strips);
    const auto pairs = std::span(conditions.cabling).subspan(entry - place, reko::fed_channels_in_module);
    const auto rows = std::ssize(pairs) - std::ranges::count(pairs, reko::no_fed_channel);
    const bool is_implied = module.strips == rows * channel_strips && module.strips <= nominal_strips(module.id);
    std::string bad, noise;
    for (std::size_t strip = 0; strip < own.size(); ++strip) {
      if (own[strip] >= reko::bad_strip) bad += number_text(strip) + ' ';
      common::append_number(noise, own[strip] % reko::bad_strip);
      noise += ' ';
    }
    table.add_row(module.id, place, reko::first_fed_id + number / reko::channels_in_fed, number % reko::channels_in_fed,
                  mean_code(own.first(strips_in_apv)), mean_code(own.last(strips_in_apv)),
                  conditions.gains[first / strips_in_apv], conditions.gains[first / strips_in_apv + 1],
                  is_implied ? "" : number_text(module.strips), module.thickness, table_version, common::trim(bad),
                  common::trim(noise));
  }
  table.file().commit();
}

}  // namespace cms
