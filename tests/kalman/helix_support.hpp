// SPDX-License-Identifier: Apache-2.0
// Runs the helix launchers on simulated tracks, and compares their results.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <reko/kalman.hpp>
#include <type_traits>
#include <vector>

#include "kalman/helix_toy.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {

using Tracks = std::vector<toy::Track>;
using State = Row<HelixStateFields>;
template <class Real>
using States = std::vector<HelixStateOf<Real, Value>>;

template <class Real>
struct Batch {
  Pool pool;
  Span<Index, Memory> count;
  Ragged<FrameHitFields, Memory> hits;
  std::conditional_t<std::is_same_v<Real, float>, Columns<HelixStateFields, Memory>,
                     Columns<DoubleHelixStateFields, Memory>>
      starts, states;
  Span<std::uint8_t, Memory> used;
  Workspace<Memory> work;

  explicit Batch(const Tracks& tracks) : count(pool.hold<Index>({0, static_cast<Index>(tracks.size())})) {
    Segments<FrameHitFields> segments;
    for (const toy::Track& track : tracks) segments.push_back(track.hits);
    hits = pool.ragged<FrameHitFields>(segments);
    used = pool.junk<std::uint8_t>(hits.rows.size());
    work = pool.workspace(fit_helices_workspace_bytes(Exec{}, {.rows = hits.rows.size()}));
    make_states(starts, tracks);
  }

 private:
  template <template <template <class> class> class Fields>
  void make_states(Columns<Fields, Memory>& own_starts, const Tracks& tracks) {
    std::vector<Row<Fields>> rows(tracks.size());
    for (std::size_t t = 0; t < tracks.size(); ++t) {
      if (!tracks[t].hits.empty()) static_cast<HelixStateOf<Real, Value>&>(rows[t]) = toy::start_of<Real>(tracks[t]);
    }
    own_starts = pool.columns<Fields>(rows);
    states = pool.columns<Fields>(tracks.size());
  }
};

template <class Real>
struct Fits {
  States<Real> states;
  std::vector<std::vector<std::uint8_t>> used;
};

template <class Real = float>
Fits<Real> fit(const Tracks& tracks, const HelixFitConfig& config = {}, const PolynomialField& field = toy::solenoid,
               const DriftErrors& errors = toy::drift) {
  const Batch<Real> b(tracks);
  fit_helices(Exec{}, config, field, toy::gas, errors, b.count, b.hits, b.states, b.used, b.work);
  Fits<Real> fits{read(b.states), {}};
  const auto used = read(b.used);
  auto next = used.begin();
  for (const toy::Track& track : tracks) {
    fits.used.emplace_back(next, next + std::ssize(track.hits));
    next += std::ssize(track.hits);
  }
  return fits;
}

template <class Real = float, class Field = PolynomialField, class Errors = DriftErrors>
States<Real> filter(const Tracks& tracks, const Field& field = toy::solenoid, const UniformMaterial& gas = toy::gas,
                    const Errors& errors = toy::drift) {
  const Batch<Real> b(tracks);
  filter_helices(Exec{}, field, gas, errors, b.count, b.hits, b.starts, b.states);
  return read(b.states);
}

inline States<float> filter_simplified(const Tracks& tracks) {
  const Batch<float> b(tracks);
  filter_helices_simplified(Exec{}, {-0.5F}, toy::drift, b.count, b.hits, b.starts, b.states);
  return read(b.states);
}

template <class T>
auto bits(const T& value) {
  return std::bit_cast<std::array<unsigned char, sizeof(T)>>(value);
}

inline bool same(const State& a, const State& b) {
  return bits(a.alpha) == bits(b.alpha) && bits(a.helix) == bits(b.helix) && bits(a.covariance) == bits(b.covariance) &&
         bits(a.chi2) == bits(b.chi2) && a.ndf == b.ndf && a.hits == b.hits && a.status == b.status;
}

/// That of q_over_pt is positive for too low a momentum, so that the charges do not cancel a wrong energy loss.
template <class Real, class Other>
std::array<double, 5> pulls(const HelixStateOf<Real, Value>& state, const Helix<Other>& truth) {
  const Helix<Real>& h = state.helix;
  std::array<double, 5> result{h.y - truth.y, h.z - truth.z, h.sin_phi - truth.sin_phi, h.tan_dip - truth.tan_dip,
                               (h.q_over_pt - truth.q_over_pt) * (truth.q_over_pt > 0 ? 1. : -1.)};
  for (int i = 0; i < 5; ++i) result[i] /= std::sqrt(state.covariance(i, i));
  return result;
}

/// The differences of the parameters in standard deviations, and the relative ones of their variances, summed.
template <class Real>
double distance(const State& a, const HelixStateOf<Real, Value>& b) {
  double sum = 0;
  for (int i = 0; i < 5; ++i)
    sum += std::abs(pulls(a, b.helix)[i]) + std::abs(a.covariance(i, i) / b.covariance(i, i) - 1.);
  return sum;
}

/// Every fit must succeed, and the means and widths of the pulls must be within 0.1 * `slack` of 0 and 1.
template <class Real>
void check_pulls(const Tracks& tracks, const States<Real>& states, double slack = 1, int parameters = 5) {
  std::array<double, 5> mean{}, square{};
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    const auto& state = states[t];
    REQUIRE(state.status == HelixStatus::ok);
    const auto hit = std::ranges::find_if(tracks[t].hits, [&](const auto& h) { return h.x == state.helix.x; });
    REQUIRE((hit != tracks[t].hits.end() && hit->alpha == state.alpha));
    const auto own = pulls(state, tracks[t].truth[hit - tracks[t].hits.begin()]);
    for (int i = 0; i < 5; ++i) {
      mean[i] += own[i] / static_cast<double>(tracks.size());
      square[i] += own[i] * own[i] / static_cast<double>(tracks.size());
    }
  }
  for (int parameter = 0; parameter < parameters; ++parameter) {
    CAPTURE(parameter);
    CHECK(std::abs(mean[parameter]) < 0.1 * slack);
    CHECK(std::sqrt(square[parameter] - mean[parameter] * mean[parameter]) == Approx(1).margin(0.1 * slack));
  }
}

/// The states must also be at the first used hits.
template <class Real>
void check_pulls(const Tracks& tracks, const Fits<Real>& fits, double slack = 1, int parameters = 5) {
  check_pulls(tracks, fits.states, slack, parameters);
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    REQUIRE(fits.states[t].helix.x == tracks[t].hits.at(std::ranges::find(fits.used[t], 1) - fits.used[t].begin()).x);
  }
}

}  // namespace reko::test
