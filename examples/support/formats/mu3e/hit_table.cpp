// SPDX-License-Identifier: Apache-2.0
#include "support/formats/mu3e/hit_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/io/event_rows.hpp"
#include "support/io/files_read.hpp"
#include "support/io/text.hpp"

namespace mu3e {
namespace {

using common::CsvReader;
using common::number_text;

enum Column : std::uint8_t { frame_number, layer_number, x, y, z, version };

constexpr int table_version = 1;
constexpr std::uint64_t checked_lines = 32'768;  // which hold the first samples of InputCheck
constexpr float max_coordinate = 1e6;            // mm, as in reko::KeepReason::not_finite

class FrameBuilder final : public common::EventBuilder {
 public:
  FrameBuilder(Source source, const FrameSink& on_frame, const common::ProblemSink& on_problem)
      : source_(std::move(source)), on_frame_(&on_frame), on_problem_(&on_problem) {}

  void add(const CsvReader& table) override {
    const bool has_hit = table.has(layer_number) || table.has(x) || table.has(y) || table.has(z);
    if (!has_hit) table.count_as_waste();
    rows_read_ += has_hit ? 1 : 0;
    if (rows_read_ > max_frame_hits) {
      if (has_hit && rows_read_ == max_frame_hits + 1) {
        table.fail(name(table) + " has more than 2^20 hits, and is kept without the rest");
      }
      return;
    }
    try {
      table.require_whole_row();
      if (table.has(version) && table.whole(version, 1) > table_version) {
        table.fail(version, "at most " + number_text(table_version) + ": the file is from a later release");
      }
      if (has_hit) read_hit(table);
    } catch (const common::FormatError& error) {
      ++unreadable_rows_;
      throw common::FormatError(error.what() + ("; " + name(table)) + " is kept without this row");
    }
  }

  common::Handover take(std::optional<std::uint64_t> id, bool damaged) override {
    if (!id) return [] {};
    InputFrame frame;
    frame.source = source_;
    frame.number = *id;
    frame.is_incomplete = damaged;
    frame.has_wild_value = std::exchange(has_wild_value_, false);
    frame.unreadable_rows = std::exchange(unreadable_rows_, 0);
    frame.surplus_rows = rows_read_ - std::min(rows_read_, max_frame_hits);
    frame.rows.reserve(hits_.hits());
    for (const auto& rows : rows_) frame.rows.insert(frame.rows.end(), rows.begin(), rows.end());
    common::Handover handover = [on_frame = on_frame_, frame = std::move(frame), hits = hits_]() mutable {
      (*on_frame)(std::move(frame), hits.spans());
    };
    for (auto& layer : hits_.layers) layer.clear();
    for (auto& rows : rows_) rows.clear();
    rows_read_ = 0;
    return handover;
  }

 private:
  static std::string name(const CsvReader& table) { return "frame " + number_text(table.whole(frame_number)); }

  void read_hit(const CsvReader& table) {
    const auto layer = static_cast<std::size_t>(table.whole(layer_number, 0, reko::frame_layers - 1));
    const reko::ChunkHit hit{table.real(x), table.real(y), table.real(z)};
    hits_.layers[layer].push_back(hit);
    rows_[layer].push_back(static_cast<std::uint32_t>(rows_read_ - 1));
    if (is_wild(hit.x) || is_wild(hit.y) || is_wild(hit.z)) report_wild(table, hit);
  }

  static bool is_wild(float value) { return !(std::abs(value) <= max_coordinate); }

  void report_wild(const CsvReader& table, const reko::ChunkHit& hit) {
    for (const auto& [axis, value] : {std::pair{"x", hit.x}, {"y", hit.y}, {"z", hit.z}}) {
      if (!is_wild(value) || std::exchange(has_wild_value_, true)) continue;
      (*on_problem_)({common::Problem::Kind::damaged_event, *source_,
                      "line " + number_text(table.line()) + ": " + axis + " is " + number_text(value) +
                          " but must be finite and within 1 km; " + name(table) + " is kept"});
    }
  }

  Source source_;
  const FrameSink* on_frame_;
  const common::ProblemSink* on_problem_;
  Frame hits_;
  std::array<std::vector<std::uint32_t>, reko::frame_layers> rows_;
  std::size_t rows_read_ = 0;  // of this frame, readable or not
  std::size_t unreadable_rows_ = 0;
  bool has_wild_value_ = false;
};

CsvReader open_hit_table(common::InputFile& file) {
  return {file, {"frame", "layer", "x", "y", "z"}, {"format_version"}};
}

}  // namespace

void read_hit_table(common::InputFile& file, const FrameSink& on_frame, const common::ProblemSink& on_problem,
                    const std::function<void()>& flush) {
  CsvReader table = open_hit_table(file);
  table.expect_units({{x, "mm"}, {y, "mm"}, {z, "mm"}});
  const auto make_builder =
      [&, source = std::make_shared<const std::filesystem::path>(file.path())](const common::ProblemSink& problems) {
        return std::make_unique<FrameBuilder>(source, on_frame, problems);
      };
  common::read_event_rows(file, table, frame_number, make_builder, on_problem,
                          {.noun = "frame",
                           .reads_damaged_events = true,
                           .max_id_runs = 16'384,
                           .common_lines = checked_lines,
                           .flush = flush});
}

bool is_hit_table(const std::filesystem::path& path) {
  try {
    return common::FilesRead::try_reading(path, [&] {
             common::InputFile file(path);
             open_hit_table(file);
             return 1;
           }) > 0;
  } catch (const common::FormatError&) {
    return false;
  } catch (const common::InputError&) {
    return false;
  }
}

void write_hit_rows(common::TableWriter& table, std::uint64_t number, const FrameView& frame) {
  if (hits_in(frame) == 0) table.add_row(number, "", "", "", "", table_version);
  for (std::size_t layer = 0; layer < frame.size(); ++layer) {
    for (const reko::ChunkHit& hit : frame[layer]) table.add_row(number, layer, hit.x, hit.y, hit.z, table_version);
  }
}

}  // namespace mu3e
