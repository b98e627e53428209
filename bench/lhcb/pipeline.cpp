// SPDX-License-Identifier: Apache-2.0
// VELO tracking alone, beside the plain scalar baseline on one core. Both are scored against truth in the same run.
#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "harness/batches.hpp"
#include "lhcb/checks.hpp"
#include "lhcb/plain_velo.hpp"
#include "lhcb/work.hpp"

namespace bench {
namespace {

struct Case {
  Source source;
  std::size_t batch;  ///< events for each stream
  int streams;
};

void velo(benchmark::State& state, const Case& shape) {
  const std::size_t count = shape.batch * shape.streams;
  const Sample* events = sample(shape.source, count);
  if (events == nullptr) return state.SkipWithError("the data folder is absent");
  Batches<lhcb::Reconstructor> batches(events->events, shape.batch, shape.streams, lhcb::tracking_settings(),
                                       &events->geometry);
  const std::vector<lhcb::EventResult> results = batches.first().unpack();
  if (!check_tracks(state, shape.source, results)) return;

  PlainVelo baseline(events->geometry);
  const std::size_t baseline_events = std::min<std::size_t>(count, on_device() ? 50 : 500);
  const Trial plain = on_host([&] {
    for (std::size_t i = 0; i < baseline_events; ++i) baseline.run(events->events[i]);
  });
  const int passes = velo_passes(count);
  StageTimes stages;
  const auto [time, plain_time, with_transfers, with_input, staged] =
      medians_of(state, batches.passes(passes, Copies::none), plain, batches.passes(passes, Copies::both),
                 on_device() ? batches.passes(passes, Copies::input) : Trial(), batches.stages(stages));

  const VeloWork work(events->events, results);
  const auto batch = static_cast<double>(shape.batch);
  const auto memory = static_cast<double>(batches.first().working_memory().size());
  report(state, work.tracking.times(shape.streams), time, rate(baseline_events, plain_time));
  auto& counters = state.counters;
  counters["events_per_s"] = rate(count, time);
  counters["events_per_s_with_transfers"] = rate(count, with_transfers);
  if (on_device()) counters["events_per_s_with_input_copy"] = rate(count, with_input);
  counters["baseline_events_per_s"] = rate(baseline_events, plain_time);
  counters["clusters_per_event"] = static_cast<double>(work.clusters) / batch;
  counters["bytes_per_cluster_of_capacity"] =
      memory /
      static_cast<double>(std::max<std::size_t>(batches.first().capacity(reko::Quantity::hits), work.clusters));
  counters["megabytes"] = memory * shape.streams / 1e6;
  counters["transfer_bytes_per_event"] =
      static_cast<double>(batches.first().upload_bytes() + batches.first().download_bytes()) / batch;
  if (!on_device()) counters["threads"] = batches.threads();
  for (auto& [stage, times] : stages) counters["ns_" + stage] = 1e9 * times.median() / batch;
}

const bool registered = [] {
  const auto add_case = [](const std::string& name, const Case& shape) {
    add("velo/" + name + part("events", shape.batch) + part("streams", shape.streams), velo_rounds(shape.batch),
        benchmark::kMillisecond, [=](benchmark::State& state) { velo(state, shape); });
  };
  // The usual batch is larger than the last-level cache in its input alone.
  const std::size_t usual = on_device() ? 10000 : 4000;
  const auto add_usual = [&](const std::string& name, Source source, std::size_t batch) {
    if (on_device() && (source == Source::toy_raw || source == Source::lhcb_raw)) {
      add_case(name, {source, 28000, 2});  // as many events at once as Allen has
      add_case(name, {source, 14000, 4});
    }
    if (on_device()) add_case(name, {source, batch / 2, 4});
    add_case(name, {source, batch, 1});
  };
  add_case("toy_raw", {Source::toy_raw, 1, 1});
  add_case("toy_raw", {Source::toy_raw, 10 * usual, 1});
  add_usual("toy_raw", Source::toy_raw, usual);
  add_case("toy_raw", {Source::toy_raw, usual / 10, 1});
  add_usual("toy_hits", Source::toy_hits, usual);
  add_usual("lhcb_raw", Source::lhcb_raw, usual);
  add_usual("minbias", Source::minbias, usual);
  add_usual("bsphiphi", Source::bsphiphi, usual);
  add_usual("upgrade2", Source::upgrade2, usual / 5);
  return true;
}();

}  // namespace
}  // namespace bench
