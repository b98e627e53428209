// SPDX-License-Identifier: Apache-2.0
// Tables of clusters, their binary form and truth files.
#include <cmath>
#include <limits>

#include "alice/reading.hpp"
#include "support/catch.hpp"
#include "support/formats/alice/cluster_file.hpp"
#include "support/formats/alice/cluster_table.hpp"
#include "support/formats/alice/truth_file.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/toys/alice/simulation.hpp"

namespace alice::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using common::test::Scratch;

bool same(const Clusters& a, const Clusters& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.sector == b.sector && a.row == b.row;
}

const Clusters two{{85.25F, 246}, {-1.5F, 2}, {10, -20.125F}, {0, 35}, {0, 158}};
const Truth truth_of_two{{{.pt = 1, .clusters = 1}, {.pt = 2, .clusters = 1}}, {0, 2, 2}, {0, 1}};

TEST_CASE("A table of clusters is read however it was saved", "[alice]") {
  const std::string plain = "sector,row,x,y,z\n0,0,85.25,-1.5,10\n35,158,246,2,-20.125\n";
  std::string wide = "\xFF\xFE";
  for (const char c : plain) wide += {c, '\0'};
  for (const std::string& text :
       {plain, wide, common::test::gzipped(plain),
        std::string(
            "\xEF\xBB\xBFTPC\r\n\r\nZ;Row;Sector;fill;Y;X\r\n10;0;0;245145;-1,5;85,25\r\n-20,125;158;35;1;2;246"),
        std::string(
            "event\tsector\trow\tx\ty\tz\tcharge\tpad\ttime\n7\t0.0\t0\t\"85.25\"\t-1.5\t1e1\t30\t1\t1\n# note\n"
            "7\t35\t158\t246\t+2\t-20.125\t\t1\t1\n\t\t\n")}) {
    const Read table = read_text(text);
    CHECK(table.problems.empty());
    REQUIRE(table.events.size() == 1);
    CHECK(same(table.events[0].data, two));
  }
}

TEST_CASE("A header with no rows is one empty event", "[alice]") {
  for (const char* text : {"sector,row,x,y,z\n", "event,sector,row,x,y,z"}) {
    const Read table = read_text(text);
    REQUIRE(table.events.size() == 1);
    CHECK((!table.events[0].damaged && table.events[0].data.x.empty() && table.problems.empty()));
  }
}

TEST_CASE("A pad stands for x and y, mirrored on side C", "[alice]") {
  // Row 0 of Run 1 has 68 pads of 0.4 cm.
  const Clusters clusters = read_text("sector,row,pad,z\n0,0,43.5,1\n18,0,43.5,-1\n").events.at(0).data;
  CHECK(clusters.x == std::vector{85.195F, 85.195F});
  CHECK(clusters.y == std::vector{4.F, -4.F});
  CHECK(read_text("sector,row,pad,z\n0,127,3,1\n", {3}).events.at(0).data.x.at(0) == 209.65F);
  CHECK_THAT(read_text("sector,row,pad,z\n0,0,90,1\n").problems, ContainsSubstring("line 2: pad is '90'"));
}

TEST_CASE("A header that cannot give positions is refused", "[alice]") {
  CHECK_THROWS_WITH(read_text("sector,row,x,y\n"), ContainsSubstring("lacks the column z"));
  CHECK_THROWS_WITH(read_text("sectr,row,x,y,z\n"), ContainsSubstring("lacks the column sector"));
  CHECK_THROWS_WITH(read_text("sector,row,x,z\n"), ContainsSubstring("x and y, or else pad"));
  CHECK_THROWS_AS(read_text("event,layer,x,y,z\n"), common::NotAnEvent);
  CHECK_THROWS_WITH(read_text("a,b\n"), ContainsSubstring("sector,row,z or sector,row,time"));
}

TEST_CASE("A wrong row is named, and costs only its event", "[alice]") {
  for (const auto& [row, cause] :
       std::vector<std::pair<std::string, std::string>>{{"36,0,85,0,1,,,,", "sector is '36'"},
                                                        {"-1,0,85,0,1,,,,", "sector is '-1'"},
                                                        {"0,159,85,0,1,,,,", "row is '159'"},
                                                        {"0,1.5,85,0,1,,,,", "row is '1.5'"},
                                                        {"0,0,nan,0,1,,,,", "x is 'nan'"},
                                                        {"0,0,85,-inf,1,,,,", "y is '-inf'"},
                                                        {"0,0,85,0,,,,,", "z is empty"},
                                                        {"0,0,85,0,1e30,,,,", "z is '1e30'"},
                                                        {"0,0,85,0,1,nan,,,", "charge is 'nan'"},
                                                        {"0,0,85,0,1,,3,,", "lhc_run is '3'"},
                                                        {"0,0,85,0,1,,,0.2,", "bz_tesla is '0.2'"},
                                                        {"0,0,85,0,1,,,,2", "format_version is '2'"},
                                                        {"0,0,85", "the row has 4 fields"}}) {
    const std::string good = ",0,0,85,0,1,,,,\n";
    const Read table = read_text("event,sector,row,x,y,z,charge,lhc_run,bz_tesla,format_version\n4" + good + "5" +
                                 good + "5," + row + "\n6" + good);
    CHECK_THAT(table.problems, ContainsSubstring("line 4: " + cause));
    REQUIRE(table.events.size() == 3);
    CHECK((table.events[1].damaged && table.events[1].data.x.empty()));
    CHECK((table.events[0].data.x.size() == 1 && table.events[2].data.x.size() == 1));
  }
}

TEST_CASE("The rows that exist follow the command line, then the file", "[alice]") {
  const std::string unstated = "sector,row,x,y,z\n0,152,237,0,1\n",
                    stated = "sector,row,x,y,z,lhc_run\n0,152,237,0,1,3\n";
  CHECK(!read_text(unstated).events.at(0).damaged);
  CHECK(read_text(unstated, {3, true}).events.at(0).damaged);
  CHECK(read_text(stated).events.at(0).damaged);
  CHECK(!read_text(stated, {1, true}).events.at(0).damaged);
}

TEST_CASE("Simulated events come back from either form, with their truth", "[alice]") {
  const Scratch scratch;
  const std::vector<SimulatedEvent> events{
      simulate_event({.dn_deta = 2, .run = 3}, 1, 0), {}, simulate_event({.run = 3}, 1, 1)};
  REQUIRE(events[0].clusters.x.size() > 100);
  std::string records, truth = encode_truth_header();
  common::TableWriter table(scratch / "a.csv", cluster_columns), its(scratch / "a.its.csv", point_columns),
      trd(scratch / "a.trd.csv", point_columns);
  for (std::uint32_t id = 0; id < events.size(); ++id) {
    records += encode_clusters(id, 3, 0.2F, events[id].clusters);
    write_cluster_rows(table, id, 3, 0.2F, events[id].clusters);
    write_point_rows(its, id, events[id].clusters.its);
    write_point_rows(trd, id, events[id].clusters.trd);
    truth += encode_truth(id, events[id].clusters, events[id].truth);
  }
  for (common::TableWriter* written : {&table, &its, &trd}) written->file().commit();
  scratch.write("a.truth", truth);
  for (const auto& file : {scratch / "a.csv", scratch.write("a.tpc", records)}) {
    const Read back = read(file);
    CHECK(back.problems.empty());
    REQUIRE(back.events.size() == events.size());
    for (std::size_t i = 0; i < events.size(); ++i) {
      const Event& event = back.events[i];
      CHECK((event.id == i && event.run == 3 && event.bz == 0.2F && !event.damaged));
      CHECK(same(event.data, events[i].clusters));
      CHECK((event.truth == events[i].truth));
    }
  }
}

TEST_CASE("An event's charges, and its ITS and TRD hits, come back from either form", "[alice]") {
  const Scratch scratch;
  Clusters full = two;
  full.charge = {30.5F, 0};
  full.its = {{3.9F, 0}, {0, -43}, {1, 2}, {}, {0, 5}};
  full.trd = {{300}, {5}, {-80}, {}, {2}};
  common::TableWriter table(scratch / "a.csv", cluster_columns), its(scratch / "a.its.csv", point_columns),
      trd(scratch / "a.trd.csv", point_columns);
  write_cluster_rows(table, 4, 1, 0, full);
  write_point_rows(its, 3, full.trd);
  write_point_rows(its, 4, full.its);
  write_point_rows(trd, 4, full.trd);
  for (common::TableWriter* written : {&table, &its, &trd}) written->file().commit();
  for (const auto& file : {scratch / "a.csv", scratch.write("b.tpc", encode_clusters(4, 1, 0, full))}) {
    const Clusters back = read(file).events.at(0).data;
    CHECK((same(back, two) && back.charge == full.charge && back.its == full.its && back.trd == full.trd));
  }
  const Event some = read_text("sector,row,x,y,z,charge\n0,0,85,0,1,30\n0,1,86,0,1,\n").events.at(0);
  CHECK((some.lacks_charges && some.data.charge.empty() && some.data.z.size() == 2));
}

TEST_CASE("A table of ITS hits is refused where it is wrong, or cannot be matched", "[alice]") {
  const Scratch scratch;
  const auto with_hits = [&](const std::string& hits, const std::string& clusters) {
    scratch.write("a.its.csv", hits);
    return read(scratch.write("a.csv", clusters));
  };
  const std::string event = "sector,row,x,y,z\n0,0,85,0,1\n", hit = "layer,x,y,z\n0,3.9,0,0\n";
  CHECK(with_hits(hit, event).events.at(0).data.its.x == std::vector{3.9F});
  CHECK(with_hits("layer,x,y,z\n", event).events.at(0).data.its.x.empty());
  CHECK_THROWS_WITH(with_hits(hit + "6,1,1,1\n", event), ContainsSubstring("a.its.csv: line 3: layer is '6'"));
  CHECK_THROWS_WITH(with_hits(hit, "event,sector,row,x,y,z\n0,0,0,85,0,1\n1,0,0,85,0,1\n"),
                    ContainsSubstring("needs the column event"));
  CHECK_THROWS_WITH(with_hits("event,layer,x,y,z\n0,0,1,1,1\n1,0,1,1,1\n", event), ContainsSubstring("has no number"));
  CHECK_THROWS_WITH(with_hits(hit, "sector,row,pad,time\n0,0,1,1\n"), ContainsSubstring("every hit needs a time"));
}

TEST_CASE("Wrong values in a sound record are named", "[alice]") {
  const Scratch scratch;
  const auto problems = [&](const std::string& record) {
    const Read file = read(scratch.write("a.tpc", record + encode_clusters(1, 1, 0, two)));
    REQUIRE(file.events.size() == 2);
    CHECK((file.events[0].damaged && file.events[0].data.x.empty() && same(file.events[1].data, two)));
    return file.problems;
  };
  Clusters wrong = two;
  wrong.z[1] = std::numeric_limits<float>::quiet_NaN();
  CHECK_THAT(problems(encode_clusters(0, 1, 0, wrong)), ContainsSubstring("cluster 1: z is nan"));
  const float nan = std::exchange(wrong.z[1], 0.F);
  wrong.sector[0] = 36;
  CHECK_THAT(problems(encode_clusters(0, 1, 0, wrong)), ContainsSubstring("cluster 0: sector is 36"));
  CHECK_THAT(problems(encode_clusters(0, 3, 0, two)), ContainsSubstring("cluster 1: row is 158"));
  CHECK_THAT(problems(encode_clusters(0, 4, 0, two)), ContainsSubstring("the run must be"));
  CHECK_THAT(problems(encode_clusters(0, 1, nan, two)), ContainsSubstring("bz must be"));
  CHECK_THAT(problems(encode_clusters(0, 1, 0, two).replace(8, 1, "\4")), ContainsSubstring("format version 4"));
  CHECK_THROWS_WITH(read(scratch.write("a.tpc", "")), ContainsSubstring("empty"));
}

TEST_CASE("Event numbers keep their 64 bits, and records of version 2 are still read", "[alice]") {
  const Scratch scratch;
  constexpr std::uint64_t large = 0xFEDC'BA98'0000'0007;
  const std::string record = encode_clusters(large, 1, 0, two);
  std::string older = record.substr(0, 44).replace(8, 1, "\2");
  common::append_value(older, common::checksum_of(older));
  scratch.write("a.its.csv", "event,layer,x,y,z\n" + std::to_string(large) + ",0,3.9,0,0\n");
  const Read file = read(scratch.write("a.tpc", record + older + record.substr(52)));
  REQUIRE((file.problems.empty() && file.events.size() == 2));
  CHECK((file.events[0].id == large && file.events[1].id == 7 && same(file.events[1].data, two)));
  CHECK((file.events[0].data.its.x.size() == 1 && file.events[1].data.its.x.empty()));
}

TEST_CASE("Truth is refused for other clusters, or with labels out of range", "[alice]") {
  const Scratch scratch;
  Truth wrong = truth_of_two;
  wrong.labels[1] = 2;
  scratch.write("a.truth", encode_truth_header() + encode_truth(0, two, truth_of_two) + encode_truth(1, two, wrong) +
                               encode_truth(2, two, truth_of_two));
  Clusters moved = two;
  std::swap(moved.y[0], moved.y[1]);
  const Read file = read(scratch.write(
      "a.tpc", encode_clusters(0, 1, 0, moved) + encode_clusters(1, 1, 0, two) + encode_clusters(2, 1, 0, two)));
  CHECK_THAT(file.problems, ContainsSubstring("event 0: the clusters, or their order") &&
                                ContainsSubstring("event 1: a particle or a label"));
  CHECK((!file.events.at(0).truth && !file.events.at(1).truth && file.events.at(2).truth == truth_of_two));
}

TEST_CASE("Damage to a record is noticed, and leaves its neighbours whole", "[alice]") {
  const Scratch scratch;
  common::Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Read file =
        read(scratch.write("a.tpc", encode_clusters(0, 1, 0, two) + mutated(encode_clusters(1, 1, 0, two), random) +
                                        encode_clusters(2, 1, 0, two)));
    REQUIRE(file.events.size() == 3);
    REQUIRE((file.events[1].damaged && !file.problems.empty()));
    REQUIRE((same(file.events[0].data, two) && same(file.events[2].data, two)));
  }
}

TEST_CASE("Damage to truth is noticed, and never reaches the score", "[alice]") {
  const Scratch scratch;
  scratch.write("a.tpc", encode_clusters(0, 1, 0, two));
  common::Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    scratch.write("a.truth", mutated(encode_truth_header() + encode_truth(0, two, truth_of_two), random));
    const Read file = read(scratch / "a.tpc");
    REQUIRE((same(file.events.at(0).data, two) && !file.events[0].truth && !file.problems.empty()));
  }
}

}  // namespace
}  // namespace alice::test
