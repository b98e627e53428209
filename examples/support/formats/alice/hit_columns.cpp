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
  [[nodiscard]] common::Unaligned<Value> check(const char* name, Value least, Value most) const {
    const common::Unaligned<Value> column(bytes->take(count * sizeof(Value)));
    const auto is_right = [&](std::size_t i) { return unsigned{column[i] >= least} & unsigned{column[i] <= most}; };
    unsigned right = 1;  // with no early exit, the loop is vectorised
    for (std::size_t i = 0; i < count; ++i) right &= is_right(i);
    for (std::size_t i = 0; right == 0 && i < count; ++i) {
      if (is_right(i) == 0)
        fail(i, name, number_text(+column[i]), "from " + number_text(+least) + " to " + number_text(+most));
    }
    return column;
  }
  [[nodiscard]] common::Unaligned<float> coordinates(const char* name) const {
    return check(name, -max_coordinate, max_coordinate);
  }
  [[nodiscard]] std::vector<float> times() const { return check("time", 0.F, max_piece_time).copy(); }
  [[nodiscard]] std::vector<std::uint8_t> indices(const char* name, std::size_t size) const {
    return check<std::uint8_t>(name, 0, static_cast<std::uint8_t>(size - 1)).copy();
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
  return {reader.coordinates("x").copy(), reader.coordinates("y").copy(), reader.coordinates("z").copy(),
          times ? reader.times() : std::vector<float>(), reader.indices("layer", layers)};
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

Clusters read_hit_columns(const common::SharedBytes& bytes, ClusterForm form, HitCounts counts, const Layout& layout,
                          HitCounts first) {
  common::ByteReader all(bytes.view);
  const ColumnReader reader{&all, "cluster", counts.clusters, first.clusters};
  Clusters hits;
  hits.stored.owner = bytes.owner;
  if (form.pads) {
    all.read_into(hits.pad, counts.clusters);
  } else {
    hits.stored.x = reader.coordinates("x");
    hits.stored.y = reader.coordinates("y");
  }
  if (form.times) {
    hits.time = reader.times();
  } else {
    hits.stored.z = reader.coordinates("z");
  }
  if (form.charges) hits.stored.charge = reader.check("charge", 0.F, max_charge);
  hits.sector = reader.indices("sector", sector_count);
  hits.row = reader.indices("row", layout.rows());
  check_pads(reader, hits, layout);
  hits.its = read_point_columns({&all, "ITS hit", counts.its, first.its}, form.times, its_radii.size());
  hits.trd = read_point_columns({&all, "TRD hit", counts.trd, first.trd}, form.times, trd_planes.size());
  if (form.times) hits.own_floats();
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
