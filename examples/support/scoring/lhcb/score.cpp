// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/lhcb/score.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "lhcb/detector.hpp"
#include "support/app/rates.hpp"
#include "support/scoring/lhcb/matching.hpp"

namespace lhcb {
namespace {

constexpr std::size_t match_percent = 70;

using common::ratio;

/// In the order of Category.
std::array<bool, category_names.size()> categories_of(const Particle& particle, bool hits_only) {
  const bool accepted = !hits_only && particle.eta > 2 && particle.eta < 5;
  const bool electron = particle.pid == 11 || particle.pid == -11;
  const bool is_long = accepted && !electron && particle.is_long;
  const bool fast = particle.p > 5000;
  return {particle.has_velo,
          accepted && !electron && particle.has_velo,
          is_long,
          is_long && fast,
          is_long && particle.from_strange,
          is_long && particle.from_strange && fast,
          is_long && particle.from_beauty,
          is_long && particle.from_beauty && fast,
          accepted && electron && particle.is_long};
}

/// Which particles own which hits. Channel IDs lose their type; positions are too small to have one.
class Owners {
 public:
  explicit Owners(const Truth& truth) : hit_counts_(truth.particles.size()) {
    for (std::size_t particle = 0; particle < truth.particles.size(); ++particle) {
      for (const std::uint32_t hit : truth.particles[particle].hits) {
        links_.emplace_back(hit & channel_address_mask, particle);
      }
    }
    std::sort(links_.begin(), links_.end());
    links_.erase(std::unique(links_.begin(), links_.end()), links_.end());
    for (const Link& link : links_) {
      ++hit_counts_[link.second];
    }
  }

  /// Each particle once for each of `hits` that it owns, sorted.
  [[nodiscard]] std::vector<std::size_t> of(std::span<const std::uint32_t> hits) const {
    std::vector<std::size_t> particles;
    for (const std::uint32_t hit : hits) {
      const std::uint32_t address = hit & channel_address_mask;
      for (auto link = std::lower_bound(links_.begin(), links_.end(), Link(address, 0));
           link != links_.end() && link->first == address; ++link) {
        particles.push_back(link->second);
      }
    }
    std::sort(particles.begin(), particles.end());
    return particles;
  }

  [[nodiscard]] std::size_t hit_count(std::size_t particle) const { return hit_counts_[particle]; }

 private:
  using Link = std::pair<std::uint32_t, std::size_t>;  // hit, particle
  std::vector<Link> links_;
  std::vector<std::size_t> hit_counts_;
};

/// Credits the track to each particle that it matches. False for a ghost.
bool match_track(std::size_t track, std::span<const std::uint32_t> hits, const Owners& owners,
                 std::vector<ParticleMatch>& matches) {
  const std::vector<std::size_t> particles = owners.of(hits);
  bool matched = false;
  for (auto first = particles.begin(); first != particles.end();) {
    const auto last = std::upper_bound(first, particles.end(), *first);
    const auto shared = static_cast<std::size_t>(last - first);
    if (100 * shared >= match_percent * hits.size()) {
      matched = true;
      ParticleMatch& own = matches[*first];
      ++own.count;
      own.purity_sum += ratio(shared, hits.size());
      own.hit_efficiency_sum += ratio(shared, owners.hit_count(*first));
      if (shared > own.best_hits) {
        own.best = track;
        own.best_hits = shared;
      }
    }
    first = last;
  }
  return matched;
}

void count_particle(CategoryScore& score, const ParticleMatch& matches) {
  ++score.particles;
  if (matches.count > 0) {
    ++score.found;
    score.clones += matches.count - 1;
    score.purity_sum += matches.purity_sum;
    score.hit_efficiency_sum += matches.hit_efficiency_sum;
  }
}

}  // namespace

double CategoryScore::efficiency() const { return ratio(found, particles); }
double CategoryScore::clone_rate() const { return ratio(clones, found + clones); }
double CategoryScore::purity() const { return ratio(purity_sum, found + clones); }
double CategoryScore::hit_efficiency() const { return ratio(hit_efficiency_sum, found + clones); }

double Score::ghost_rate() const { return ratio(ghosts, tracks); }

TrackMatches match_tracks(const Truth& truth, const EventResult& result) {
  const Owners owners(truth);
  TrackMatches matches;
  matches.particles.reserve(truth.particles.size());
  for (const Particle& particle : truth.particles) {
    matches.particles.push_back({.categories = categories_of(particle, truth.hits_only)});
  }
  for (std::size_t track = 0; track + 1 < result.hit_offsets.size(); ++track) {
    ++matches.tracks;
    if (!match_track(track, result.hits_of(track), owners, matches.particles)) {
      ++matches.ghosts;
    }
  }
  return matches;
}

void Score::add(const Truth& truth, const EventResult& result) { add(match_tracks(truth, result)); }

void Score::add(const TrackMatches& matches) {
  ++events;
  tracks += matches.tracks;
  ghosts += matches.ghosts;
  for (const ParticleMatch& particle : matches.particles) {
    for (std::size_t category = 0; category < categories.size(); ++category) {
      if (particle.categories.at(category)) {
        count_particle(categories.at(category), particle);
      }
    }
  }
}

}  // namespace lhcb
