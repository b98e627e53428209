// SPDX-License-Identifier: Apache-2.0
// Time frames as tables and in binary form, and maps.
#include <algorithm>
#include <limits>

#include "alice/reading.hpp"
#include "support/catch.hpp"
#include "support/formats/alice/cluster_table.hpp"
#include "support/formats/alice/frame_file.hpp"
#include "support/formats/alice/map_file.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"

namespace alice::test::frame_files {
namespace {

using Catch::Matchers::ContainsSubstring;
using common::test::Scratch;
using Texts = std::vector<std::string>;

constexpr FrameHeader stated{7, 3, 0.25F, 2.5F};

FramePiece piece_at(double origin) {
  FramePiece piece{origin,
                   {.x{}, .y{}, .z{}, .sector{0, 35}, .row{0, 151}, .pad{1.5F, 100}, .time{20.25F, 3}, .charge{30, 0}}};
  piece.hits.its = {{3.9F}, {0}, {1}, {2.5F}, {0}};
  piece.hits.trd = {{300}, {1}, {2}, {0.125F}, {5}};
  return piece;
}

/// Three blocks, each of which is a slice, and the end.
Texts blocks_of_frame(const FrameHeader& header = stated) {
  FrameEncoder encoder(header);
  return {encoder.encode(piece_at(0)), encoder.encode(piece_at(5000)), encoder.encode(piece_at(10'000)),
          encoder.encode_end()};
}

std::string joined(const Texts& parts) {
  std::string all;
  for (const std::string& part : parts) all += part;
  return all;
}

/// Each slice's status and first position, "end" for a frame's end, and "lost" for a damaged event.
Texts outline(const Read& file) {
  Texts parts;
  for (const Event& event : file.events) {
    if (!event.slice) {
      parts.emplace_back(event.frame_end ? "end" : "lost");
    } else {
      parts.push_back(event.damaged ? event.slice->status()
                                    : "from " + std::to_string(event.slice->positions.clusters[0]));
    }
  }
  return parts;
}

TEST_CASE("A frame comes back alike from either form, at any time", "[alice]") {
  const Scratch scratch;
  const double start = GENERATE(0.0, -7.5e11, 123'456'789.5);
  FrameEncoder encoder(stated);
  std::string bytes;
  common::TableWriter table(scratch / "a.csv", frame_columns(true)), its(scratch / "a.its.csv", point_columns),
      trd(scratch / "a.trd.csv", point_columns);
  for (const FramePiece& piece : {piece_at(start), piece_at(start + 1), piece_at(start + 1e6)}) {
    bytes += encoder.encode(piece);
    write_frame_rows(table, true, stated, piece);
    write_point_rows(its, stated.id, piece.hits.its, piece.origin);
    write_point_rows(trd, stated.id, piece.hits.trd, piece.origin);
  }
  bytes += encoder.encode_end();
  for (common::TableWriter* written : {&table, &its, &trd}) written->file().commit();
  // The tables beside a.tpc replace the hits that it holds.
  for (const auto& path :
       {scratch / "a.csv", scratch.write("a.tpc", bytes), scratch.write("b.tpc.gz", common::test::gzipped(bytes))}) {
    const Read file = read(path);
    CHECK(file.problems.empty());
    REQUIRE(outline(file) == Texts{"from 0", "from 4", "end"});
    const Event& first = file.events[0];
    CHECK((first.id == 7 && first.run == 3 && first.bz == 0.25F && first.drift_velocity == 2.5F));
    const auto time = static_cast<float>(start - first.slice->origin);
    CHECK(first.data.time == std::vector{time + 20.25F, time + 3, time + 21.25F, time + 4});
    CHECK((first.data.pad == std::vector{1.5F, 100.F, 1.5F, 100.F} && first.data.x.empty() &&
           first.data.charge[2] == 30));
    CHECK(first.data.its.time == std::vector{time + 2.5F, time + 3.5F});
    CHECK(
        (file.events[1].data.trd.layer == std::vector<std::uint8_t>{5} && file.events[1].slice->positions.trd[0] == 2));
    CHECK((file.events[2].frame_end->clusters == 6 && file.events[2].frame_end->length == 1e6 + 17.25));
  }
}

TEST_CASE("A table's frames may be empty, out of time order, or wrong", "[alice]") {
  const Read file = read_text(
      "event,sector,row,x,y,time\n0,,,,,\n1,0,0,85,1,9000\n1,0,0,85,2,-4\n1,0,0,85,3,8999\n2,0,0,85,0,1e13\n3,0,0,85,0,"
      "0\n");
  REQUIRE(outline(file) == Texts{"end", "from 1", "from 0", "end", "lost", "from 0", "end"});
  CHECK(file.events[2].data.y == std::vector{1.F, 3.F});
  CHECK_THAT(file.problems, ContainsSubstring("line 6: time is '1e13'"));
  CHECK(outline(read_text("sector,row,pad,time\n")) == Texts{"end"});
  CHECK_THAT(read_text("sector,row,pad,time\n0,0,90,1\n").problems,
             ContainsSubstring("line 2: pad is '90' but must be from -3 to 70"));
  CHECK_THAT(read_text("sector,row,pad,time,drift_velocity\n0,0,1,1,0\n").problems,
             ContainsSubstring("drift_velocity is '0'"));
}

TEST_CASE("A piece of many hits is written as several blocks", "[alice]") {
  FramePiece piece = piece_at(0);
  for_each_cluster_column([](auto& column) { column.resize(column.empty() ? 0 : max_block_hits + 1, 9); }, piece.hits);
  FrameEncoder encoder(stated);
  const std::string bytes = encoder.encode(piece);
  const Read file = read(Scratch().write("a.tpc", bytes + encoder.encode_end()));
  CHECK(
      (file.problems.empty() && file.events.at(0).data.pad == piece.hits.pad && file.events[0].data.its.x.size() == 1));
  CHECK_THROWS_AS(encoder.encode(piece_at(-1)), std::invalid_argument);
}

TEST_CASE("A wrong or missing block is named, and costs only its slices", "[alice]") {
  const Scratch scratch;
  const auto check_middle = [&](const auto& change, const std::string& cause) {
    FramePiece wrong = piece_at(5000);
    change(wrong.hits);
    Texts blocks = blocks_of_frame();
    FrameEncoder encoder(stated);
    blocks[0] = encoder.encode(piece_at(0));
    blocks[1] = encoder.encode(wrong);
    const Read file = read(scratch.write("a.tpc", joined(blocks)));
    CHECK_THAT(file.problems, ContainsSubstring("frame 7, at byte " + std::to_string(blocks[0].size()) + ": " + cause));
    CHECK(outline(file) == Texts{"from 0", "bad_input", "from 4", "end"});
  };
  check_middle([](Clusters& c) { c.pad[0] = 90; }, "cluster 2: pad is 90 but must be from -3 to 66 in row 0");
  check_middle([](Clusters& c) { c.row[1] = 152; }, "cluster 3: row is 152");
  check_middle([](Clusters& c) { c.time[0] = std::numeric_limits<float>::quiet_NaN(); }, "cluster 2: time is nan");
  check_middle([](Clusters& c) { c.charge[0] = -1; }, "cluster 2: charge is -1");
  check_middle([](Clusters& c) { c.its.layer[0] = 6; }, "ITS hit 1: layer is 6");
  check_middle([](Clusters& c) { c.charge.clear(); }, "the columns differ");

  const Texts b = blocks_of_frame();
  const auto check_file = [&](const std::string& bytes, const std::string& cause, const Texts& expected) {
    const Read file = read(scratch.write("a.tpc", bytes));
    CHECK_THAT(file.problems, ContainsSubstring(cause));
    CHECK(outline(file) == expected);
  };
  check_file(b[0] + b[2] + b[3], "blocks before this one are missing", {"bad_input", "from 4", "end"});
  check_file(b[0] + b[1], "lacks its last block", {"from 0", "bad_input", "end"});
  check_file(std::string(b[3]).replace(8, 1, "\3"), "format version 3", {"lost"});
  check_file(FrameEncoder({0, 1, 0, 0}).encode_end(), "the drift velocity must be", {"lost"});
}

TEST_CASE("Frame numbers keep their 64 bits, and blocks of version 1 are still read", "[alice]") {
  constexpr std::uint64_t large = (std::uint64_t{1} << 32U) + 7;
  const Texts blocks = blocks_of_frame({large, 3, 0, 2.5F});
  std::string bytes = joined(blocks);
  for (const std::string& block : blocks) {
    std::string older = block.substr(0, 80).replace(8, 1, "\1");
    common::append_value(older, common::checksum_of(older));
    bytes += older + block.substr(88);
  }
  const Read file = read(Scratch().write("a.tpc", bytes));
  REQUIRE((file.problems.empty() && file.events.size() == 8));
  CHECK((file.events[0].id == large && file.events[4].id == 7 && file.events[4].data.pad == piece_at(0).hits.pad));
}

TEST_CASE("A frame counts what it has lost, by cause", "[alice]") {
  Texts blocks = blocks_of_frame();
  blocks[1].back() ^= 1;
  FrameEncoder encoder(stated);
  FramePiece late = piece_at(0);
  late.hits.its.time[0] = 2000;  // long after the last cluster
  std::string bytes = joined(blocks) + encoder.encode(late);
  bytes += encoder.encode_end();
  const Read file = read(Scratch().write("a.tpc", bytes));
  using Counts = decltype(Dropped::counts);
  REQUIRE(file.events.size() == 6);
  CHECK(file.events[3].dropped.counts == Counts{{"records", {{"damaged", 1}}},
                                                {"clusters", {{"damaged_record", 2}}},
                                                {"its_hits", {{"damaged_record", 1}}},
                                                {"trd_hits", {{"damaged_record", 1}}}});
  CHECK(file.events[5].dropped.counts == Counts{{"its_hits", {{"in_no_slice", 1}}}});
}

TEST_CASE("Damage to a frame is noticed, and leaves the frames around it whole", "[alice]") {
  const Scratch scratch;
  const std::string valid = joined(blocks_of_frame({1, 3, 0, 2.5F}));
  const Texts whole{"from 0", "from 2", "from 4", "end"};
  common::Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    Texts blocks = blocks_of_frame();
    std::string& victim = blocks[random.below(blocks.size())];
    victim = mutated(victim, random);
    const Read file = read(scratch.write("a.tpc", valid + joined(blocks) + valid));
    const Texts parts = outline(file);
    REQUIRE((!file.problems.empty() && parts.size() > 8));
    REQUIRE((Texts(parts.begin(), parts.begin() + 4) == whole && Texts(parts.end() - 4, parts.end()) == whole));
    REQUIRE(std::ranges::count(parts, "bad_input") > 0);
    for (const Event& event : file.events) REQUIRE((event.damaged || event.data.pad == piece_at(0).hits.pad));
  }
}

Calibration small_map(int run) {
  const std::size_t rows = std::size_t{sector_count} * layout_of_run(run).rows();
  Calibration map{run, 2, 2, {4 * rows, {0.5F, -1, 2}}, std::vector(rows, 1.25F)};
  map.corrections.back() = {3, 4, 5};
  return map;
}

TEST_CASE("A map comes back, and is refused with the cause if it is wrong", "[alice]") {
  const Scratch scratch;
  const auto map_in = [&](const std::string& bytes) { return read_map(scratch.write("a.map", bytes)); };
  const std::string valid = encode_map(small_map(2));
  CHECK((map_in(valid) == small_map(2)));
  CHECK(read(scratch.write("a.csv", "sector,row,pad,time\n0,0,1,1\n")).events.at(0).calibration->run == 2);
  CHECK_THROWS_WITH(read(scratch / "a.csv", {3}),
                    ContainsSubstring("a.map: at byte 12: the map is for another geometry: Run 2") &&
                        ContainsSubstring("a.csv is read as Run 3"));
  CHECK_THROWS_WITH(map_in(""), ContainsSubstring("does not start with REKOTPCM"));
  CHECK_THROWS_WITH(map_in(std::string(valid).replace(8, 1, "\2")), ContainsSubstring("format version 2"));
  CHECK_THROWS_WITH(map_in(valid.substr(0, 1000)), ContainsSubstring("at byte 1000: the file ends"));
  CHECK_THROWS_WITH(map_in(valid + "x"), ContainsSubstring("goes on after the map"));
  Calibration wrong = small_map(3);
  wrong.gains[153] = 0;
  CHECK_THROWS_WITH(map_in(encode_map(wrong)), ContainsSubstring("sector 1, row 1: the gain is 0"));
  wrong.corrections[9][1] = std::numeric_limits<float>::infinity();
  CHECK_THROWS_WITH(map_in(encode_map(wrong)), ContainsSubstring("sector 0, row 2: a correction is inf"));
  wrong.pad_knots = 65;
  CHECK_THROWS_WITH(map_in(encode_map(wrong)), ContainsSubstring("2 to 64 knots"));
  wrong.run = 4;
  CHECK_THROWS_WITH(map_in(encode_map(wrong)), ContainsSubstring("a geometry that is not known"));

  common::Random random(4);
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t reach = trial % 2 == 0 ? 40 : valid.size();  // the header, or anywhere
    REQUIRE_THROWS_WITH(map_in(mutated(valid.substr(0, reach), random) + valid.substr(reach)),
                        ContainsSubstring("a.map: at byte"));
  }
}

}  // namespace
}  // namespace alice::test::frame_files
