// SPDX-License-Identifier: Apache-2.0
// A Pb-Pb time frame at 50 kHz with distortions, from pads and times to tracks with t0, dE/dx, ITS and TRD.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "alice/one_core.hpp"
#include "alice/settings.hpp"
#include "harness/batches.hpp"
#include "harness/measure.hpp"
#include "support/app/alice/event.hpp"
#include "support/app/alice/seams.hpp"
#include "support/app/alice/slicer.hpp"
#include "support/scoring/alice/score.hpp"
#include "support/toys/alice/simulation_frames.hpp"

namespace bench {
namespace {

/// All slices are on the device at once, each on a stream of its own.
void tpc_frame(benchmark::State& state, std::size_t microseconds) {
  constexpr std::uint64_t seed = 7;
  const alice::FrameConfig config{.length = static_cast<double>(microseconds),
                                  .distortions = alice::max_distortions,
                                  .threads = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()))};
  alice::Settings settings;
  settings.drift_velocity = static_cast<float>(alice::drift_velocity_of(settings.run));
  settings.calibration = std::make_shared<alice::Calibration>(alice::simulate_calibration(config, seed).value());

  std::vector<alice::Clusters> slices;
  std::vector<alice::SlicePlace> places;
  alice::Slicer slicer({}, settings.drift_velocity, [&](alice::Slice&& slice) {
    slices.push_back(std::move(slice.data));
    places.push_back(std::move(slice.place));
  });
  alice::SimulatedEvent frame = alice::simulate_frame(config, seed);
  slicer.add({.hits = std::move(frame.clusters)});
  const auto clusters = static_cast<double>(slicer.finish().clusters);
  Batches<alice::Reconstructor> batches(slices, 1, static_cast<int>(slices.size()), settings);

  reko::SeamJoiner seams;
  alice::EventResult tracks;
  Work work;
  double sliced = 0, memory = 0;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    alice::Reconstructor& own = *batches.all()[i];
    const std::vector<alice::EventResult> results = own.unpack();
    work += tpc_work(slices[i], results.front());
    alice::append_to_frame(tracks, alice::take_slice(seams, slices[i], places[i], results.front()), places[i]);
    sliced += static_cast<double>(places[i].clusters);
    memory += static_cast<double>(own.working_memory().size() + own.upload_bytes());
  }
  alice::Score score;
  score.add(frame.truth, tracks);
  const alice::Tally tally = score.headline();
  if (!check(state, tally.efficiency() > 0.97 && tally.fake_rate() < 0.03, "the tracks are too poor")) return;

  const OneCore baseline = tpc_on_one_core(slices.front(), settings);
  if (!check(state, baseline.agrees, "one host core finds other tracks")) return;

  const int passes = on_device() ? 4 : 1;
  StageTimes stages;
  const auto [time, with_transfers, staged] =
      medians_of(state, batches.passes(passes, Copies::none),
                 on_device() ? batches.passes(passes, Copies::both) : Trial(), batches.stages(stages));

  report(state, work, time, baseline.clusters_per_s);
  const auto collisions = static_cast<double>(frame.truth.collisions.size());
  auto& counters = state.counters;
  counters["efficiency"] = 100 * tally.efficiency();
  counters["collisions_per_s"] = collisions / time;
  if (on_device()) counters["collisions_per_s_with_transfers"] = collisions / with_transfers;
  counters["clusters_per_collision"] = clusters / collisions;
  counters["overlap"] = sliced / clusters - 1;
  counters["bytes_per_cluster"] = memory / sliced;
  for (auto& [stage, times] : stages) {
    counters["ns_" + stage] = 1e9 * times.median() / static_cast<double>(places.front().clusters);
  }
}

const bool frames_registered = [] {
  const int rounds = on_device() ? 5 : 1;
  add("tpc_frame/us:250", rounds, benchmark::kMillisecond, [](benchmark::State& state) { tpc_frame(state, 250); });
  if (!on_device()) return true;
  add_last("tpc_frame", "tpc_frame/us:1800", rounds, benchmark::kMillisecond,  // slow to simulate
           [](benchmark::State& state) { tpc_frame(state, 1800); });
  return true;
}();

}  // namespace
}  // namespace bench
