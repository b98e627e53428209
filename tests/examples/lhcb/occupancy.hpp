// SPDX-License-Identifier: Apache-2.0
// The figures by which the simulation is compared with LHCb's events.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "lhcb/detector.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb::test {

inline double percentile(std::vector<double> values, int percent) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(values.size() * percent / 100);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

class Occupancy {
 public:
  /// For banks of version 2 or 3.
  void add_banks(const RawEvent& event, std::size_t clusters) {
    raw_clusters_ += static_cast<double>(clusters);
    for (std::size_t bank = 0; bank < event.sources.size(); ++bank) {
      for (std::size_t i = event.bank_offsets[bank] + 1; i < event.bank_offsets[bank + 1]; ++i) {
        words_ += 1;
        isolated_ += event.words[i] >> 31U;
        pixels_ += std::popcount(event.words[i] & 0xFFU);
      }
    }
  }

  void add_hits(const HitEvent& event, const Truth& truth) {
    clusters_.push_back(static_cast<double>(event.x.size()));
    std::vector<int> owners(event.x.size());
    for (const Particle& particle : truth.particles) {
      if (particle.has_velo) {
        add_particle(event, particle);
        for (const std::uint32_t hit : particle.hits) {
          ++owners[hit];
        }
      }
    }
    for (std::size_t hit = 0; hit < owners.size(); ++hit) {
      unowned_ += owners[hit] == 0 ? 1 : 0;
      shared_ += owners[hit] > 1 ? 1 : 0;
      module_hits_.at(event.modules[hit]) += 1;
    }
  }

  [[nodiscard]] std::map<std::string, double> figures() const {
    const auto events = static_cast<double>(clusters_.size());
    const auto particles = static_cast<double>(momenta_.size());
    const double hits = std::accumulate(clusters_.begin(), clusters_.end(), 0.0);
    const double squares = std::inner_product(clusters_.begin(), clusters_.end(), clusters_.begin(), 0.0);
    std::map<std::string, double> all{
        {"clusters", hits / events},
        {"clusters, standard deviation", std::sqrt(squares / events - hits * hits / (events * events))},
        {"words per cluster", words_ / raw_clusters_},
        {"isolated words, %", 100 * isolated_ / words_},
        {"pixels per cluster", pixels_ / raw_clusters_},
        {"particles", particles / events},
        {"particles, electrons", electrons_ / events},
        {"particles, from strange", from_strange_ / events},
        {"particles, long", long_ / events},
        {"hits per particle", particle_hits_ / particles},
        {"hits on no particle, %", 100 * unowned_ / hits},
        {"hits on several particles, %", 100 * shared_ / hits}};
    for (const int module : {0, 8, 14, 24, 36, 50}) {
      all["hits in module " + std::to_string(module)] = (module_hits_[module] + module_hits_[module + 1]) / 2 / events;
    }
    for (const int percent : {10, 50, 90}) {
      const std::string suffix = ", percentile " + std::to_string(percent);
      all["clusters" + suffix] = percentile(clusters_, percent);
      all["p in MeV" + suffix] = percentile(momenta_, percent);
      all["pt in MeV" + suffix] = percentile(transverse_momenta_, percent);
    }
    for (const int percent : {50, 90, 97, 99}) {
      all["triplet residual in um, percentile " + std::to_string(percent)] = 1000 * percentile(residuals_, percent);
    }
    return all;
  }

 private:
  /// A residual is the distance of a hit from the line through the two before it, taking one hit in each pair of
  /// modules.
  void add_particle(const HitEvent& event, const Particle& particle) {
    momenta_.push_back(particle.p);
    transverse_momenta_.push_back(particle.pt);
    particle_hits_ += static_cast<double>(particle.hits.size());
    electrons_ += std::abs(particle.pid) == 11 ? 1 : 0;
    from_strange_ += particle.from_strange ? 1 : 0;
    long_ += particle.is_long ? 1 : 0;

    std::vector<std::uint32_t> hits = particle.hits;
    std::sort(hits.begin(), hits.end(), [&](auto a, auto b) { return event.z[a] > event.z[b]; });
    const auto same_pair = [&](auto a, auto b) { return event.modules[a] / 2 == event.modules[b] / 2; };
    hits.erase(std::unique(hits.begin(), hits.end(), same_pair), hits.end());
    for (std::size_t i = 2; i < hits.size(); ++i) {
      const auto step = [&](const std::vector<float>& c, std::size_t to) { return c[hits[to]] - c[hits[i - 2]]; };
      const float reach = step(event.z, i) / step(event.z, i - 1);
      residuals_.push_back(
          std::hypot(step(event.x, i) - reach * step(event.x, i - 1), step(event.y, i) - reach * step(event.y, i - 1)));
    }
  }

  double raw_clusters_ = 0, words_ = 0, isolated_ = 0, pixels_ = 0;
  double unowned_ = 0, shared_ = 0, particle_hits_ = 0, electrons_ = 0, from_strange_ = 0, long_ = 0;
  std::array<double, module_count> module_hits_{};
  std::vector<double> clusters_, momenta_, transverse_momenta_, residuals_;
};

}  // namespace lhcb::test
