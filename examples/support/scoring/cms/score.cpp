// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/cms/score.hpp"

#include <cmath>
#include <utility>

#include "support/app/rates.hpp"
#include "support/app/run_log.hpp"
#include "support/io/text.hpp"
#include "support/scoring/cms/matching.hpp"

namespace cms {

using common::percent_text;
using common::ratio;

std::vector<std::span<const TrueHit>> covered_hits(const Truth& truth, const EventResult& result) {
  auto hit = truth.begin();
  const auto pass_hits_before = [&](ModuleId module, int strip) {
    while (hit != truth.end() && std::pair(hit->module, hit->strip) < std::pair(module, static_cast<float>(strip)))
      ++hit;
    return hit;
  };
  std::vector<std::span<const TrueHit>> covered;
  covered.reserve(result.clusters.size());
  for (const auto& cluster : result.clusters) {
    const auto first = pass_hits_before(cluster.module, cluster.first_strip);
    covered.emplace_back(first, pass_hits_before(cluster.module, cluster.first_strip + cluster.width));
  }
  return covered;
}

void Score::add(const Truth& truth, const EventResult& result) {
  ++events;
  hits += truth.size();
  clusters += result.clusters.size();
  const auto covered = covered_hits(truth, result);
  for (std::size_t i = 0; i < covered.size(); ++i) {
    const std::span<const TrueHit> own = covered[i];
    found_hits += own.size();
    empty_clusters += own.empty() ? 1 : 0;
    merged_clusters += own.size() > 1 ? 1 : 0;
    if (own.size() == 1) squared_residuals += std::pow(result.clusters.barycentre[i] - own.front().strip, 2);
  }
}

double Score::efficiency() const { return ratio(found_hits, hits); }
double Score::fake_rate() const { return ratio(empty_clusters, clusters); }
double Score::merged_rate() const { return ratio(merged_clusters, clusters); }
double Score::resolution() const {
  return std::sqrt(squared_residuals / static_cast<double>(clusters - empty_clusters - merged_clusters));
}

void Score::add_to(common::Report& report) const {
  report.set("/physics/events", events);
  report.set("/physics/true_hits", hits);
  report.set("/physics/efficiency", efficiency());
  report.set("/physics/fake_rate", fake_rate());
  report.set("/physics/merged_rate", merged_rate());
  report.set("/physics/resolution_strips", resolution());
}

std::string Score::describe() const {
  return common::summary_line(
      "Truth", common::number_text(hits) + " hits in " + common::number_text(events) +
                   " simulated events: efficiency " + percent_text(efficiency()) + ", fakes " +
                   percent_text(fake_rate()) + ", merged " + percent_text(merged_rate()) + ", resolution " +
                   (std::isfinite(resolution()) ? common::fixed_text(resolution(), 3) : "-") + " strips");
}

}  // namespace cms
