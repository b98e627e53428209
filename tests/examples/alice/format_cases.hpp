// SPDX-License-Identifier: Apache-2.0
// Every format that reko-alice reads.
#pragma once

#include "alice/dead_map.hpp"
#include "common/format_case.hpp"
#include "support/formats/alice/cluster_file.hpp"
#include "support/formats/alice/cluster_table.hpp"
#include "support/formats/alice/columns.hpp"
#include "support/formats/alice/frame_file.hpp"
#include "support/formats/alice/map_file.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/formats/alice/truth_file.hpp"
#include "support/scoring/alice/reference.hpp"

namespace alice::test {

/// Three clusters with two ITS hits and a TRD hit, as a triggered event or as a piece of a frame.
inline Clusters three_clusters(bool with_times) {
  Clusters hits{{85.161F, 85.9F, 245}, {5.246F, -5.2F, 0}, {180.078F, 181.5F, -3}, {0, 0, 35}, {0, 1, 150}};
  hits.charge = {4.221F, 6, 1200.5F};
  hits.its = {{-1.0627F, 7.5F}, {-3.752F, 1}, {-5.8F, 2}, {}, {0, 1}};
  hits.trd = {{-200.9F}, {-223.3F}, {-49.5F}, {}, {0}};
  if (!with_times) return hits;
  hits.x = hits.y = hits.z = {};
  hits.pad = {3.125F, 40, 12.5F};
  hits.time = {10.5F, 10.75F, 90};
  hits.its.time = {2.5F, 7.5F};
  hits.trd.time = {3.25F};
  return hits;
}

inline void deliver_events(const std::filesystem::path& file, common::test::Delivery& all) {
  const auto on_event = [&](Event&& event) {
    all.add(event.id.value_or(0), event.damaged, event.run.value_or(0), event.bz.value_or(0));
    const auto add = [&](const auto& column) { all.add(column); };
    for_each_cluster_column(add, event.data);
    for_each_point_column(add, event.data.its);
    for_each_point_column(add, event.data.trd);
    if (event.truth) all.add(event.truth->particles, event.truth->labels);
  };
  read_event_file(file, {1}, on_event, all.sink());
}

inline void deliver_reference(const std::filesystem::path& file, common::test::Delivery& all) {
  for (const auto& [number, tracks] : read_reference(file.parent_path())) {
    all.add(number);
    for (const ReferenceTrack& t : tracks) all.add(t.charge, t.x, t.y, t.z, t.px, t.py, t.pz, t.bz);
  }
}

inline common::test::FormatCases format_cases() {
  using namespace common::test;
  const Clusters event = three_clusters(false);
  const FrameHeader header{0, 1, -0.5F, 2.65F};
  const std::vector<FramePiece> pieces{{0, three_clusters(true)}, {1500, three_clusters(true)}};

  const std::string events = encode_clusters(0, 1, -0.5F, event) + encode_clusters(1, 3, 0, event);
  const std::string event_rows = table_written(cluster_columns, [&](common::TableWriter& table) {
    for (const std::uint64_t id : {0U, 1U}) write_cluster_rows(table, id, 1, -0.5F, event);
  });
  FrameEncoder encoder(header);
  std::string frame;
  for (const FramePiece& piece : pieces) frame += encoder.encode(piece);
  frame += encoder.encode_end();
  const std::string frame_rows = table_written(frame_columns(true), [&](common::TableWriter& table) {
    for (const FramePiece& piece : pieces) write_frame_rows(table, true, header, piece);
  });
  const std::string points =
      table_written(point_columns, [&](common::TableWriter& table) { write_point_rows(table, 0, pieces[0].hits.its); });
  const Truth one_particle{{{.pt = 1}}, {0, 1, 2, 2}, {0, 0}, {{}}, {0, no_particle}, {0}};
  const std::string truth =
      encode_truth_header() + encode_truth(0, event, one_particle) + encode_truth(1, event, one_particle);
  const auto rows = sector_count * static_cast<std::size_t>(layout_of_run(1).rows());
  const Calibration map{1, 2, 2, std::vector<std::array<float, 3>>(4 * rows), std::vector<float>(rows, 1)};
  const std::string fields = "event,bz\n3,-5.00668\n4,0\n";
  const std::string tracks = "event,charge,x,y,z,px,py,pz\n3,-1,0.01,0.2,-4.125,0.75,0.5,0.25\n3,1,0,0,2,1.5,-2,1\n";

  const auto with_clusters = [](const std::filesystem::path& file, Delivery& all) {
    deliver_events(file.parent_path() / "clusters.tpc", all);
  };
  const auto map_of = [](const std::filesystem::path& file, Delivery& all) { all.add(read_map(file).gains); };
  std::string dead = "sector,first_row,last_row,y_low,y_high\n";
  for (int sector = 0; sector < 12; ++sector) dead += std::to_string(sector) + ",63,126,-2.5,11.25\n";
  const auto dead_of = [](const std::filesystem::path& file, Delivery& all) {
    for (const DeadRegion& r : read_dead_map(file.string()).regions)
      all.add(r.sector, r.first_row, r.last_row, r.y_low, r.y_high);
  };
  return {{"alice_clusters", "clusters.csv", {event_rows, frame_rows}, deliver_events},
          {"alice_its", "clusters.its.csv", {points}, with_clusters, {{"clusters.tpc", frame}}},
          {"alice_trd", "clusters.trd.csv", {points}, with_clusters, {{"clusters.tpc", events}}},
          {"alice_reference_events", "events.csv", {fields}, deliver_reference, {{"tracks.csv", tracks}}},
          {"alice_reference_tracks", "tracks.csv", {tracks}, deliver_reference, {{"events.csv", fields}}},
          {"alice_events", "clusters.tpc", {events}, deliver_events},
          {"alice_frames", "clusters.tpc", {frame}, deliver_events},
          {"alice_truth", "clusters.truth", {truth}, with_clusters, {{"clusters.tpc", events}}},
          {"alice_map", "clusters.map", {encode_map(map)}, map_of},
          {"alice_dead", "dead.csv", {dead}, dead_of}};
}

}  // namespace alice::test
