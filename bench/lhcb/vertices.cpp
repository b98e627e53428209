// SPDX-License-Identifier: Apache-2.0
// What each finder of primary vertices costs the whole VELO pipeline, beside tracking alone on the same events.
// The baseline, for both, is the plain tracking and the plain beam-line finder on one core.
#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "harness/batches.hpp"
#include "lhcb/checks.hpp"
#include "lhcb/plain_velo.hpp"
#include "lhcb/plain_vertices.hpp"
#include "lhcb/work.hpp"

namespace bench {
namespace {

struct FinderCase {
  lhcb::Finder finder;
  std::size_t batch;  ///< events for each stream
  int streams;
};

void velo_vertices(benchmark::State& state, const FinderCase& shape) {
  const std::size_t count = shape.batch * shape.streams;
  const Sample& events = *sample(Source::toy_raw, count);
  Batches<lhcb::Reconstructor> tracking(events.events, shape.batch, shape.streams, lhcb::tracking_settings(),
                                        &events.geometry);
  Batches<lhcb::Reconstructor> whole(events.events, shape.batch, shape.streams, settings_with(shape.finder),
                                     &events.geometry);
  const std::vector<lhcb::EventResult> results = whole.first().unpack();
  if (!check_vertices(state, shape.finder, results)) return;

  PlainVelo baseline(events.geometry);
  const std::size_t baseline_events = std::min<std::size_t>(shape.batch, on_device() ? 50 : 500);
  std::vector<PlainTracks> tracks(baseline_events);
  for (std::size_t i = 0; i < baseline_events; ++i) tracks[i] = rows_of(results[i].tracks);
  const Trial plain = on_host([&] {
    for (std::size_t i = 0; i < baseline_events; ++i) {
      baseline.run(events.events[i]);
      plain_vertices(tracks[i], plain_seeds(tracks[i]));
    }
  });
  const int passes = velo_passes(count);
  StageTimes stages;
  const auto [time, tracking_time, with_transfers, tracking_with_transfers, plain_time, staged] = medians_of(
      state, whole.passes(passes, Copies::none), tracking.passes(passes, Copies::none),
      whole.passes(passes, Copies::both), tracking.passes(passes, Copies::both), plain, whole.stages(stages));

  const VeloWork parts(events.events, results, shape.finder);
  Work work = parts.tracking;
  work += Work(0, 40 * parts.vertices, parts.beamline_seeds.flops + parts.vertex_fit.flops);
  report(state, work.times(shape.streams), time, rate(baseline_events, plain_time));
  auto& counters = state.counters;
  counters["events_per_s"] = rate(count, time);
  counters["events_per_s_with_transfers"] = rate(count, with_transfers);
  counters["tracking_events_per_s"] = rate(count, tracking_time);
  counters["rate_lost"] = 1 - tracking_time / time;
  counters["rate_lost_with_transfers"] = 1 - tracking_with_transfers / with_transfers;
  for (auto& [stage, times] : stages) {
    if (stage.starts_with(name(shape.finder))) {
      counters["ns_" + stage] = 1e9 * times.median() / static_cast<double>(shape.batch);
    }
  }
}

const bool finders_registered = [] {
  const auto add_case = [](const FinderCase& shape) {
    add("vertices/" + std::string(name(shape.finder)) + part("events", shape.batch) + part("streams", shape.streams),
        velo_rounds(shape.batch), benchmark::kMillisecond,
        [=](benchmark::State& state) { velo_vertices(state, shape); });
  };
  const std::size_t most = on_device() ? 10000 : 4000;
  for (const lhcb::Finder finder : lhcb::finders) {
    for (const std::size_t batch : {std::size_t{1}, most / 10, most}) add_case({finder, batch, 1});
    if (on_device()) add_case({finder, 5000, 4});
  }
  return true;
}();

}  // namespace
}  // namespace bench
