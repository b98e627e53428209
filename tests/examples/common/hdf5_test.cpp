// SPDX-License-Identifier: Apache-2.0
// `run --output-format hdf5` in every driver, against its CSV.
#include <algorithm>
#include <cmath>

#include "common/hdf5_reader.hpp"
#include "common/program.hpp"

namespace common::test {
namespace {

/// Leaves the results in "h5".
void check_hdf5_as_csv(const std::string& driver, const Scratch& scratch, const std::string& inputs, int code = 0) {
  const auto run = [&](const std::string& options, const std::string& environment) {
    const Outcome outcome = start(driver, scratch, "run " + inputs + " --details " + options, environment);
    CAPTURE(outcome.err);
    REQUIRE(outcome.code == code);
  };
  scratch.write("hdf5.cfg", "output_format = hdf5\n");
  run("--output csv", "");
  run("--output h5 --output-format hdf5", "OMP_NUM_THREADS=2");
  run("--output again --config hdf5.cfg --batch 3", "OMP_NUM_THREADS=1 HDF5_USE_FILE_LOCKING=TRUE");
  CHECK((bytes_in(scratch / "h5/results.h5") == bytes_in(scratch / "again/results.h5")));

  const Hdf5Reader file(scratch / "h5/results.h5");
  nlohmann::json listed = report_in(scratch / "h5").at("files");
  REQUIRE(listed.back() == "results.h5");
  listed.erase(listed.size() - 1);
  for (const std::string& table : file.names_in("/")) {
    CAPTURE(table);
    CHECK((file.csv(table) == bytes_in(scratch / "csv" / (table + ".csv"))));
    listed.push_back(table + ".csv");
  }
  CHECK(listed == report_in(scratch / "csv").at("files"));
}

/// The column's median size, taken by its unit to mm or MeV, must be what the detector makes it.
void check_unit(const Scratch& scratch, const std::string& column, double least, double most) {
  const std::map<std::string, double> factors{{"mm", 1},     {"cm", 10},  {"MeV", 1},
                                              {"GeV", 1000}, {"1/mm", 1}, {"1/GeV", 1e-3}};
  const Hdf5Reader file(scratch / "h5/results.h5");
  std::vector<double> values = file.doubles(column);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values, {}, [](double value) { return std::abs(value); });
  const double median = std::abs(values.at(values.size() / 2)) * factors.at(file.text_attribute(column, "unit"));
  CAPTURE(column, median);
  CHECK((least < median && median < most));
}

TEST_CASE("reko-lhcb's HDF5 has the cells of its CSV, in mm and MeV", "[lhcb][hdf5]") {
  const Scratch scratch;
  REQUIRE(start("reko-lhcb", scratch, "simulate --events 7 --pile-up 3 --format mdf --output in").code == 0);
  check_hdf5_as_csv("reko-lhcb", scratch, "in");
  check_unit(scratch, "hit_positions/x", 4, 30);
  check_unit(scratch, "vertices/z", 10, 100);
  check_unit(scratch, "true_particles/pt", 100, 1000);
}

TEST_CASE("reko-cms's HDF5 has the cells of its CSV, in cm, also after damage", "[cms][hdf5]") {
  const Scratch scratch;
  REQUIRE(start("reko-cms", scratch, "simulate --events 3 --pile-up 0 --output in").code == 0);
  const std::string buffers = bytes_in(scratch / "in/events.fed");
  scratch.write("in/events.fed", buffers.substr(0, buffers.size() - 100));
  check_hdf5_as_csv("reko-cms", scratch, "in --geometry approximate", 1);
  check_unit(scratch, "clusters/x", 150, 1100);
}

TEST_CASE("reko-alice's HDF5 has the cells of its CSV, in cm and GeV, for events and frames", "[alice][hdf5]") {
  const Scratch scratch;
  REQUIRE(start("reko-alice", scratch, "simulate --events 2 --dn-deta 10 --pile-up 0 --output in").code == 0);
  REQUIRE(start("reko-alice", scratch, "simulate --events 1 --system pp --rate 10 --length 0.4 --output tf").code == 0);
  check_hdf5_as_csv("reko-alice", scratch, "in tf --set slice_core=150");
  check_unit(scratch, "tracks/x", 800, 2500);
  check_unit(scratch, "tracks/px", 50, 1000);
  check_unit(scratch, "tracks/q_over_pt", 1e-3, 2e-2);
  check_unit(scratch, "tracks/mass", 139, 140);
}

TEST_CASE("reko-mu3e's HDF5 has the cells of its CSV, in mm and MeV, also for a broken chunk", "[mu3e][hdf5]") {
  const Scratch scratch;
  REQUIRE(start("reko-mu3e", scratch, "simulate --events 1500 --signal 0.5 --output in").code == 0);
  std::string chunks = bytes_in(scratch / "in/hits.chunks");
  chunks[chunks.size() / 2] ^= 1;
  scratch.write("in/hits.chunks", chunks);
  check_hdf5_as_csv("reko-mu3e", scratch, "in", 1);
  check_unit(scratch, "tracks/x0", 8, 30);
  check_unit(scratch, "tracks/px", 5, 53);
  check_unit(scratch, "tracks/k", 5e-3, 3e-2);
  check_unit(scratch, "frames/energy", 100, 111);
  CHECK((bytes_in(scratch / "h5/kept.chunks") == bytes_in(scratch / "csv/kept.chunks")));
}

TEST_CASE("reko-silicon's HDF5 has the cells of its CSV, in mm and GeV, also for a flagged event", "[silicon][hdf5]") {
  const Scratch scratch;
  REQUIRE(start("reko-silicon", scratch, "simulate --events 3 --pileup 4 --layout compact --output in").code == 0);
  scratch.write("in/event000000001-hits.csv", "x,y,z,volume_id,layer_id,module_id\n0,0,0,99,1,1\n");
  check_hdf5_as_csv("reko-silicon", scratch, "in", 1);
  check_unit(scratch, "tracks/z0", 10, 100);
  check_unit(scratch, "tracks/q_over_p", 2e-4, 2e-3);
  check_unit(scratch, "true_particles/pt", 200, 800);
}

TEST_CASE("a small run gives a small results.h5, whose empty tables have their columns", "[cms][hdf5]") {
  const Scratch scratch;
  scratch.write("digis.csv",
                "event,module,strip,adc,noise,gain,good,strips,thickness\n0,369120277,9,90,3,1,1,768,0.029\n");
  check_hdf5_as_csv("reko-cms", scratch, "digis.csv");
  CHECK(Hdf5Reader(scratch / "h5/results.h5").csv("dropped_feds") == "event,fed,cause\n");
  CHECK(std::filesystem::file_size(scratch / "h5/results.h5") < 64 * 1024);
  CHECK(start("reko-cms", scratch, "run digis.csv --output-format hdf5").code == 2);
  CHECK(contains(start("reko-cms", scratch, "run digis.csv --output o --output-format root").err, "csv or hdf5"));
}

}  // namespace
}  // namespace common::test
