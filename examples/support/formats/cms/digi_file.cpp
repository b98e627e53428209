// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/digi_file.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/formats/cms/tables.hpp"
#include "support/io/event_rows.hpp"

namespace cms {
namespace {
namespace digi_table {

using common::CsvReader;
using common::FormatError;
using common::number_text;

enum Column : std::uint8_t { event_id, module, strip, adc, noise, gain, good, strips, thickness, version };

struct DigiRow {
  ModuleId module;
  Digi digi;
  int strips;
  float thickness;
  std::uint64_t line;
};

DigiRow read_row(const CsvReader& table) {
  table.require_whole_row();
  require_version(table, version);
  const ModuleId id = module_id(table, module);
  const int count =
      table.has(strips) ? static_cast<int>(table.whole(strips, 1, reko::max_module_strips)) : usual_strips(id);
  const std::int64_t place = table.whole(strip);
  if (place >= count) {
    table.fail(strip, "below the module's " + number_text(count) + " strips" +
                          (table.has(strips) ? "" : "; a column 'strips' can give it more"));
  }
  const float level = table.finite(noise);
  const float code = 10 * level + 0.5F;
  if (level < 0 || code >= max_noise_code + 1) table.fail(noise, "from 0 to 51.1");
  const Digi digi{static_cast<std::uint16_t>(place), static_cast<std::uint16_t>(table.whole(adc, 0, 1023)),
                  static_cast<std::uint16_t>(static_cast<int>(code) + (table.truth(good) ? 0 : reko::bad_strip)),
                  table.positive(gain)};
  return {id, digi, count, table.has(thickness) ? table.positive(thickness) : usual_thickness(id), table.line()};
}

/// Throws FormatError.
DigiEvent assemble(std::vector<DigiRow>& rows) {
  const auto order = [](const DigiRow& row) { return std::tuple(row.module, row.digi.strip, row.line); };
  if (!std::ranges::is_sorted(rows, {}, order)) std::ranges::sort(rows, {}, order);
  DigiEvent event;
  event.digis.reserve(rows.size());
  const DigiRow* previous = nullptr;
  for (const DigiRow& row : rows) {
    const auto fail = [&](const std::string& cause) {
      throw FormatError("line " + number_text(row.line) + ": " + cause);
    };
    if (previous == nullptr || previous->module != row.module) {
      event.add_module(row.module, row.strips, row.thickness);
      if (event.all_strips() > max_digi_event_strips) fail("the event's modules have more than 2^26 strips together");
    } else if (previous->digi.strip == row.digi.strip) {
      fail("this module and strip are in line " + number_text(previous->line) + " too");
    } else if (previous->strips != row.strips || previous->thickness != row.thickness) {
      fail("line " + number_text(previous->line) + " gives this module other strips or another thickness");
    }
    event.add_digi(row.digi);
    previous = &row;
  }
  return event;
}

/// Throws FormatError if an event has most of the modules of the one before up to some id, and none beyond. Whole
/// events do that with a chance of 2^-64.
void require_last_modules(const std::vector<Module>& own, const std::vector<ModuleId>& before) {
  constexpr std::ptrdiff_t compared = 128, telling = 64;
  if (own.empty()) return;
  const auto beyond = std::ranges::upper_bound(before, own.back().id);
  if (beyond - before.begin() < compared || before.end() - beyond < telling) return;
  const auto is_shared = [&](ModuleId other) { return std::ranges::binary_search(own, other, {}, &Module::id); };
  if (2 * std::count_if(beyond - compared, beyond, is_shared) < compared) return;
  throw FormatError("the table seems cut short: its last event ends at module " + number_text(own.back().id) +
                    ", beyond which the event before has " + number_text(before.end() - beyond) + " more");
}

class DigiBuilder final : public common::EventBuilder {
 public:
  DigiBuilder(std::filesystem::path file, const EventSink& on_event) : file_(std::move(file)), on_event_(&on_event) {}

  /// A damaged event's rows still tell its modules.
  void add(const CsvReader& table) override {
    const std::int64_t id = table.plain_whole(module);
    if (id >= 0 && modules_.size() < max_digi_event_rows && (modules_.empty() || modules_.back() != id))
      modules_.push_back(static_cast<ModuleId>(id));
    if (std::exchange(has_wrong_row_, true)) return;
    if (rows_.size() == max_digi_event_rows) table.fail("the event has more than 2^24 rows");
    rows_.push_back(read_row(table));
    has_wrong_row_ = false;
  }

  void end_table() override { is_last_ = true; }

  void complete() override {
    DigiEvent event = assemble(rows_);
    if (is_last_) require_last_modules(event.modules, modules_before_);
    digis_ = std::move(event);
  }

  common::Handover take(std::optional<std::uint64_t> id, bool damaged) override {
    rows_.clear();
    has_wrong_row_ = false;
    if (damaged) {
      std::ranges::sort(modules_);
      modules_.erase(std::ranges::unique(modules_).begin(), modules_.end());
    } else {
      modules_.clear();
      for (const Module& own : digis_.modules) modules_.push_back(own.id);
    }
    modules_before_ = std::exchange(modules_, {});
    if (!id) return [] {};
    return [on_event = on_event_, event = Event{std::exchange(digis_, {}), file_, id, std::nullopt,
                                                damaged}]() mutable { (*on_event)(std::move(event)); };
  }

 private:
  std::filesystem::path file_;
  const EventSink* on_event_;
  std::vector<DigiRow> rows_;
  DigiEvent digis_;
  std::vector<ModuleId> modules_, modules_before_;  // of this event, and in order those of the one before
  bool is_last_ = false, has_wrong_row_ = false;
};

}  // namespace digi_table
}  // namespace

void read_digi_file(common::InputFile& file, const EventSink& on_event, const common::ProblemSink& on_problem) {
  common::CsvReader table(file, {"event", "module", "strip", "adc", "noise", "gain", "good"},
                          {"strips", "thickness", "format_version"});
  table.expect_units({{digi_table::thickness, "cm"}});
  const auto make_builder = [&](const common::ProblemSink& /*problems*/) {
    return std::make_unique<digi_table::DigiBuilder>(file.path(), on_event);
  };
  common::read_event_rows(file, table, digi_table::event_id, make_builder, on_problem, {.reads_damaged_events = true});
}

void write_digi_event(common::TableWriter& table, std::uint64_t id, const DigiEvent& event) {
  for (std::size_t m = 0; m < event.modules.size(); ++m) {
    const Module& own = event.modules[m];
    for (std::size_t i = event.offsets[m]; i < event.offsets[m + 1]; ++i) {
      const Digi& digi = event.digis[i];
      table.add_row(id, own.id, digi.strip, digi.adc, (digi.condition % reko::bad_strip) / 10.0, digi.gain,
                    digi.condition < reko::bad_strip, own.strips, own.thickness, table_version);
    }
  }
}

}  // namespace cms
