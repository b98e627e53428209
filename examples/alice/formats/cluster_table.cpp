// SPDX-License-Identifier: Apache-2.0
#include "alice/formats/cluster_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "alice/detector.hpp"
#include "common/event_rows.hpp"
#include "common/text.hpp"

namespace alice {
namespace {

using common::CsvReader;
using common::number_text;

enum ClusterColumn : std::uint8_t { sector, row, z, x, y, pad, time, event_id, charge, lhc_run, bz_tesla, version };

constexpr int table_version = 1;

void check_header(const CsvReader& table) {
  if (!table.has_column(z)) {
    table.fail(table.has_column(time) ? "the table has time in place of z, and time frames are not yet supported"
                                      : "the header lacks the column z");
  }
  if (!(table.has_column(x) && table.has_column(y)) && !table.has_column(pad)) {
    table.fail("the header needs the columns x and y, or else pad");
  }
}

float bounded(const CsvReader& table, ClusterColumn column, float bound, const char* unit) {
  const float value = table.finite(column);
  if (std::abs(value) > bound) table.fail(column, "from -" + number_text(bound) + " to " + number_text(bound) + unit);
  return value;
}

/// Returns x and y.
std::pair<float, float> pad_position(const CsvReader& table, const Layout& layout, int own_sector, int own_row) {
  constexpr int slack = 3;  // the layout's numbers of pads are good to 2
  const int pads = layout.pads(own_row);
  const double place = table.finite(pad);
  if (place < -slack || place > pads - 1 + slack)
    table.fail(pad, "from 0 to " + number_text(pads - 1) + " in this row");
  const double offset = (place - (pads - 1) / 2.0) * layout.groups[layout.group_of(own_row)].pad_width;
  return {static_cast<float>(layout.x(own_row)), static_cast<float>(own_sector < sectors_per_side ? offset : -offset)};
}

class ClusterBuilder final : public common::EventBuilder {
 public:
  ClusterBuilder(std::filesystem::path file, Choice<int> run, const EventSink& on_event)
      : file_(std::move(file)), run_(run), on_event_(&on_event) {}

  void add(const CsvReader& table) override {
    table.require_whole_row();
    if (table.has(version) && table.whole(version, 1) > table_version) {
      table.fail(version, "at most " + number_text(table_version) + ": the file is from a later release");
    }
    read_conditions(table);
    const auto is_given = [&](ClusterColumn column) { return table.has(column); };
    if (table.has(event_id) && std::ranges::none_of(std::array{sector, row, x, y, z, pad}, is_given)) return;
    if (event_.data.x.size() == max_event_clusters) table.fail("the event has more than 2^24 clusters");
    if (table.has(charge)) static_cast<void>(table.finite(charge));
    read_cluster(table);
  }

  void deliver(std::optional<std::uint64_t> id, bool damaged) override {
    event_.source = file_;
    event_.id = id;
    event_.damaged = damaged;
    if (damaged) event_.data = {};
    has_rows_ = false;
    (*on_event_)(std::exchange(event_, {}));
  }

 private:
  void read_conditions(const CsvReader& table) {
    const auto run = table.has(lhc_run) ? std::optional(static_cast<int>(table.whole(lhc_run, 1, 3))) : std::nullopt;
    const auto bz = table.has(bz_tesla) ? std::optional(bounded(table, bz_tesla, max_bz, "")) : std::nullopt;
    if (!std::exchange(has_rows_, true)) {
      event_.run = run;
      event_.bz = bz;
    }
    if (run && run != event_.run) table.fail(lhc_run, "as in the event's first row");
    if (bz && bz != event_.bz) table.fail(bz_tesla, "as in the event's first row");
  }

  void read_cluster(const CsvReader& table) {
    const Layout& layout = layout_of_run(run_.given(event_.run));
    const auto own_sector = static_cast<int>(table.whole(sector, 0, sector_count - 1));
    const auto own_row = static_cast<int>(table.whole(row, 0, layout.rows() - 1));
    const auto coordinate = [&](ClusterColumn column) { return bounded(table, column, max_coordinate, " cm"); };
    const auto [own_x, own_y] = table.has_column(x) && table.has_column(y)
                                    ? std::pair{coordinate(x), coordinate(y)}
                                    : pad_position(table, layout, own_sector, own_row);
    Clusters& clusters = event_.data;
    clusters.z.push_back(coordinate(z));
    clusters.x.push_back(own_x);
    clusters.y.push_back(own_y);
    clusters.sector.push_back(static_cast<std::uint8_t>(own_sector));
    clusters.row.push_back(static_cast<std::uint8_t>(own_row));
  }

  std::filesystem::path file_;
  Choice<int> run_;
  const EventSink* on_event_;
  Event event_;
  bool has_rows_ = false;
};

}  // namespace

void read_cluster_table(common::InputFile& file, Choice<int> run, const EventSink& on_event,
                        const common::ProblemSink& on_problem) {
  CsvReader table(file, {"sector", "row", "z"},
                  {"x", "y", "pad", "time", "event", "charge", "lhc_run", "bz_tesla", "format_version"}, 1);
  check_header(table);
  ClusterBuilder builder(file.path(), run, on_event);
  common::read_event_rows(table, event_id, builder, file.path(), on_problem);
}

void write_cluster_rows(common::Table& table, std::uint64_t id, int run, float bz, const Clusters& clusters) {
  if (clusters.x.empty()) table.add_row(id, "", "", "", "", "", run, bz, table_version);
  for (std::size_t i = 0; i < clusters.x.size(); ++i) {
    table.add_row(id, int{clusters.sector[i]}, int{clusters.row[i]}, clusters.x[i], clusters.y[i], clusters.z[i], run,
                  bz, table_version);
  }
}

}  // namespace alice
