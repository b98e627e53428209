// SPDX-License-Identifier: Apache-2.0
#include "alice/score.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "common/rates.hpp"

namespace alice {
namespace {

using common::ratio;

constexpr std::uint32_t least_clusters = 40, least_findable_clusters = 70;
constexpr float max_eta = 0.9F, least_primary_pt = 0.1F;
constexpr std::size_t error_bins = 10'000;  // from 0 to 1; the last takes the rest

bool is_counted(const TrueParticle& particle) {
  return particle.piled_up == 0 && std::abs(particle.eta) < max_eta && particle.clusters >= least_clusters &&
         (particle.origin != Origin::primary || particle.pt > least_primary_pt);
}

std::size_t bin_of(double pt) { return std::upper_bound(pt_bins.begin() + 1, pt_bins.end(), pt) - pt_bins.begin() - 1; }

struct Matches {
  std::uint32_t good = 0, fake = 0;
  std::size_t longest = 0, longest_clusters = 0;  // of the good tracks
};

std::vector<Matches> match(const Truth& truth, const EventResult& result) {
  std::vector<Matches> matches(truth.particles.size());
  for (std::size_t track = 0; track < result.tracks.size(); ++track) {
    const std::size_t first = result.hit_offsets[track], clusters = result.hit_offsets[track + 1] - first;
    const TrackLabel label = label_of(truth, std::span(result.hits).subspan(first, clusters));
    if (label.particle == TrackLabel::none) continue;
    Matches& own = matches[label.particle];
    ++(label.fake ? own.fake : own.good);
    if (!label.fake && clusters > own.longest_clusters) {
      own.longest = track;
      own.longest_clusters = clusters;
    }
  }
  return matches;
}

void count(const Matches& matches, Tally& tally) {
  ++tally.particles;
  tally.fakes += matches.fake;
  if (matches.good > 0) {
    ++tally.found;
    tally.clones += matches.good - 1;
  }
}

}  // namespace

TrackLabel label_of(const Truth& truth, std::span<const std::uint32_t> hits) {
  std::vector<std::uint32_t> votes;
  for (const std::uint32_t hit : hits) {
    const auto particles = truth.particles_of(hit);
    votes.insert(votes.end(), particles.begin(), particles.end());
  }
  std::ranges::sort(votes);
  TrackLabel label;
  std::size_t most = 0;
  for (auto first = votes.begin(); first != votes.end();) {
    const auto end = std::upper_bound(first, votes.end(), *first);
    if (const auto own = static_cast<std::size_t>(end - first); own > most) {
      most = own;
      label = {*first, 10 * most < 9 * hits.size()};
    }
    first = end;
  }
  return label;
}

double Tally::efficiency() const { return ratio(found, particles); }
double Tally::clone_rate() const { return ratio(clones, particles); }
double Tally::fake_rate() const { return ratio(fakes, particles); }

Tally TallyByPt::total(std::size_t first_bin) const {
  Tally sum;
  for (const Tally& bin : std::span(bins).subspan(first_bin)) {
    sum = {sum.particles + bin.particles, sum.found + bin.found, sum.clones + bin.clones, sum.fakes + bin.fakes};
  }
  return sum;
}

void Score::add(const Truth& truth, const EventResult& result) {
  ++events;
  tracks += result.tracks.size();
  const std::vector<Matches> matches = match(truth, result);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const TrueParticle& particle = truth.particles[i];
    if (!is_counted(particle)) continue;
    const bool primary = particle.origin == Origin::primary;
    const std::size_t bin = bin_of(particle.pt);
    count(matches[i], (primary ? primaries : secondaries).bins[bin]);
    if (particle.clusters < least_findable_clusters) continue;
    count(matches[i], (primary ? findable_primaries : findable_secondaries).bins[bin]);
    if (primary && matches[i].good > 0) {
      add_fit(particle, bin, result.tracks[matches[i].longest], matches[i].longest_clusters);
    }
  }
}

void Score::add_fit(const TrueParticle& particle, std::size_t bin, const Track& track, std::size_t clusters) {
  if (bin == pt_bins.size() - 1) stiff_clusters_ += clusters;
  if (track.charge == 0) return;  // no field
  const double error = std::abs(double{track.q_over_pt} * particle.inner_pt * particle.charge - 1);
  errors_[bin].resize(error_bins);
  ++errors_[bin][error < 1 ? static_cast<std::size_t>(error * error_bins) : error_bins - 1];
}

double Score::resolution(std::size_t first_bin, std::size_t end_bin) const {
  std::vector<std::uint64_t> within(error_bins);
  for (const auto& histogram : std::span(errors_).subspan(first_bin, end_bin - first_bin)) {
    for (std::size_t i = 0; i < histogram.size(); ++i) within[i] += histogram[i];
  }
  std::partial_sum(within.begin(), within.end(), within.begin());
  if (within.back() == 0) return std::numeric_limits<double>::quiet_NaN();
  const auto place = std::ranges::lower_bound(within, (683 * within.back() + 999) / 1000) - within.begin();
  return (static_cast<double>(place) + 0.5) / error_bins;
}

double Score::stiff_track_clusters() const { return ratio(stiff_clusters_, findable_primaries.bins.back().found); }

}  // namespace alice
