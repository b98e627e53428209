// SPDX-License-Identifier: Apache-2.0
// The strip pipeline from FED buffers to clusters, beside the plain one-pass baseline on one core, and the bus.
#include <algorithm>
#include <cstddef>
#include <string>

#include "cms/plain_strips.hpp"
#include "cms/samples.hpp"
#include "cms/settings.hpp"
#include "cms/work.hpp"
#include "harness/batches.hpp"
#include "harness/bus.hpp"
#include "harness/measure.hpp"
#include "support/app/cms/event.hpp"

namespace bench {
namespace {

struct Case {
  StripSource source;
  std::size_t batch;  ///< events for each stream
  int streams;
  bool fused = true;
};

void strips(benchmark::State& state, const Case& shape) {
  const std::size_t count = shape.batch * shape.streams;
  const StripSample* sample = strip_sample(shape.source, count);
  if (sample == nullptr) return state.SkipWithError("the data folder is absent");
  cms::Settings settings;
  settings.fused = shape.fused;
  Batches<cms::Reconstructor> batches(sample->events, shape.batch, shape.streams, settings);

  PlainStrips baseline(sample->conditions, settings.clustering);
  const auto run_baseline = [&](std::size_t i) {
    baseline.run(std::get<cms::FedEvent>(sample->events[i % sample->events.size()]));
  };
  const std::size_t baseline_events = std::min<std::size_t>(shape.batch, on_device() ? 2 : 64);
  double clusters = 0;
  Work work;
  {
    const std::vector<cms::EventResult> results = batches.first().unpack();
    for (std::size_t i = 0; i < results.size(); ++i) {
      clusters += static_cast<double>(results[i].clusters.size());
      work += clustering_work(input_bytes(sample->events[i % sample->events.size()]), results[i],
                              sample->conditions.modules.size());
    }
    for (std::size_t k = 0; k < baseline_events; ++k) {
      const std::size_t i = (k + 1) * shape.batch / baseline_events - 1;
      run_baseline(i);
      if (!check(state, baseline.gave(results[i]), "the clusters differ from the baseline's")) return;
    }
  }

  std::size_t up = 0, down = 0, memory = 0;
  for (const auto& own : batches.all()) {
    up += own->upload_bytes();
    down += own->download_bytes();
    memory += own->working_memory().size();
  }
  const int passes = on_device() ? static_cast<int>(std::clamp<std::size_t>(512 / count, 4, 32)) : 1;
  constexpr std::size_t bus_events = 32;  // a copy of this many runs at the full rate, whatever the batch
  constexpr int bus_passes = 8;
  const Trial plain = on_host([&] {
    for (std::size_t i = 0; i < baseline_events; ++i) run_baseline(i);
  });
  const auto [time, plain_time, with_transfers, bus_time] =
      medians_of(state, batches.passes(passes, Copies::none), plain, batches.passes(passes, Copies::both),
                 bus_copies(up * bus_events / count, down * bus_events / count, bus_passes));

  const auto events = static_cast<double>(count);
  report(state, work.times(shape.streams), time, rate(baseline_events, plain_time));
  auto& counters = state.counters;
  counters["events_per_s"] = events / time;
  counters["events_per_s_with_transfers"] = events / with_transfers;
  counters["baseline_events_per_s"] = rate(baseline_events, plain_time);
  counters["clusters_per_event"] = clusters / static_cast<double>(shape.batch);
  counters["megabytes_per_event"] = static_cast<double>(memory) / events / 1e6;
  counters["megabytes_up"] = static_cast<double>(up) / events / 1e6;
  counters["megabytes_down"] = static_cast<double>(down) / events / 1e6;
  if (on_device()) {
    counters["bus_events_per_s"] = rate(bus_events, bus_time);
    counters["share_of_bus"] = counters["events_per_s_with_transfers"] / counters["bus_events_per_s"];
  } else {
    counters["threads"] = batches.threads();
  }
}

const bool registered = [] {
  const auto add_case = [](const std::string& name, const Case& shape) {
    add("strips/" + name + part("events", shape.batch) + part("streams", shape.streams), 5, benchmark::kMillisecond,
        [=](benchmark::State& state) { strips(state, shape); });
  };
  const std::size_t usual = 64;
  const int streams = on_device() ? 4 : 1;
  for (const std::size_t batch : {1, 4, 16, 32, 64}) {
    for (const int count : on_device() ? std::vector{1, 2, 4, 8} : std::vector{1}) {
      add_case("pile_up_70", {StripSource::pile_up_70, batch, count});
    }
  }
  add_case("pile_up_70", {StripSource::pile_up_70, on_device() ? 10 * usual : 160, 1});
  add_case("pile_up_70_two_steps", {StripSource::pile_up_70, usual, streams, false});
  add_case("pile_up_200", {StripSource::pile_up_200, usual / 2, streams});
  add_case("cms_event", {StripSource::cms_event, usual, streams});
  return true;
}();

}  // namespace
}  // namespace bench
