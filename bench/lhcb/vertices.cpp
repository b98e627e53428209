// SPDX-License-Identifier: Apache-2.0
// What each finder of primary vertices costs the whole VELO pipeline, beside tracking alone on the same events.
#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "batches.hpp"
#include "common/stream.hpp"
#include "lhcb/reconstructor.hpp"
#include "lhcb/samples.hpp"
#include "lhcb/vertex_score.hpp"
#include "measure.hpp"

namespace bench {
namespace {

struct FinderCase {
  lhcb::Finder finder;
  std::size_t batch;  ///< events for each stream
  int streams;
};

bool check_vertices(benchmark::State& state, lhcb::Finder finder, const Sample& events,
                    const std::vector<lhcb::EventResult>& results, const std::vector<lhcb::EventResult>& alone) {
  lhcb::VertexScore score;
  for (std::size_t i = 0; i < std::min(events.truths.size(), results.size()); ++i) {
    score.add(events.truths[i].vertices, results[i].found[finder].vertices);
  }
  state.counters["efficiency"] = score.all().efficiency();
  state.counters["false_rate"] = score.false_rate();
  const auto is_ok = [&](const lhcb::EventResult& r) { return r.status == "ok" && r.found[finder].status == "ok"; };
  return check(state, std::ranges::all_of(results, is_ok), "an event was flagged") &&
         check(state, std::ranges::equal(results, alone, {}, &lhcb::EventResult::hits, &lhcb::EventResult::hits),
               "the tracks differ") &&
         check(state, score.all().efficiency() > 0.85 && score.false_rate() < 0.05, "the vertices are poor");
}

void velo_vertices(benchmark::State& state, const FinderCase& shape) {
  const std::size_t count = shape.batch * shape.streams;
  const Sample& events = *sample(Source::toy_raw, count);
  lhcb::Settings settings = lhcb::default_settings();
  settings.vertices.runs = {};
  Batches<lhcb::Reconstructor> tracking(events.events, shape.batch, shape.streams, settings, &events.geometry);
  settings.vertices.runs[shape.finder] = true;
  Batches<lhcb::Reconstructor> whole(events.events, shape.batch, shape.streams, settings, &events.geometry);
  if (!check_vertices(state, shape.finder, events, whole.first().unpack(), tracking.first().unpack())) return;

  const int passes = common::Runtime::on_device() ? 10 : 1;
  Times resident, with_transfers, tracking_resident, tracking_with_transfers;
  std::map<std::string, Times> stages;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(resident.time([&] { whole.run(passes, false); }) / passes);
    tracking_resident.time([&] { tracking.run(passes, false); });
    with_transfers.time([&] { whole.run(passes, true); });
    tracking_with_transfers.time([&] { tracking.run(passes, true); });
    whole.time_stages(stages);
  }

  const auto per_round = static_cast<double>(count * passes);
  auto& counters = state.counters;
  counters["events_per_s"] = per_round / resident.median();
  counters["events_per_s_with_transfers"] = per_round / with_transfers.median();
  counters["tracking_events_per_s"] = per_round / tracking_resident.median();
  counters["rate_lost"] = 1 - tracking_resident.median() / resident.median();
  counters["rate_lost_with_transfers"] = 1 - tracking_with_transfers.median() / with_transfers.median();
  for (auto& [stage, times] : stages) {
    if (stage.starts_with(name(shape.finder))) {
      counters["ns_" + stage] = 1e9 * times.median() / static_cast<double>(shape.batch);
    }
  }
}

const bool finders_registered = [] {
  const auto add = [](const FinderCase& shape) {
    const std::string full = "vertices/" + std::string(name(shape.finder)) + "/events:" + std::to_string(shape.batch) +
                             "/streams:" + std::to_string(shape.streams);
    benchmark::RegisterBenchmark(full.c_str(), velo_vertices, shape)
        ->UseManualTime()
        ->Iterations(5)
        ->Unit(benchmark::kMillisecond);
  };
  const bool on_device = common::Runtime::on_device();
  for (const lhcb::Finder finder : lhcb::finders) {
    if (on_device) add({finder, 5000, 4});
    add({finder, on_device ? 10000U : 4000U, 1});
  }
  return true;
}();

}  // namespace
}  // namespace bench
