// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/alice/score_parts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/app/rates.hpp"

namespace alice {
namespace {

constexpr double min_kept_value = 1e-6, largest_kept_value = 1e6;
constexpr double bins_per_logarithm = 5000;
constexpr std::uint64_t min_right_points = 3;

}  // namespace

void Distribution::add(double value) {
  const double kept = value < largest_kept_value ? std::max(value, min_kept_value) : largest_kept_value;
  ++bins_[std::lround(bins_per_logarithm * std::log(kept))];
  ++count_;
}

void Distribution::add(const Distribution& other) {
  for (const auto& [bin, own] : other.bins_) bins_[bin] += own;
  count_ += other.count_;
}

double Distribution::quantile(double share) const {
  std::uint64_t within = 0;
  for (const auto& [bin, own] : bins_) {
    within += own;
    if (common::ratio(within, count_) >= share) return std::exp(static_cast<double>(bin) / bins_per_logarithm);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

double Distribution::relative_width() const {
  return (quantile((1 + one_sigma) / 2) - quantile((1 - one_sigma) / 2)) / (2 * median());
}

void PointTally::add(std::span<const std::uint32_t> own_hits, std::span<const std::uint32_t> labels,
                     std::uint32_t particle) {
  std::uint64_t all = 0, foreign = 0;
  for (const std::uint32_t hit : own_hits) {
    if (hit == no_point) continue;
    ++all;
    if (hit >= labels.size() || labels[hit] != particle) ++foreign;
  }
  ++tracks;
  if (foreign > 0) ++wrong;
  if (foreign == 0 && all >= min_right_points) ++right;
  hits += all;
  wrong_hits += foreign;
}

double PointTally::right_share() const { return common::ratio(right, tracks); }
double PointTally::wrong_share() const { return common::ratio(wrong, tracks); }

void TimeErrors::add(const reko::Row<reko::TrackTimeFields>& time, double true_time) {
  by_source.at(static_cast<std::size_t>(time.source))
      .add(time.source == TimeSource::none ? largest_kept_value : std::abs(time.t0 - true_time));
}

Distribution TimeErrors::all() const {
  Distribution sum;
  for (const Distribution& own : by_source) sum.add(own);
  return sum;
}

void DedxScore::add(const TrueParticle& particle, const reko::Row<reko::EnergyLossFields>& loss, std::size_t clusters) {
  if (particle.species > Species::proton) return;
  const double momentum = double{particle.inner_pt} * std::cosh(particle.eta);
  const double expected = ionisation(momentum / mass_of(particle.species));
  const double measured = loss.hits > 0 ? loss.dedx : 0;
  if (particle.species == Species::pion && clusters >= long_track) long_pions.add(measured / expected);
  if (loss.hits == 0) return;
  Bin& bin = bands[static_cast<std::size_t>(particle.species)][bin_of(momentum_bins, momentum)];
  bin.measured.add(measured);
  bin.expected.add(expected);
  bin.ratio.add(measured / expected);
}

bool DedxScore::any_has_dedx() const {
  return std::ranges::any_of(bands, [](const auto& band) {
    return std::ranges::any_of(band, [](const Bin& bin) { return bin.ratio.count() > 0; });
  });
}

std::size_t bin_of(std::span<const double> edges, double value) {
  return std::upper_bound(edges.begin() + 1, edges.end(), value) - edges.begin() - 1;
}

}  // namespace alice
