// SPDX-License-Identifier: Apache-2.0
// VELO tracking alone, beside the plain scalar baseline on one core. Both are scored against truth in the same run.
#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "batches.hpp"
#include "common/stream.hpp"
#include "lhcb/plain_velo.hpp"
#include "lhcb/reconstructor.hpp"
#include "lhcb/samples.hpp"
#include "lhcb/score.hpp"
#include "measure.hpp"

namespace bench {
namespace {

struct Case {
  Source source;
  std::size_t batch;  ///< events for each stream
  int streams;
};

class Baseline {
 public:
  explicit Baseline(const lhcb::Geometry& geometry) : clustering_(geometry) {}

  const PlainTracking& run(const lhcb::EventData& event) {
    if (const auto* raw = std::get_if<lhcb::RawEvent>(&event)) {
      clustering_.run(*raw, hits_);
    } else {
      plain_hits(std::get<lhcb::HitEvent>(event), hits_);
    }
    tracking_.run(hits_);
    return tracking_;
  }

 private:
  PlainClustering clustering_;
  PlainTracking tracking_;
  std::vector<PlainHit> hits_;
};

void add_physics(benchmark::State& state, const std::string& prefix, const lhcb::Score& score,
                 lhcb::Category category) {
  state.counters[prefix + "efficiency"] = score[category].efficiency();
  state.counters[prefix + "clones"] = score[category].clone_rate();
  state.counters[prefix + "ghosts"] = score.ghost_rate();
  if (category == lhcb::Category::velo)
    state.counters[prefix + "long"] = score[lhcb::Category::long_tracks].efficiency();
}

/// The two searches differ by design, so the same answer means equal clusters and no worse physics.
bool compare(benchmark::State& state, const Sample& events, const std::vector<lhcb::EventResult>& results,
             Baseline& baseline) {
  lhcb::Score ours, theirs;
  bool same_clusters = true;
  for (std::size_t i = 0; i < std::min(events.truths.size(), results.size()); ++i) {
    const lhcb::EventResult plain = baseline.run(events.events[i]).result();
    same_clusters = same_clusters && plain.clusters == results[i].clusters;
    ours.add(events.truths[i], results[i]);
    theirs.add(events.truths[i], plain);
  }
  const auto category = events.truths.front().hits_only ? lhcb::Category::all : lhcb::Category::velo;
  add_physics(state, "", ours, category);
  add_physics(state, "baseline_", theirs, category);
  constexpr double chance = 0.003;
  return check(state, std::ranges::all_of(results, [](const auto& r) { return r.status == "ok"; }),
               "an event was flagged") &&
         check(state, same_clusters, "the numbers of clusters differ") &&
         check(state, ours[category].efficiency() >= theirs[category].efficiency() - chance,
               "the efficiency is lower") &&
         check(state, ours.ghost_rate() <= theirs.ghost_rate() + chance, "there are more ghosts");
}

void velo(benchmark::State& state, const Case& shape) {
  const bool on_device = common::Runtime::on_device();
  const std::size_t count = shape.batch * shape.streams;
  const Sample* events = sample(shape.source, count);
  if (events == nullptr) return state.SkipWithError("the data folder is absent");
  Batches<lhcb::Reconstructor> batches(events->events, shape.batch, shape.streams, lhcb::tracking_settings(),
                                       &events->geometry);
  Baseline baseline(events->geometry);
  const std::vector<lhcb::EventResult> results = batches.first().unpack();
  if (!compare(state, *events, results, baseline)) return;

  const int passes = on_device ? 10 : 1;
  const auto per_round = static_cast<double>(count * passes);
  const std::size_t baseline_events = std::min<std::size_t>(count, on_device ? 100 : 4000);
  Times resident, with_transfers, plain;
  std::map<std::string, Times> stages;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(resident.time([&] { batches.run(passes, false); }) / passes);
    plain.time([&] {
      for (std::size_t i = 0; i < baseline_events; ++i) benchmark::DoNotOptimize(&baseline.run(events->events[i]));
    });
    with_transfers.time([&] { batches.run(passes, true); });
    batches.time_stages(stages);
  }

  const auto batch = static_cast<double>(shape.batch);
  const auto memory = static_cast<double>(batches.first().working_memory().size());
  double clusters = 0;
  for (const lhcb::EventResult& result : results) clusters += result.clusters;
  auto& counters = state.counters;
  counters["events_per_s"] = per_round / resident.median();
  counters["events_per_s_with_transfers"] = per_round / with_transfers.median();
  counters["baseline_events_per_s"] = static_cast<double>(baseline_events) / plain.median();
  counters["speedup"] = counters["events_per_s"] / counters["baseline_events_per_s"];
  counters["clusters_per_event"] = clusters / batch;
  counters["bytes_per_cluster_of_capacity"] = memory / static_cast<double>(batches.first().capacities().clusters);
  counters["megabytes"] = memory * shape.streams / 1e6;
  counters["transfer_bytes_per_event"] = static_cast<double>(batches.first().transfer_bytes()) / batch;
  if (!on_device) counters["threads"] = batches.threads();
  for (auto& [stage, times] : stages) counters["ns_" + stage] = 1e9 * times.median() / batch;
}

const bool registered = [] {
  const bool on_device = common::Runtime::on_device();
  const auto add = [](const std::string& name, const Case& shape) {
    const std::string full =
        "velo/" + name + "/events:" + std::to_string(shape.batch) + "/streams:" + std::to_string(shape.streams);
    benchmark::RegisterBenchmark(full.c_str(), velo, shape)
        ->UseManualTime()
        ->Iterations(5)
        ->Unit(benchmark::kMillisecond);
  };
  // The usual batch is larger than the last-level cache in its input alone.
  const std::size_t usual = on_device ? 10000 : 4000;
  const auto add_usual = [&](const std::string& name, Source source, std::size_t batch) {
    if (on_device) add(name, {source, batch / 2, 4});
    add(name, {source, batch, 1});
  };
  add("toy_raw", {Source::toy_raw, 10 * usual, 1});
  add_usual("toy_raw", Source::toy_raw, usual);
  add("toy_raw", {Source::toy_raw, usual / 10, 1});
  add_usual("toy_hits", Source::toy_hits, usual);
  add_usual("lhcb_raw", Source::lhcb_raw, usual);
  add_usual("minbias", Source::minbias, usual);
  add_usual("bsphiphi", Source::bsphiphi, usual);
  add_usual("upgrade2", Source::upgrade2, usual / 5);
  return true;
}();

}  // namespace
}  // namespace bench
