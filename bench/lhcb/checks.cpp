// SPDX-License-Identifier: Apache-2.0
#include "lhcb/checks.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "harness/all_cores.hpp"
#include "harness/batches.hpp"
#include "lhcb/plain_velo.hpp"
#include "lhcb/plain_vertices.hpp"
#include "support/scoring/lhcb/score.hpp"
#include "support/scoring/lhcb/vertex_score.hpp"

namespace bench {
namespace {

using lhcb::EventResult;
using Hit = reko::Row<reko::HitFields>;
using Results = std::span<const EventResult>;

bool same_tracks(const EventResult& a, const EventResult& b) {
  return a.status == b.status && a.clusters == b.clusters && a.hit_offsets == b.hit_offsets && a.hits == b.hits &&
         a.tracks == b.tracks;
}

template <class Same>
bool start_alike(Results a, Results b, const Same& is_same) {
  return std::equal(a.begin(), a.begin() + std::min(std::ssize(a), std::ssize(b)), b.begin(), is_same);
}

std::vector<EventResult> results_with_truth(const Sample& events, const lhcb::Settings& settings) {
  return Batches<lhcb::Reconstructor>(events.events, events.truths.size(), 1, settings, &events.geometry)
      .first()
      .unpack();
}

bool same_clusters(const reko::Table<reko::HitFields>& positions, const std::vector<PlainHit>& theirs) {
  std::vector ours(positions.begin(), positions.end());
  std::ranges::sort(ours, {}, &Hit::id);
  return ours.size() == theirs.size() && std::ranges::all_of(theirs, [&](const PlainHit& hit) {
           return std::ranges::any_of(std::ranges::equal_range(ours, hit.id, {}, &Hit::id), [&](const Hit& own) {
             return std::hypot(own.x - hit.x, own.y - hit.y, own.z - hit.z) < 1e-3F;
           });
         });
}

/// How many of Reko's tracks the baseline has too, with the same hits, and how many of those with the same fit.
std::pair<std::size_t, std::size_t> common_tracks(const EventResult& ours, const EventResult& theirs) {
  const auto hits = [](const EventResult& r, std::size_t t) {
    return std::vector(r.hits.begin() + r.hit_offsets[t], r.hits.begin() + r.hit_offsets[t + 1]);
  };
  std::map<std::vector<std::uint32_t>, std::size_t> plain;
  for (std::size_t t = 0; t < theirs.tracks.size(); ++t) plain[hits(theirs, t)] = t;
  std::size_t common = 0, alike = 0;
  for (std::size_t t = 0; t < ours.tracks.size(); ++t) {
    const auto found = plain.find(hits(ours, t));
    if (found == plain.end()) continue;
    const auto a = ours.tracks[t], b = theirs.tracks[found->second];
    ++common;
    alike += std::hypot(a.tx - b.tx, a.ty - b.ty) < 0.02F * std::sqrt(b.var_slope) &&
             std::hypot(a.x - b.x, a.y - b.y) < 0.02F * std::sqrt(b.var_position);
  }
  return {common, alike};
}

struct CheckedTracks {
  std::vector<EventResult> results;
  lhcb::Score ours, theirs;
  lhcb::Category category;
  bool clusters_agree = true;
  std::size_t tracks = 0, common = 0, alike = 0;

  explicit CheckedTracks(const Sample& events)
      : category(events.truths.front().hits_only ? lhcb::Category::all : lhcb::Category::velo) {
    lhcb::Settings settings = lhcb::tracking_settings();
    settings.details = true;
    results = results_with_truth(events, settings);
    std::vector<PlainVelo> baselines(results.size(), PlainVelo(events.geometry));
    on_all_cores(results.size(), [&](std::size_t i) { baselines[i].run(events.events[i]); });
    for (std::size_t i = 0; i < results.size(); ++i) {
      const EventResult plain = baselines[i].tracking.result();
      ours.add(events.truths[i], results[i]);
      theirs.add(events.truths[i], plain);
      clusters_agree = clusters_agree && same_clusters(results[i].hit_positions, baselines[i].hits);
      const auto [both, fitted_alike] = common_tracks(results[i], plain);
      tracks += results[i].tracks.size();
      common += both;
      alike += fitted_alike;
    }
  }
};

void add_physics(benchmark::State& state, const std::string& prefix, const lhcb::Score& score,
                 lhcb::Category category) {
  state.counters[prefix + "efficiency"] = score[category].efficiency();
  state.counters[prefix + "clones"] = score[category].clone_rate();
  state.counters[prefix + "ghosts"] = score.ghost_rate();
  if (category == lhcb::Category::velo)
    state.counters[prefix + "long"] = score[lhcb::Category::long_tracks].efficiency();
}

struct CheckedVertices {
  std::vector<EventResult> results;
  lhcb::VertexScore score;
  std::size_t as_baseline = 0;  ///< events whose vertices the plain finder gives too, from the same tracks

  explicit CheckedVertices(lhcb::Finder finder) {
    const Sample& events = *sample(Source::toy_raw, 1);
    results = results_with_truth(events, settings_with(finder));
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto& found = results[i].found[finder].vertices;
      score.add(events.truths[i].vertices, found);
      if (finder != lhcb::Finder::beamline) continue;
      const PlainTracks tracks = rows_of(results[i].tracks);
      as_baseline += std::ranges::equal(found, plain_vertices(tracks, plain_seeds(tracks)),
                                        [](const auto& vertex, float z) { return std::abs(vertex.z - z) < 0.01F; });
    }
  }
};

const CheckedVertices& checked_vertices(lhcb::Finder finder) {
  static std::map<lhcb::Finder, CheckedVertices> all;
  return all.try_emplace(finder, finder).first->second;
}

}  // namespace

bool check_tracks(benchmark::State& state, Source source, Results results) {
  static std::map<Source, CheckedTracks> all;
  const CheckedTracks& c = all.try_emplace(source, *sample(source, 1)).first->second;
  add_physics(state, "", c.ours, c.category);
  add_physics(state, "baseline_", c.theirs, c.category);
  constexpr double chance = 0.003;  // the two searches differ by design
  return check(state, std::ranges::all_of(results, [](const auto& r) { return r.status == "ok"; }),
               "an event was flagged") &&
         check(state, start_alike(results, c.results, same_tracks), "the tracks depend on the batch") &&
         check(state, c.clusters_agree, "the clusters differ") &&
         check(state, c.common > c.tracks / 2 && c.alike >= c.common - c.common / 100, "the fits differ") &&
         check(state, c.ours[c.category].efficiency() >= c.theirs[c.category].efficiency() - chance,
               "the efficiency is lower") &&
         check(state, c.ours.ghost_rate() <= c.theirs.ghost_rate() + chance, "there are more ghosts");
}

lhcb::Settings settings_with(lhcb::Finder finder) {
  lhcb::Settings settings = lhcb::default_settings();
  settings.vertices.runs = {};
  settings.vertices.runs[finder] = true;
  return settings;
}

bool check_vertices(benchmark::State& state, lhcb::Finder finder, Results results) {
  if (!check_tracks(state, Source::toy_raw, results)) return false;
  const CheckedVertices &c = checked_vertices(finder), &beamline = checked_vertices(lhcb::Finder::beamline);
  state.counters.clear();
  state.counters["efficiency"] = c.score.all().efficiency();
  state.counters["false_rate"] = c.score.false_rate();
  return check(state, std::ranges::all_of(results, [&](const auto& r) { return r.found[finder].status == "ok"; }),
               "an event was flagged") &&
         check(state, start_alike(results, c.results, std::equal_to{}), "the vertices depend on the batch") &&
         check(state, 100 * beamline.as_baseline >= 98 * beamline.results.size(), "the baseline's vertices differ") &&
         check(state, c.score.all().efficiency() > 0.85 && c.score.false_rate() < 0.05, "the vertices are poor");
}

}  // namespace bench
