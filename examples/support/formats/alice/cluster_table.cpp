// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/cluster_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/formats/alice/hit_columns.hpp"
#include "support/formats/alice/table_values.hpp"
#include "support/io/event_rows.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

using common::CsvReader;
using common::number_text;

enum ClusterColumn : std::uint8_t {
  sector,
  row,
  z,
  x,
  y,
  pad,
  time,
  event_id,
  charge,
  lhc_run,
  bz_tesla,
  version,
  velocity
};

CsvReader open_cluster_table(common::InputFile& file) {
  try {
    return {file,
            {"sector", "row", "z"},
            {"x", "y", "pad", "time", "event", "charge", "lhc_run", "bz_tesla", "format_version", "drift_velocity"},
            1,
            {"x", "y", "z", "pad", "time"}};
  } catch (const common::HeaderlessTable&) {
    throw;
  } catch (const common::NotAnEvent& error) {
    throw common::NotAnEvent(std::string(error.what()) + " or sector,row,time");
  }
}

void check_header(const CsvReader& table) {
  if (!table.has_column(z) && !table.has_column(time)) table.fail("the header lacks the column z, or else time");
  if (!(table.has_column(x) && table.has_column(y)) && !table.has_column(pad)) {
    table.fail("the header needs the columns x and y, or else pad");
  }
}

class ClusterBuilder final : public common::EventBuilder {
 public:
  ClusterBuilder(bool is_frame, std::filesystem::path file, Choice<int> run, const EventSink& on_event,
                 FrameSink& frames)
      : is_frame_(is_frame), file_(std::move(file)), run_(run), on_event_(&on_event), frames_(&frames) {}

  void add(const CsvReader& table) override {
    table.require_whole_row();
    check_table_version(table, version);
    read_conditions(table);
    const auto is_given = [&](ClusterColumn column) { return table.has(column); };
    if (table.has(event_id) && std::ranges::none_of(std::array{sector, row, x, y, is_frame_ ? time : z, pad}, is_given))
      return table.count_as_waste();
    if (frame_.hits.row.size() == (is_frame_ ? max_table_frame_clusters : max_event_clusters)) {
      table.fail(is_frame_ ? "the frame has more than 2^26 clusters; use the binary form"
                           : "the event has more than 2^24 clusters");
    }
    read_cluster(table);
  }

  common::Handover take(std::optional<std::uint64_t> id, bool damaged) override {
    Event event = std::exchange(event_, {});
    Frame frame = std::exchange(frame_, {});
    has_rows_ = false;
    event.source = file_;
    event.id = id;
    event.damaged = damaged;
    if (damaged) event.dropped.add("records", "damaged", 1);
    if (!frame.hits.charge.empty() && frame.hits.charge.size() != frame.hits.row.size()) {
      event.lacks_charges = true;
      if (!damaged) event.dropped.add("charges", "incomplete", frame.hits.charge.size());
      frame.hits.charge = {};
    }
    if (is_frame_ && !damaged) {
      return [frames = frames_, event = std::move(event), pieces = cut_into_pieces(frame)]() mutable {
        frames->begin(std::move(event));
        for (FramePiece& piece : pieces) frames->add(std::move(piece));
        frames->end();
      };
    }
    if (!damaged) event.data = std::move(frame.hits);
    return [on_event = on_event_, event = std::move(event)]() mutable { (*on_event)(std::move(event)); };
  }

 private:
  void read_conditions(const CsvReader& table) {
    const bool is_first = !std::exchange(has_rows_, true);
    const auto state = [&](ClusterColumn column, auto& stated, auto value) {
      if (is_first) stated = value;
      if (stated != value) table.fail(column, "as in the event's first row");
    };
    if (table.has(lhc_run)) state(lhc_run, event_.run, static_cast<int>(table.whole(lhc_run, 1, 3)));
    if (table.has(bz_tesla)) state(bz_tesla, event_.bz, value_within(table, bz_tesla, -max_bz, max_bz, ""));
    if (is_frame_ && table.has(velocity)) {
      state(velocity, event_.drift_velocity,
            value_within(table, velocity, min_drift_velocity, max_drift_velocity, " cm/us"));
    }
  }

  void read_cluster(const CsvReader& table) {
    const Layout& layout = layout_of_run(run_.given(event_.run));
    const auto own_sector = static_cast<int>(table.whole(sector, 0, sector_count - 1));
    const auto own_row = static_cast<int>(table.whole(row, 0, layout.rows() - 1));
    Clusters& clusters = frame_.hits;
    if (table.has_column(x) && table.has_column(y)) {
      clusters.x.push_back(coordinate_in(table, x));
      clusters.y.push_back(coordinate_in(table, y));
    } else {
      read_pad(table, layout, own_sector, own_row);
    }
    if (is_frame_) {
      frame_.time.push_back(time_in(table, time));
    } else {
      clusters.z.push_back(coordinate_in(table, z));
    }
    if (table.has(charge)) {
      const float value = table.finite(charge);
      if (value >= 0 && value <= max_charge) clusters.charge.push_back(value);
    }
    clusters.sector.push_back(static_cast<std::uint8_t>(own_sector));
    clusters.row.push_back(static_cast<std::uint8_t>(own_row));
  }

  /// A frame keeps the pad, and a triggered event gets x and y for it.
  void read_pad(const CsvReader& table, const Layout& layout, int own_sector, int own_row) {
    const int pads = layout.pads(own_row);
    const double place = table.finite(pad);
    if (place < -pad_slack || place > pads - 1 + pad_slack) {
      table.fail(pad, "from " + number_text(-pad_slack) + " to " + number_text(pads - 1 + pad_slack) + " in this row");
    }
    if (is_frame_) return frame_.hits.pad.push_back(static_cast<float>(place));
    const double offset = (place - (pads - 1) / 2.0) * layout.groups[layout.group_of(own_row)].pad_width;
    frame_.hits.x.push_back(static_cast<float>(layout.x(own_row)));
    frame_.hits.y.push_back(static_cast<float>(own_sector < sectors_per_side ? offset : -offset));
  }

  bool is_frame_;
  std::filesystem::path file_;
  Choice<int> run_;
  const EventSink* on_event_;
  FrameSink* frames_;
  Event event_;
  Frame frame_;  // it holds a triggered event's clusters too
  bool has_rows_ = false;
};

std::string charge_text(const Clusters& clusters, std::size_t i) {
  return clusters.charge.empty() ? "" : number_text(clusters.charge[i]);
}

}  // namespace

void read_cluster_table(common::InputFile& file, Choice<int> run, const EventSink& on_event, FrameSink& frames,
                        const common::ProblemSink& on_problem) {
  CsvReader table = open_cluster_table(file);
  check_header(table);
  table.expect_units({{x, "cm"}, {y, "cm"}, {z, "cm"}, {time, "us"}, {bz_tesla, "T"}, {velocity, "cm/us"}});
  const auto make_builder = [&, is_frame = !table.has_column(z)](const common::ProblemSink& /*problems*/) {
    return std::make_unique<ClusterBuilder>(is_frame, file.path(), run, on_event, frames);
  };
  common::read_event_rows(file, table, event_id, make_builder, on_problem);
}

void write_cluster_rows(common::TableWriter& table, std::uint64_t id, int run, float bz, const Clusters& clusters) {
  if (clusters.x.empty()) table.add_row(id, "", "", "", "", "", run, bz, table_version, "");
  for (std::size_t i = 0; i < clusters.x.size(); ++i) {
    table.add_row(id, int{clusters.sector[i]}, int{clusters.row[i]}, clusters.x[i], clusters.y[i], clusters.z[i], run,
                  bz, table_version, charge_text(clusters, i));
  }
}

std::string frame_columns(bool pads) {
  return std::string("event,sector,row,") + (pads ? "pad" : "x,y") +
         ",time,charge,lhc_run,bz_tesla,drift_velocity,format_version";
}

void write_frame_rows(common::TableWriter& table, bool pads, const FrameHeader& header, const FramePiece& piece) {
  const auto add_row = [&](const auto&... cells) {
    table.add_row(header.id, cells..., header.run, header.bz, header.drift_velocity, table_version);
  };
  const Clusters& c = piece.hits;
  if (c.row.empty()) return pads ? add_row("", "", "", "", "") : add_row("", "", "", "", "", "");
  for (std::size_t i = 0; i < c.row.size(); ++i) {
    const auto add_cluster = [&](auto... place) {
      add_row(int{c.sector[i]}, int{c.row[i]}, place..., piece.origin + c.time[i], charge_text(c, i));
    };
    pads ? add_cluster(c.pad[i]) : add_cluster(c.x[i], c.y[i]);
  }
}

}  // namespace alice
