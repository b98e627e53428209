// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/hit_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/formats/alice/input_event.hpp"
#include "support/io/bytes.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

using common::FormatError;
using common::number_text;

/// Reads the columns of one kind of hit.
struct ColumnReader {
  common::ByteReader* bytes;
  const char* noun;
  std::size_t count, first;

  [[noreturn]] void fail(std::size_t i, const char* name, const std::string& value, const std::string& rule) const {
    throw FormatError(noun + (" " + number_text(first + i)) + ": " + name + " is " + value + " but must be " + rule);
  }

  template <class Value>
  void read(std::vector<Value>& column, const char* name, Value least, Value most) const {
    column.reserve(count);
    unsigned right = 1;  // with no early exit, the loop is vectorised
    for (constexpr std::size_t cached = 8192; column.size() < count;) {
      const std::size_t more = std::min(cached, count - column.size());
      bytes->read_into(column, more);
      for (const Value value : std::span(column).last(more))
        right &= unsigned{value >= least} & unsigned{value <= most};
    }
    if (right != 0) return;
    const auto wrong = std::ranges::find_if(column, [&](Value value) { return !(value >= least && value <= most); });
    fail(wrong - column.begin(), name, number_text(+*wrong),
         "from " + number_text(+least) + " to " + number_text(+most));
  }
  void coordinate(std::vector<float>& column, const char* name) const {
    read(column, name, -max_coordinate, max_coordinate);
  }
  void index(std::vector<std::uint8_t>& column, const char* name, std::size_t size) const {
    read<std::uint8_t>(column, name, 0, static_cast<std::uint8_t>(size - 1));
  }
};

void check_pads(const ColumnReader& reader, const Clusters& clusters, const Layout& layout) {
  std::array<float, 256> last{};
  for (int row = 0; row < layout.rows(); ++row) last[row] = static_cast<float>(layout.pads(row) - 1);
  for (std::size_t i = 0; i < clusters.pad.size(); ++i) {
    const int row = clusters.row[i];
    if (!(clusters.pad[i] >= -pad_slack && clusters.pad[i] <= last[row] + pad_slack)) {
      reader.fail(i, "pad", number_text(clusters.pad[i]),
                  "from " + number_text(-pad_slack) + " to " + number_text(last[row] + pad_slack) + " in row " +
                      number_text(row));
    }
  }
}

Points read_point_columns(const ColumnReader& reader, bool times, std::size_t layers) {
  Points points;
  reader.coordinate(points.x, "x");
  reader.coordinate(points.y, "y");
  reader.coordinate(points.z, "z");
  if (times) reader.read(points.time, "time", 0.F, max_piece_time);
  reader.index(points.layer, "layer", layers);
  return points;
}

}  // namespace

HitCounts HitCounts::of(const Clusters& hits) {
  const auto count = [](const auto& column) { return static_cast<std::uint32_t>(column.size()); };
  return {count(hits.row), count(hits.its.layer), count(hits.trd.layer)};
}

void append_hit_columns(std::string& bytes, const Clusters& hits) {
  const auto append = [&](const auto& column) { common::append_values(bytes, std::span(column)); };
  for_each_cluster_column(append, hits);
  for_each_point_column(append, hits.its);
  for_each_point_column(append, hits.trd);
}

std::size_t hit_column_bytes(ClusterForm form, HitCounts counts) {
  const std::size_t cluster = sizeof(float) * ((form.pads ? 2 : 3) + (form.charges ? 1 : 0)) + 2;
  const std::size_t point = sizeof(float) * (form.times ? 4 : 3) + 1;
  return cluster * counts.clusters + point * counts.its + point * counts.trd;
}

Clusters read_hit_columns(std::string_view bytes, ClusterForm form, HitCounts counts, const Layout& layout,
                          HitCounts first) {
  common::ByteReader all(bytes);
  const ColumnReader reader{&all, "cluster", counts.clusters, first.clusters};
  Clusters hits;
  if (form.pads) {
    all.read_into(hits.pad, counts.clusters);
  } else {
    reader.coordinate(hits.x, "x");
    reader.coordinate(hits.y, "y");
  }
  if (form.times) {
    reader.read(hits.time, "time", 0.F, max_piece_time);
  } else {
    reader.coordinate(hits.z, "z");
  }
  if (form.charges) reader.read(hits.charge, "charge", 0.F, max_charge);
  reader.index(hits.sector, "sector", sector_count);
  reader.index(hits.row, "row", layout.rows());
  check_pads(reader, hits, layout);
  hits.its = read_point_columns({&all, "ITS hit", counts.its, first.its}, form.times, its_radii.size());
  hits.trd = read_point_columns({&all, "TRD hit", counts.trd, first.trd}, form.times, trd_planes.size());
  return hits;
}

UnreadableRecord UnreadableRecord::of_version(std::uint32_t version) {
  return UnreadableRecord("format version " + number_text(version) + " is not known to this release");
}

common::Problem::Kind kind_of(const FormatError& error) {
  using Kind = common::Problem::Kind;
  return dynamic_cast<const UnreadableRecord*>(&error) != nullptr ? Kind::unreadable : Kind::damaged_event;
}

Dropped damaged_records(std::uint64_t records, HitCounts hits) {
  Dropped dropped;
  dropped.add("records", "damaged", records);
  dropped.add("clusters", "damaged_record", hits.clusters);
  dropped.add("its_hits", "damaged_record", hits.its);
  dropped.add("trd_hits", "damaged_record", hits.trd);
  return dropped;
}

void check_run_and_field(int run, float bz) {
  if (run < 1 || run > 3) throw FormatError("the run must be 1, 2 or 3");
  if (!(std::abs(bz) <= max_bz)) throw FormatError("bz must be within " + number_text(max_bz) + " T of 0");
}

std::string_view peek_whole(common::InputFile& file, std::size_t count, const char* noun) {
  const std::string_view bytes = file.peek(count);
  if (bytes.size() == count) return bytes;
  throw UnreadableRecord(file.fault().empty() ? std::string("the file ends within the ") + noun : file.fault());
}

}  // namespace alice
