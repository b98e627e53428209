// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/lhcb/vertex_score.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace lhcb {
namespace {

reko::Row<reko::PrimaryVertexFields> fitted_at(float z) { return {0.01F, 0, z, 0, 0, 0.01F, 0, 0, 0, 0}; }

TEST_CASE("Vertices are scored by Allen's convention", "[lhcb][score]") {
  const std::vector<Vertex> truth{{20, 0, 0, -150}, {20, 0, 0, 0},  {4, 0, 0, 9},
                                  {3, 0, 0, 50},    {3, 0, 0, 100}, {30, 0, 0, 200}};
  // Found; found twice; too far from 9; found though small; false outside the range.
  const Vertices fitted{fitted_at(-150.4F), fitted_at(0.3F),  fitted_at(-0.1F),
                        fitted_at(9.51F),   fitted_at(50.2F), fitted_at(-300)};
  VertexScore all;
  VertexScore ranged{.z_min = -100, .z_max = 200};
  all.add(truth, fitted);
  ranged.add(truth, fitted);

  CHECK(all.isolated.reconstructible == 2);
  CHECK(all.isolated.found == 2);
  CHECK(all.close.reconstructible == 2);
  CHECK(all.close.found == 1);
  CHECK(all.all().efficiency() == 0.75);
  CHECK(all.found_small == 1);
  CHECK(all.clones == 1);
  CHECK(all.false_rate() == 0.4);
  CHECK(all.resolution[0].rms() == Approx(0.01));
  CHECK(all.resolution[2].rms() == Approx(std::sqrt(0.07)).epsilon(1e-4));

  CHECK(ranged.all().reconstructible == 2);
  CHECK(ranged.all().found == 2);
  CHECK(ranged.false_vertices == 1);
}

TEST_CASE("The core of a resolution ignores tails, and nothing to count gives NaN", "[lhcb][score]") {
  Resolution resolution;
  for (int i = 1; i <= 100; ++i) resolution.add(i > 90 ? 50 : (i % 2 == 0 ? 1e-3 : -1e-3) * i);
  CHECK(resolution.core() == Approx(0.069).margin(2e-4));

  VertexScore score;
  CHECK(std::isnan(score.all().efficiency()));
  CHECK(std::isnan(score.false_rate()));
  CHECK(std::isnan(score.resolution[2].core()));
  score.add({}, Vertices{fitted_at(0)});
  CHECK(score.false_rate() == 1);
}

}  // namespace
}  // namespace lhcb
