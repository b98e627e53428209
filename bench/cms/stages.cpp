// SPDX-License-Identifier: Apache-2.0
// Unpacking and clustering as two kernels, with digis between them, beside those steps of the baseline on one core.
#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "cms/plain_strips.hpp"
#include "cms/samples.hpp"
#include "cms/settings.hpp"
#include "cms/work.hpp"
#include "harness/batches.hpp"
#include "support/app/cms/event.hpp"

namespace bench {
namespace {

void strip_stage(benchmark::State& state, bool unpacks, std::size_t batch) {
  const StripSample& sample = *strip_sample(StripSource::pile_up_70, batch);
  const auto event = [&](std::size_t i) -> const cms::EventData& { return sample.events[i % sample.events.size()]; };
  cms::Settings settings;
  settings.fused = false;
  Batches<cms::Reconstructor> batches(sample.events, batch, 1, settings);
  const std::vector<cms::EventResult> results = batches.first().unpack();

  PlainStrips baseline(sample.conditions, settings.clustering);
  std::vector<PlainStrips::Digis> digis(std::min<std::size_t>(batch, on_device() ? 4 : 16));
  const std::size_t modules = sample.conditions.modules.size();
  Work work;
  for (std::size_t i = batch; i-- > 0;) {
    PlainStrips::Digis& own = digis[i % digis.size()];
    baseline.unpack(std::get<cms::FedEvent>(event(i)), own);
    const std::size_t digi_bytes = 4 * (own.rows.size() + modules);
    work += unpacks ? Work(1, input_bytes(event(i)) + digi_bytes, 0) : clustering_work(digi_bytes, results[i], modules);
    if (i >= digis.size()) continue;
    baseline.cluster(own);
    if (!check(state, baseline.gave(results[i]), "the clusters differ from the baseline's")) return;
  }

  const Trial plain = on_host([&] {
    for (std::size_t i = 0; i < digis.size(); ++i) {
      unpacks ? baseline.unpack(std::get<cms::FedEvent>(event(i)), digis[i]) : baseline.cluster(digis[i]);
    }
  });
  const auto [time, plain_time] = medians_of(state, batches.stage(unpacks ? "unpack" : "cluster"), plain);
  report(state, work, time, rate(digis.size(), plain_time));
}

const bool stages_registered = [] {
  const std::size_t usual = on_device() ? 32 : 8;
  for (const bool unpacks : {true, false}) {
    for (const std::size_t batch : {std::size_t{1}, usual, 10 * usual}) {
      add((unpacks ? "unpack/fed_buffers" : "cluster/strip_digis") + part("events", batch), 5, benchmark::kMicrosecond,
          [=](benchmark::State& state) { strip_stage(state, unpacks, batch); });
    }
  }
  return true;
}();

}  // namespace
}  // namespace bench
