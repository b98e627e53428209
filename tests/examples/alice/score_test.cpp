// SPDX-License-Identifier: Apache-2.0
// The scores against truth and against ALICE's tracks, on cases small enough to count.
#include "support/scoring/alice/score.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "alice/detector.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/scoring/alice/reference.hpp"

namespace alice::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Hits = std::vector<std::uint32_t>;

Hits run_of(std::size_t first, std::size_t count) {
  Hits hits(count);
  std::iota(hits.begin(), hits.end(), static_cast<std::uint32_t>(first));
  return hits;
}

Hits operator+(Hits a, const Hits& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

void add_track(EventResult& result, const Hits& hits, float q_over_pt = 1) {
  result.tracks.resize(result.tracks.size() + 1);
  result.tracks.momenta.charge.back() = q_over_pt < 0 ? -1 : 1;
  result.tracks.momenta.px.back() = 1 / q_over_pt;
  result.tracks.fits.helix.back().q_over_pt = q_over_pt;
  result.hits = result.hits + hits;
  result.hit_offsets.push_back(static_cast<std::uint32_t>(result.hits.size()));
}

/// Returns the first of them.
std::size_t add_clusters(Truth& truth, std::size_t count, const Hits& labels) {
  for (std::size_t i = 0; i < count; ++i) {
    truth.labels = truth.labels + labels;
    truth.label_offsets.push_back(static_cast<std::uint32_t>(truth.labels.size()));
  }
  return truth.clusters() - count;
}

std::size_t add_particle(Truth& truth, const TrueParticle& particle) {
  truth.particles.push_back(particle);
  return add_clusters(truth, particle.clusters, {static_cast<std::uint32_t>(truth.particles.size() - 1)});
}

TEST_CASE("A track is fake below 90 %, and a merged cluster counts for each of its particles", "[alice]") {
  Truth truth;
  add_clusters(truth, 100, {3});
  add_clusters(truth, 100, {1, 3});
  add_clusters(truth, 100, {});
  const auto is = [&](const Hits& hits, std::uint32_t particle, bool fake) {
    const TrackLabel label = label_of(truth, hits);
    return label.particle == particle && label.fake == fake;
  };
  CHECK(is(run_of(0, 90) + run_of(200, 10), 3, false));
  CHECK(is(run_of(0, 89) + run_of(200, 11), 3, true));
  CHECK(is(run_of(99, 100), 3, false));
  CHECK(is(run_of(100, 100), 1, false));
  CHECK(is(run_of(200, 100), TrackLabel::none, true));
}

TEST_CASE("Efficiency, clones and fakes are each over the number of particles", "[alice]") {
  Truth truth;
  EventResult result;
  const TrueParticle stiff{.pt = 3, .inner_pt = 2.5F, .clusters = 100, .charge = -1};
  const std::size_t split = add_particle(truth, stiff), whole = add_particle(truth, stiff);
  const std::size_t mixed = add_particle(truth, stiff), missed = add_particle(truth, stiff);
  add_track(result, run_of(split, 30), 7);
  add_track(result, run_of(split + 30, 60), -0.408F);
  add_track(result, run_of(split + 90, 10), 7);
  add_track(result, run_of(whole, 100), -0.404F);
  add_track(result, run_of(mixed, 60) + run_of(missed, 40));
  Score score;
  score.add(truth, result);
  CHECK(score.headline().efficiency() == 0.5);
  CHECK(score.headline().clone_rate() == 0.5);
  CHECK(score.headline().fake_rate() == 0.25);
  CHECK(score.stiff_track_clusters() == 80);
  CHECK_THAT(score.resolution(), WithinAbs(0.02, 1e-4));
  CHECK_THAT(score.describe(), ContainsSubstring("efficiency 50.00 %, clones 50.00 %, fakes 25.00 %"));

  score.add(truth, {});
  CHECK(score.headline().efficiency() == 0.25);
}

TEST_CASE("Only the particles that ALICE counts are counted", "[alice]") {
  Truth truth;
  for (const TrueParticle& particle : std::vector<TrueParticle>{
           {.pt = 0.21F, .eta = -0.89F, .clusters = 70},
           {.pt = 0.19F, .clusters = 70},
           {.pt = 1, .clusters = 69},
           {.pt = 1, .clusters = 40},
           {.pt = 0.05F, .clusters = 70, .origin = Origin::material},
           {.pt = 1, .clusters = 69, .origin = Origin::kink},
           {.pt = 1, .clusters = 39},
           {.pt = 0.09F, .clusters = 70},
           {.pt = 1, .eta = -0.91F, .clusters = 70},
           {.pt = 1, .clusters = 70, .piled_up = 1},
       }) {
    add_particle(truth, particle);
  }
  Score score;
  CHECK(std::isnan(score.headline().efficiency()));
  score.add(truth, {});
  CHECK(score.headline().particles == 1);
  CHECK(score.findable_primaries.total().particles == 2);
  CHECK(score.primaries.total().particles == 4);
  CHECK(score.findable_secondaries.bins[1].particles == 1);
  CHECK(score.secondaries.total().particles == 2);
  CHECK(std::isnan(score.resolution()));
}

TEST_CASE("A distribution gives quantiles, and keeps what is out of range at its ends", "[alice]") {
  Distribution values;
  CHECK(std::isnan(values.median()));
  for (int i = 1; i <= 997; ++i) values.add(i);
  for (const double wild : {0.0, HUGE_VAL, std::nan("")}) values.add(wild);
  CHECK_THAT(values.median(), WithinAbs(499, 0.06));
  CHECK_THAT(values.relative_width(), WithinAbs(683.0 / 2 / 499, 0.001));
  CHECK(values.quantile(0.999) > 1e5);
}

TEST_CASE("A frame's ramps are counted apart, and t0 is scored by its source", "[alice]") {
  Truth truth;
  truth.collisions = {{.time = 20, .on_ramp = 1}, {.time = 1400}, {.time = 1500}};
  EventResult result;
  const auto add = [&](std::uint32_t collision, TimeSource source, float t0) {
    add_track(result, run_of(add_particle(truth, {.pt = 1, .clusters = 80, .collision = collision}), 80));
    result.tracks.times.source.back() = source;
    result.tracks.times.t0.back() = t0;
  };
  add(0, TimeSource::other_detector, 0);
  add(1, TimeSource::beam_line, 1399);
  add(2, TimeSource::beam_line, 1502);
  add(2, TimeSource::beam_line, 1504);
  add(1, TimeSource::central_electrode, 1400.25F);
  add(1, TimeSource::none, 1400);
  add_particle(truth, {.pt = 1, .clusters = 80});
  Score score;
  score.add(truth, result);
  CHECK((score.headline().particles == 5 && score.headline().found == 5 && score.ramps.efficiency() == 0.5));
  const auto of = [&](TimeSource source) { return score.t0.by_source[static_cast<std::size_t>(source)]; };
  CHECK(of(TimeSource::other_detector).count() == 0);
  CHECK_THAT(of(TimeSource::beam_line).median(), WithinAbs(2, 0.001));
  CHECK_THAT(score.t0.all().quantile(one_sigma), WithinAbs(4, 0.001));
  CHECK_THAT(score.describe(), ContainsSubstring("Ramps") && ContainsSubstring("0.250") && !ContainsSubstring("dE/dx"));
}

TEST_CASE("ITS and TRD hits are right only if there are three, and all are the particle's own", "[alice]") {
  Truth truth;
  EventResult result;
  // Particle i owns hits 6 i to 6 i + 4, and the next is noise.
  const auto add = [&](float pt, std::uint16_t planes, const Hits& hits) {
    const auto label = static_cast<std::uint32_t>(truth.particles.size());
    add_track(result, run_of(add_particle(truth, {.pt = pt, .clusters = 80, .charge = 1, .trd_planes = planes}), 80),
              1.03F / pt);
    truth.trd_labels = truth.its_labels = truth.its_labels + Hits(5, label) + Hits{no_particle};
    std::ranges::copy(hits, result.tracks.its_hits.back().begin());
    result.tracks.trd_hits.back() = result.tracks.its_hits.back();
  };
  add(2, 6, {0, no_point, 1, 2});
  add(2, 6, {6, 7});
  add(2, 6, {12, 13, 14, 15, 16, 17});
  add(2, 3, {18, 19, 20, 0});
  add(2, 3, {});
  add(2, 2, {30, 31, 32});
  add(0.9F, 6, {36, 37, 38});
  Score score;
  score.add(truth, result);
  CHECK((score.its.tracks == 7 && score.its.right == 3 && score.its.wrong == 2));
  CHECK((score.trd.right_share() == 0.2 && score.trd.wrong_share() == 0.4));
  CHECK((score.trd.hits == 15 && score.trd.wrong_hits == 2));
  CHECK(score.combined.count() == 6);
  CHECK_THAT(score.combined.quantile(one_sigma), WithinAbs(0.03, 1e-4));
  common::Report report;
  score.add_to(report);
  CHECK_THAT(report.text(), ContainsSubstring("\"right_share\": 0.2,") && !ContainsSubstring("t0"));
}

TEST_CASE("dE/dx is scored against the curve at the first row's momentum", "[alice]") {
  Truth truth;
  EventResult result;
  const auto add = [&](Species species, double beta_gamma, std::uint32_t clusters, double dedx) {
    const auto pt = static_cast<float>(beta_gamma * mass_of(species) / std::cosh(0.5));
    const TrueParticle particle{.pt = 1, .eta = 0.5F, .inner_pt = pt, .clusters = clusters, .species = species};
    add_track(result, run_of(add_particle(truth, particle), clusters));
    result.tracks.losses.dedx.back() = static_cast<float>(dedx);
    result.tracks.losses.hits.back() = dedx > 0 ? 50 : 0;
  };
  for (const double factor : {0.0, 0.95, 1.0, 1.0, 1.0, 1.05, 2.0}) add(Species::pion, 3.5, 120, 0.987 * factor);
  add(Species::pion, 3.5, 119, 5);
  add(Species::proton, 1, 150, 1.1 * 1.583);
  Score score;
  score.add(truth, result);
  CHECK(score.dedx.long_pions.count() == 7);
  CHECK_THAT(score.dedx.resolution(), WithinAbs(0.05, 0.001));
  CHECK(score.dedx.bands[0][2].ratio.count() == 7);
  CHECK_THAT(score.dedx.bands[2][4].ratio.median(), WithinAbs(1.1, 0.001));
  CHECK_THAT(score.describe(), ContainsSubstring("on 7 long pion tracks") && ContainsSubstring("1.100"));
}

// In -0.5 T a positive track of 1 GeV turns anticlockwise, on a radius of 667.13 cm.
const ReferenceTrack along_x{.charge = 1, .z = 5, .px = 1, .pz = 0.5, .bz = -0.5};

/// Adds 100 clusters in sector 0, a step apart along that track and moved off it, and returns the first.
std::size_t add_arc(Clusters& clusters, double first_arc, double outwards, double along_z) {
  constexpr double radius = 667.13;
  for (int i = 0; i < 100; ++i) {
    const double arc = first_arc + 0.1 * i, distance = radius + outwards;
    const double x = distance * std::sin(arc / radius), y = radius - distance * std::cos(arc / radius);
    clusters.x.push_back(static_cast<float>(x * std::cos(alpha_of(0)) + y * std::sin(alpha_of(0))));
    clusters.y.push_back(static_cast<float>(y * std::cos(alpha_of(0)) - x * std::sin(alpha_of(0))));
    clusters.z.push_back(static_cast<float>(5 + 0.5 * arc + along_z));
    clusters.sector.push_back(0);
  }
  return clusters.x.size() - 100;
}

TEST_CASE("A reference track is matched by 20 clusters, of which 80 % are near it", "[alice]") {
  Clusters clusters;  // near is within 2.6 cm at an arc of 200 cm
  const std::size_t near = add_arc(clusters, 200, 2.5, -2.5), wide = add_arc(clusters, 200, -2.8, 0);
  const std::size_t high = add_arc(clusters, 200, 0, 2.8), behind = add_arc(clusters, -50, 0, 0);
  CHECK(matches(along_x, clusters, run_of(near, 20)));
  CHECK(!matches(along_x, clusters, run_of(near, 19)));
  for (const std::size_t far : {wide, high, behind}) {
    CHECK(matches(along_x, clusters, run_of(near, 80) + run_of(far, 20)));
    CHECK(!matches(along_x, clusters, run_of(near, 79) + run_of(far, 21)));
  }

  EventResult result;
  add_track(result, run_of(near, 25), 2);
  add_track(result, run_of(near + 25, 50), 1.02F);
  add_track(result, run_of(wide, 100));
  ReferenceTrack opposite = along_x;
  opposite.charge = -1;
  ReferenceScore score;
  score.add(std::vector{along_x, opposite}, clusters, result);
  CHECK(score.found_share() == 0.5);
  CHECK(score.extra_share() == 1);
  CHECK_THAT(score.median_difference(), WithinAbs(0.02, 1e-6));
}

TEST_CASE("ALICE's 547 reference tracks run along the recorded clusters", "[alice][data]") {
  const auto folder = data_path("tpc");
  if (!folder) return;
  const Reference reference = read_reference(*folder);
  std::size_t tracks = 0;
  for (const auto& [event, own] : reference) tracks += own.size();
  CHECK(reference.size() == 22);
  CHECK(tracks == 547);

  const Clusters clusters = read_clusters(*folder / "clusters/01.csv.gz");
  REQUIRE(clusters.x.size() == 7470);
  for (const ReferenceTrack& track : reference.at(1)) {
    int near = 0;
    for (std::uint32_t i = 0; i < clusters.x.size(); ++i) near += matches(track, clusters, Hits(20, i)) ? 1 : 0;
    CHECK(near >= 60);
  }
}

}  // namespace
}  // namespace alice::test
