// SPDX-License-Identifier: Apache-2.0
// Vertices from perigees, against other experiments' own.
#include <algorithm>
#include <cmath>
#include <reko/session/session.hpp>
#include <reko/session/vertexing.hpp>
#include <string>
#include <vector>

#include "alice/settings.hpp"
#include "support/app/alice/event.hpp"
#include "support/contracts.hpp"
#include "support/data.hpp"
#include "support/io/csv_reader.hpp"
#include "support/toys/alice/simulation.hpp"

namespace alice {
namespace {

std::vector<std::vector<float>> table_of(const std::filesystem::path& path, const std::vector<std::string>& columns) {
  common::InputFile file(path);
  common::CsvReader table(file, columns);
  std::vector<std::vector<float>> rows;
  while (table.next()) {
    auto& row = rows.emplace_back();
    for (std::size_t column = 0; column < columns.size(); ++column) row.push_back(table.finite(column));
  }
  return rows;
}

TEST_CASE("Of the 24 vertices that ATLAS's finder has in one event, at least 22 are found, with at most one more",
          "[alice][data]") {
  const auto folder = data_path("vertices");
  if (!folder) return;
  std::vector<reko::Row<reko::PerigeeFields>> tracks;
  for (const auto& t :
       table_of(*folder / "tracks.csv.gz", {"d0", "z0", "phi", "theta", "covD0D0", "covD0Z0", "covZ0Z0"}))
    tracks.push_back({t[0], t[1], t[2], t[3], 0, {{t[4], t[5], t[6]}}});
  const auto spot = table_of(*folder / "beamspot.csv.gz", {"posX", "posY", "covXX"}).at(0);
  const auto config = reko::barrel_vertex_config({spot[0], spot[1]}, std::sqrt(spot[2]));

  const auto pipeline = [&](const auto& b, const auto& perigees) {
    return reko::fit_primary_vertices(b, config.fit, perigees, reko::find_beamline_seeds(b, config.finder, perigees));
  };
  reko::Session session;
  auto job = session.submit(pipeline, session.input<reko::PerigeeFields>({tracks}));
  const auto vertices = job.result()[0];
  std::vector<float> ours(vertices.z, vertices.z + vertices.size());
  CAPTURE(ours);
  std::size_t found = 0;
  for (const auto& theirs : table_of(*folder / "vertices_AMVF.csv.gz", {"posZ", "covZZ"})) {
    const auto match =
        std::ranges::find_if(ours, [&](float z) { return std::abs(z - theirs[0]) < 3 * std::sqrt(theirs[1]); });
    if (match == ours.end()) continue;
    ours.erase(match);
    ++found;
  }
  CHECK(found >= 22);
  CHECK(ours.size() <= 1);
}

TEST_CASE("The TPC's tracks give the collision of a triggered event", "[alice]") {
  std::vector<Clusters> events;
  std::vector<float> true_z;
  for (std::uint32_t i = 0; i < 12; ++i) {
    const SimulatedEvent event = simulate_event({.dn_deta = 15, .pile_up = 0}, 41, i);
    events.push_back(event.clusters);
    true_z.push_back(event.truth.collisions.at(0).z);
  }
  const auto results =
      make_reconstructor(common::Stream(), Settings{.vertices = true})->results_of(reko::test::pointers_to(events));
  std::size_t vertices = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    REQUIRE(!results[i].vertices.empty());
    const auto largest = std::ranges::max(results[i].vertices, {}, &reko::Row<reko::PrimaryVertexFields>::tracks);
    CHECK(std::abs(largest.z - true_z[i]) < std::min(4 * std::sqrt(largest.var_z), 0.5F));
    vertices += results[i].vertices.size();
  }
  CHECK(vertices <= results.size() + 1);
}

}  // namespace
}  // namespace alice
