// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <reko/kalman.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

using Track = std::vector<Row<TrackHitFields>>;
using ExactLine = Row<DoubleLineStateFields>;

constexpr LineFitConfig line_errors{.hit_error = 0.0125F, .scattering = 1e-4F, .slope_scattering = 2.6457513e-3F};
const Track example{{10.01F, 5, 200, 0}, {8.74F, 4.38F, 175, 0}, {7.5F, 3.76F, 150, 0}, {6.26F, 3.12F, 125, 0}};
constexpr float at_beam = std::numeric_limits<float>::max();

template <template <template <class> class> class Fields = LineStateFields>
std::vector<Row<Fields>> fit_lines(const std::vector<Track>& tracks, float z = at_beam,
                                   const LineFitConfig& config = line_errors, const std::vector<float>& momenta = {}) {
  Pool pool;
  const auto offsets = pool.hold<Index>({0, static_cast<Index>(tracks.size())});
  const auto hits = pool.ragged<TrackHitFields>(tracks);
  const auto states = pool.columns<Fields>(tracks.size());
  if (z == at_beam) {
    fit_lines_to_beam(Exec{}, config, offsets, hits, states, pool.hold(momenta));
  } else {
    fit_lines_to_plane(Exec{}, config, z, offsets, hits, states, pool.hold(momenta));
  }
  return read(states);
}

/// The textbook filter, C -> F (C + Q) F^T and C -> (1 - K H) C, in long double, over the hits in the order given.
ExactLine textbook_fit(const Track& hits, float end_z) {
  using Real = long double;
  const Real variance = Real{line_errors.hit_error} * line_errors.hit_error;
  Real x = hits[0].x, y = hits[0].y, z = hits[0].z, a = variance, b = 0, c = 1, chi2 = 0;
  Real tx = (hits.back().x - x) / (hits.back().z - z), ty = (hits.back().y - y) / (hits.back().z - z);
  const Real noise =
      std::pow(Real{line_errors.scattering}, 2) + std::pow(Real{line_errors.slope_scattering}, 2) * (tx * tx + ty * ty);
  const auto move = [&](Real d) {
    c += noise;
    x += tx * d, y += ty * d, z += d;
    a += 2 * d * b + d * d * c;
    b += d * c;
  };
  for (std::size_t i = 1; i < hits.size(); ++i) {
    move(hits[i].z - z);
    const Real rx = hits[i].x - x, ry = hits[i].y - y, gain = a / (a + variance), slope_gain = b / (a + variance);
    chi2 += (rx * rx + ry * ry) / (a + variance);
    x += gain * rx, y += gain * ry, tx += slope_gain * rx, ty += slope_gain * ry;
    c -= slope_gain * b, b -= gain * b, a -= gain * a;
  }
  move(end_z == at_beam ? -(tx * x + ty * y) / (tx * tx + ty * ty) : end_z - z);
  const auto d = [](Real value) { return static_cast<double>(value); };
  return {d(x), d(y), d(z), d(tx), d(ty), d(a), d(b), d(c), d(chi2), 0, 0, FitStatus::ok};
}

struct Simulated {
  std::vector<Track> tracks;  // in falling z; every second one is backward
  std::vector<double> tx;     // at the origin, where all start
};

Simulated simulate(int count) {
  Random random(1);
  std::normal_distribution<double> normal;
  Simulated made;
  for (int t = 0; t < count; ++t) {
    const double slope = between(random, 0.02F, 0.4F), phi = between(random, -3.14F, 3.14F),
                 direction = t % 2 == 0 ? 1 : -1;
    const double kick = std::hypot(line_errors.scattering, line_errors.slope_scattering * slope);
    double x = 0, y = 0, z = 0, tx = slope * std::cos(phi), ty = slope * std::sin(phi);
    made.tx.push_back(tx);
    Track& track = made.tracks.emplace_back();
    for (int hit = 0; hit < 3 + t % 23; ++hit) {
      const double step = direction * 25 * (1 + below(random, 4));
      x += tx * step, y += ty * step, z += step;
      track.push_back({static_cast<float>(x + line_errors.hit_error * normal(random)),
                       static_cast<float>(y + line_errors.hit_error * normal(random)), static_cast<float>(z), 0});
      tx += kick * normal(random), ty += kick * normal(random);
    }
    if (direction > 0) std::ranges::reverse(track);
  }
  return made;
}

/// The greatest difference: of the state in units of its error, and of the covariance and chi2 relative to their size.
template <class Fitted>
double line_distance(const Fitted& s, const ExactLine& e) {
  return std::max({std::abs(s.x - e.x - e.tx * (s.z - e.z)) / std::sqrt(e.var_position),
                   std::abs(s.y - e.y - e.ty * (s.z - e.z)) / std::sqrt(e.var_position), std::abs(s.z - e.z),
                   std::abs(s.tx - e.tx) / std::sqrt(e.var_slope), std::abs(s.ty - e.ty) / std::sqrt(e.var_slope),
                   100 * std::abs(s.var_position / e.var_position - 1),
                   100 * std::abs(s.cov_position_slope / e.cov_position_slope - 1),
                   100 * std::abs(s.var_slope / e.var_slope - 1), std::abs(s.chi2 - e.chi2) / (1 + e.chi2)});
}

TEST_CASE("The fit gives the reference values of Allen's filter") {
  const auto s = fit_lines({example})[0];
  CHECK(s.x == Approx(0.005761).margin(1e-5));
  CHECK(s.y == Approx(-0.011474).margin(1e-5));
  CHECK(s.z == Approx(-0.15603).margin(1e-4));
  CHECK(s.tx == Approx(0.04992704).epsilon(1e-6));
  CHECK(s.ty == Approx(0.02506600).epsilon(1e-6));
  CHECK(s.var_position == Approx(2.189177e-3).epsilon(1e-5));
  CHECK(s.cov_position_slope == Approx(-1.452002e-5).epsilon(1e-5));
  CHECK(s.var_slope == Approx(9.941078e-8).epsilon(1e-5));
  CHECK((s.ndf == 4 && s.backward == 0 && s.status == FitStatus::ok));
  // Allen takes this fit's scattering from the slopes of its first fit, and we from the first and last hits.
  const auto end = fit_lines({example}, 770)[0];
  CHECK(end.x == Approx(38.50087).epsilon(1e-6));
  CHECK(end.y == Approx(19.26401).margin(1e-4));
  CHECK(end.var_position == Approx(0.03475381).epsilon(1e-3));
}

TEST_CASE("Float and double follow the textbook filter, forward and backward, to the beam and to planes") {
  const auto tracks = simulate(500).tracks;
  for (const float z : {at_beam, 3000.0F, -3000.0F}) {
    const auto floats = fit_lines(tracks, z);
    const auto doubles = fit_lines<DoubleLineStateFields>(tracks, z);
    double worst_float = 0, worst_double = 0;
    for (std::size_t t = 0; t < tracks.size(); ++t) {
      Track in_order = tracks[t];
      if (z == at_beam ? t % 2 == 1 : z > 0) std::ranges::reverse(in_order);
      const ExactLine expected = textbook_fit(in_order, z);
      worst_float = std::max(worst_float, line_distance(floats[t], expected));
      worst_double = std::max(worst_double, line_distance(doubles[t], expected));
      REQUIRE((floats[t].status == FitStatus::ok && floats[t].backward == t % 2 &&
               floats[t].ndf == 2 * tracks[t].size() - 4));
    }
    CAPTURE(z);
    CHECK(worst_float < 0.02);
    CHECK(worst_double < 1e-6);
  }
}

TEST_CASE("A backward track's covariance at z = 770 is F C F^T") {
  Track backward(example.rbegin(), example.rend());
  for (auto& hit : backward) hit.z = -hit.z;
  const auto near = fit_lines({backward}, -100)[0];
  const auto far = fit_lines({backward}, 770)[0];
  const double d = 870;
  CHECK(near.backward == 1);
  CHECK(far.var_position ==
        Approx(near.var_position + 2 * d * near.cov_position_slope + d * d * near.var_slope).epsilon(1e-5));
  CHECK(far.cov_position_slope == Approx(near.cov_position_slope + d * near.var_slope).epsilon(1e-5));
}

TEST_CASE("Pulls have unit width and chi2 follows ndf") {
  const Simulated made = simulate(5000);
  const auto states = fit_lines(made.tracks);
  double position = 0, slope = 0, chi2 = 0, ndf = 0;
  for (std::size_t t = 0; t < states.size(); ++t) {
    const auto& s = states[t];
    position += std::pow(s.x - made.tx[t] * s.z, 2) / s.var_position;
    slope += std::pow(s.tx - made.tx[t], 2) / s.var_slope;
    chi2 += s.chi2;
    ndf += s.ndf;
  }
  CHECK(std::sqrt(position / 5000) == Approx(1).margin(0.04));
  CHECK(std::sqrt(slope / 5000) == Approx(1).margin(0.04));
  CHECK(chi2 / ndf == Approx(1).margin(0.02));
}

/// Six planes of a telescope, and each track's true x and tx at `z`.
struct Telescope {
  static constexpr LineFitConfig errors{.hit_error = 0.0035F, .scattering = 1e-4F, .scattering_at_1_gev = 5e-4F};
  std::vector<Track> tracks;  // every second one is stored in falling z
  std::vector<float> momenta;
  std::vector<double> x, tx;

  Telescope(int count, float z, float min_momentum, float max_momentum) {
    Random random(7);
    std::normal_distribution<double> normal;
    const std::vector<float> planes{0, 150, 300, 400, 550, 700, 1e4F};
    for (int t = 0; t < count; ++t) {
      const double kick =
          errors.scattering_at_1_gev / momenta.emplace_back(between(random, min_momentum, max_momentum));
      double at[2] = {normal(random), normal(random)}, slope[2] = {1e-3 * normal(random), 1e-3 * normal(random)};
      Track& track = tracks.emplace_back();
      for (std::size_t plane = 0; plane < 6; ++plane) {
        track.push_back({static_cast<float>(at[0] + errors.hit_error * normal(random)),
                         static_cast<float>(at[1] + errors.hit_error * normal(random)), planes[plane], 0});
        for (double& value : slope) value += kick * normal(random);
        if (z >= planes[plane] && z < planes[plane + 1]) {
          x.push_back(at[0] + slope[0] * (z - planes[plane]));
          tx.push_back(slope[0]);
        }
        for (int view = 0; view < 2; ++view) at[view] += slope[view] * (planes[plane + 1] - planes[plane]);
      }
      if (t % 2 == 1) std::ranges::reverse(track);
    }
  }

  struct Widths {
    double residual, position_pull, slope_pull, correlation, chi2;
  };
  [[nodiscard]] Widths widths(const std::vector<Row<LineStateFields>>& states) const {
    Widths sum{};
    for (std::size_t t = 0; t < states.size(); ++t) {
      const auto& s = states[t];
      sum.residual += std::pow(s.x - x[t], 2);
      sum.position_pull += std::pow(s.x - x[t], 2) / s.var_position;
      sum.slope_pull += std::pow(s.tx - tx[t], 2) / s.var_slope;
      sum.correlation +=
          ((s.x - x[t]) * (s.tx - tx[t]) - s.cov_position_slope) / std::sqrt(s.var_position * s.var_slope);
      sum.chi2 += s.chi2 / static_cast<double>(s.ndf);
    }
    const auto n = static_cast<double>(states.size());
    return {std::sqrt(sum.residual / n), std::sqrt(sum.position_pull / n), std::sqrt(sum.slope_pull / n),
            sum.correlation / n, sum.chi2 / n};
  }
};

TEST_CASE("The state at a plane between the hits is the smoothed one") {
  for (const float z : {1.0F, 149.0F, 150.0F, 349.0F, 351.0F, 550.0F, 699.0F}) {
    CAPTURE(z);
    const Telescope telescope(4000, z, 5, 5);
    const auto states = fit_lines(telescope.tracks, z, Telescope::errors);
    const auto found = telescope.widths(states);
    CHECK(found.residual < (z > 300 && z < 400 ? 0.0045 : 0.0037));
    CHECK(found.position_pull == Approx(1).margin(0.04));
    CHECK(found.slope_pull == Approx(1).margin(0.04));
    CHECK(found.correlation == Approx(0).margin(0.07));
    const auto outside = fit_lines<DoubleLineStateFields>(telescope.tracks, 800, Telescope::errors);
    const auto doubles = fit_lines<DoubleLineStateFields>(telescope.tracks, z, Telescope::errors);
    double worst_chi2 = 0, worst_float = 0;
    for (std::size_t t = 0; t < states.size(); ++t) {
      worst_chi2 = std::max(worst_chi2, std::abs(doubles[t].chi2 - outside[t].chi2));
      worst_float = std::max(worst_float, line_distance(states[t], doubles[t]));
    }
    CHECK(worst_chi2 < 1e-4);
    CHECK(worst_float < 0.02);
  }
}

TEST_CASE("A track that passes the beam between its hits gets the smoothed state there") {
  const Track through{{-10.01F, 1, -100, 0}, {-5, 1.02F, -50, 0}, {5.01F, 1.01F, 50, 0}, {9.97F, 1, 100, 0}};
  const auto s = fit_lines({example, through})[1];
  CHECK(s.tx * s.x + s.ty * s.y == Approx(0).margin(1e-6));
  CHECK(line_distance(s, fit_lines<DoubleLineStateFields>({through}, s.z)[0]) < 0.02);
  CHECK(s.var_position < line_errors.hit_error * line_errors.hit_error);
}

TEST_CASE("With each track's momentum, pulls have unit width for soft and stiff tracks") {
  for (const float least : {0.15F, 20.0F}) {
    for (const float z : {350.0F, 900.0F}) {
      CAPTURE(least, z);
      const Telescope telescope(4000, z, least, 4 * least);
      const auto known = telescope.widths(fit_lines(telescope.tracks, z, Telescope::errors, telescope.momenta));
      CHECK(known.position_pull == Approx(1).margin(0.04));
      CHECK(known.slope_pull == Approx(1).margin(0.04));
      CHECK(known.chi2 == Approx(1).margin(0.04));
      const auto assumed = telescope.widths(fit_lines(telescope.tracks, z, Telescope::errors));
      CHECK(std::abs(assumed.slope_pull - 1) > 0.2);
    }
  }
  LineFitConfig config = line_errors;
  CHECK_THROWS_WITH(fit_lines({example}, at_beam, config, {1}),
                    Catch::Matchers::ContainsSubstring("scattering_at_1_gev"));
  config.scattering_at_1_gev = 1e-3F;
  CHECK_THROWS_WITH(fit_lines({example, example}, at_beam, config, {1}),
                    Catch::Matchers::ContainsSubstring("number of momenta"));
  const auto mixed = fit_lines({example, example, example}, at_beam, config, {0, std::nanf(""), 0.1F});
  CHECK(mixed[0].var_slope == fit_lines({example})[0].var_slope);
  CHECK(mixed[1].var_slope == mixed[0].var_slope);
  CHECK(mixed[2].var_slope > 1e-4);
}

TEST_CASE("The state is closest to a beam that is off the axis") {
  LineFitConfig config = line_errors;
  config.beam_x = 1;
  config.beam_y = -2;
  const auto s = fit_lines({example}, at_beam, config)[0];
  CHECK(s.tx * (s.x - 1) + s.ty * (s.y + 2) == Approx(0).margin(1e-6));
  CHECK(std::hypot(s.x - 1, s.y + 2) > 2);
}

TEST_CASE("Each fit that fails says why, and its neighbours are unharmed") {
  const Track parallel{{3, 4, 200, 0}, {3, 4, 175, 0}, {3, 4, 150, 0}};
  const Track one_plane{{3, 4, 200, 0}, {4, 5, 200, 0}};
  Track with_nan = example;
  with_nan[1].x = std::numeric_limits<float>::quiet_NaN();
  const auto states = fit_lines({parallel, {}, {example[0]}, one_plane, with_nan, example});
  std::vector<FitStatus> found;
  for (const auto& s : states) found.push_back(s.status);
  CHECK(found == std::vector{FitStatus::parallel_to_beam, FitStatus::bad_hits, FitStatus::bad_hits,
                             FitStatus::not_finite, FitStatus::not_finite, FitStatus::ok});
  CHECK((states[0].x == 3 && states[0].z == 150 && states[0].tx == 0 && states[0].var_position > 0));
  for (int t = 1; t < 5; ++t) CHECK((states[t].x == 0 && states[t].chi2 == 0 && states[t].var_slope == 0));
  CHECK(states[5].x == fit_lines({example})[0].x);
  CHECK(fit_lines({parallel}, 770)[0].status == FitStatus::ok);
  CHECK(fit_lines({}).empty());
  CHECK_THROWS_AS(fit_lines({example}, at_beam, {}), std::invalid_argument);
}

TEST_CASE("The function on values takes hits in either order, and agrees with the launcher") {
  const ExactLine expected = fit_lines<DoubleLineStateFields>({example})[0];
  const std::vector<float> x{6.26F, 7.5F, 8.74F, 10.01F}, y{3.12F, 3.76F, 4.38F, 5}, z{125, 150, 175, 200};
  const ConstColumns<TrackHitFields, Kokkos::HostSpace> rising({x.data(), y.data(), z.data(), nullptr}, 4);
  CHECK(line_distance(fit_line_to_beam<double>(line_errors, rising), expected) < 1e-9);
  CHECK(fit_line_to_beam(line_errors, rising, 0.5F).chi2 == fit_line_to_beam(line_errors, rising).chi2);
  CHECK(fit_line_to_plane(line_errors, 770, rising).x == Approx(38.50087).epsilon(1e-6));
}

}  // namespace
}  // namespace reko::test
