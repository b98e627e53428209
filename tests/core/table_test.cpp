// SPDX-License-Identifier: Apache-2.0
// Named columns, their units, and the host's Table.
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <reko/core.hpp>
#include <reko/event/perigee.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/vertex/beam_frame.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

static_assert(std::forward_iterator<Table<HitFields>::Iterator>);

/// Each column's value in the first row, with its unit, by name.
template <class Source>
auto first_row(const Source& source, const UnitSystem& system = {}) {
  std::map<std::string, std::pair<double, std::string>> row;
  for_each_column(source, [&](const ColumnInfo& info, auto values) {
    row[info.name] = {static_cast<double>(values[0]), name(info.unit, system)};
  });
  return row;
}

TEST_CASE("A Table keeps rows as columns, and copies those of a batch", "[core]") {
  Random random(1);
  Table<HitFields> table;
  std::vector<float> z;
  for (std::uint32_t i = 0; i < 100; ++i) table.push_back({1, 2, z.emplace_back(between(random, -9, 9)), 3, i});
  CHECK(table.z == z);

  const Columns<HitFields, Kokkos::HostSpace> columns(
      {table.x.data(), table.y.data(), table.z.data(), table.layer.data(), table.id.data()}, table.size());
  Table<HitFields> copy;
  copy.append(columns.slice(0, 30));
  CHECK_FALSE((copy == table));
  copy.append(columns.slice(30, 70));
  CHECK((copy == table));
  copy.set_row(99, table[98]);
  CHECK_FALSE((copy == table));
  CHECK(std::vector(copy.begin(), copy.end()).back().id == 98);
  CHECK((first_row(columns) == first_row(table)));
  copy.resize(0);
  CHECK(copy.empty());
}

TEST_CASE("The parts of a helix and of its covariance have names and units", "[core]") {
  Row<HelixStateFields> state{.alpha = 1,
                              .helix = {20, 30, 40, 0.5F, 0.25F, 2},
                              .covariance = {},
                              .chi2 = 7,
                              .ndf = 9,
                              .hits = 8,
                              .status = {}};
  state.covariance(1, 0) = 300;
  state.covariance(4, 1) = 50;
  state.covariance(4, 4) = 4;
  Table<HelixStateFields> table{state};
  const UnitSystem system{.length = UnitSystem::cm, .momentum = UnitSystem::mev};
  CHECK(first_row(table).at("cov_y_z") == std::pair(300.0, std::string("mm^2")));
  convert_units(table, system);
  const auto row = first_row(table, system);
  CHECK(row.size() == 26);
  const auto is = [&](const char* column, float value, const char* unit) {
    return row.at(column) == std::pair(double{value}, std::string(unit));
  };
  CHECK(is("alpha", 1, ""));
  CHECK(is("z", 4, "cm"));
  CHECK(is("tan_dip", 0.25F, ""));
  CHECK(is("q_over_pt", 0.002F, "MeV^-1"));
  CHECK(is("cov_y_z", 3, "cm^2"));
  CHECK(is("cov_z_q_over_pt", 0.005F, "cm MeV^-1"));
  CHECK(is("var_q_over_pt", 4e-6F, "MeV^-2"));
  CHECK(is("hits", 8, ""));
  CHECK(UnitSystem{.momentum = UnitSystem::mev, .time = UnitSystem::us}.convert(3.0, units::gev * units::ns) == 3);
}

TEST_CASE("A vertex's covariance follows it out of the beam's frame", "[vertex]") {
  const BeamLine beam{1, -2, 0.03F, -0.05F};
  const Row<PrimaryVertexFields> v{0.1F, 0.2F, 50, 2, 3, 40, 0.5F, -1, 1.5F, 9};
  const auto moved = from_beam_frame(beam, v);
  const auto expected = similarity(Matrix<float, 3>{{1, 0, beam.tx, 0, 1, beam.ty, 0, 0, 1}},
                                   Symmetric<float, 3>{{v.var_x, v.cov_xy, v.var_y, v.cov_xz, v.cov_yz, v.var_z}});
  const float found[] = {moved.var_x, moved.cov_xy, moved.var_y, moved.cov_xz, moved.cov_yz, moved.var_z};
  for (int i = 0; i < 6; ++i) CHECK(std::abs(found[i] - expected.elements[i]) < 1e-5F);
  CHECK(std::hypot(moved.x - 2.6F, moved.y + 4.3F) < 1e-5F);
}

}  // namespace
}  // namespace reko::test
