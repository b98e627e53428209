// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/alice/score.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/app/rates.hpp"
#include "support/scoring/alice/matching.hpp"

namespace alice {
namespace {

using common::ratio;

constexpr std::uint32_t min_clusters = 40, min_findable_clusters = 70;
constexpr float max_eta = 0.9F, min_primary_pt = 0.1F;
constexpr float min_trd_pt = 1;
constexpr std::uint16_t min_trd_planes = 3;

bool is_counted(const TrueParticle& particle) {
  return particle.piled_up == 0 && std::abs(particle.eta) < max_eta && particle.clusters >= min_clusters &&
         (particle.origin != Origin::primary || particle.pt > min_primary_pt);
}

bool is_in_headline(const TrueParticle& particle) {
  return particle.origin == Origin::primary && particle.clusters >= min_findable_clusters &&
         bin_of(pt_bins, particle.pt) >= first_headline_bin;
}

std::vector<ParticleMatch> match(const Truth& truth, const EventResult& result) {
  std::vector<ParticleMatch> matches(truth.particles.size());
  for (std::size_t track = 0; track < result.tracks.size(); ++track) {
    const std::size_t clusters = result.hits_of(track).size();
    const TrackLabel label = label_of(truth, result.hits_of(track));
    if (label.particle == TrackLabel::none) continue;
    ParticleMatch& own = matches[label.particle];
    ++(label.fake ? own.fake : own.good);
    if (!label.fake && clusters > own.longest_clusters) {
      own.longest = track;
      own.longest_clusters = clusters;
    }
  }
  return matches;
}

void count(const ParticleMatch& matches, Tally& tally) {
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

std::vector<ParticleMatch> match_particles(const Truth& truth, const EventResult& result) {
  std::vector<ParticleMatch> counted;
  const std::vector<ParticleMatch> all = match(truth, result);
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    const TrueParticle& particle = truth.particles[i];
    if (!is_counted(particle)) continue;
    ParticleMatch own = all[i];
    own.particle = i;
    own.is_findable = particle.clusters >= min_findable_clusters;
    own.is_in_headline = is_in_headline(particle);
    own.is_on_ramp = !truth.collisions.empty() && truth.collisions[particle.collision].on_ramp != 0;
    if (!own.is_on_ramp || own.is_in_headline) counted.push_back(own);
  }
  return counted;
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
  for (const ParticleMatch& own : match_particles(truth, result)) {
    const TrueParticle& particle = truth.particles[own.particle];
    if (own.is_on_ramp) {
      count(own, ramps);
      continue;
    }
    const bool primary = particle.origin == Origin::primary;
    const std::size_t bin = bin_of(pt_bins, particle.pt);
    count(own, (primary ? primaries : secondaries).bins[bin]);
    if (!own.is_findable) continue;
    count(own, (primary ? findable_primaries : findable_secondaries).bins[bin]);
    if (own.good > 0) add_longest(truth, own.particle, result.tracks, own.longest, own.longest_clusters);
  }
}

void Score::add_longest(const Truth& truth, std::uint32_t label, const Tracks& found, std::size_t track,
                        std::size_t clusters) {
  const auto own = found.momenta[track];
  const TrueParticle& particle = truth.particles[label];
  if (!truth.trd_labels.empty() && particle.pt > min_trd_pt && particle.trd_planes >= min_trd_planes) {
    trd.add(found.trd_hits[track], truth.trd_labels, label);
  }
  if (particle.origin != Origin::primary) return;
  const std::size_t bin = bin_of(pt_bins, particle.pt);
  if (bin == pt_bins.size() - 1) stiff_clusters_ += clusters;
  const bool has_field = own.charge != 0;
  if (has_field)
    errors_[bin].add(std::abs(double{found.fits.helix[track].q_over_pt} * particle.inner_pt * particle.charge - 1));
  if (!is_in_headline(particle)) return;
  if (!truth.collisions.empty()) t0.add(found.times[track], truth.collisions[particle.collision].time);
  if (!truth.its_labels.empty()) its.add(found.its_hits[track], truth.its_labels, label);
  if (has_field && (found.its_hits[track] != no_points || found.trd_hits[track] != no_points)) {
    combined.add(std::abs(own.charge * particle.charge * double{particle.pt} / std::hypot(own.px, own.py) - 1));
  }
  dedx.add(particle, found.losses[track], clusters);
}

double Score::resolution(std::size_t first_bin, std::size_t end_bin) const {
  Distribution sum;
  for (const Distribution& own : std::span(errors_).subspan(first_bin, end_bin - first_bin)) sum.add(own);
  return sum.quantile(one_sigma);
}

double Score::stiff_track_clusters() const { return ratio(stiff_clusters_, findable_primaries.bins.back().found); }

}  // namespace alice
