// SPDX-License-Identifier: Apache-2.0
// From hits to fitted tracks and vertices in the toy's wide layout, at each pile-up. No original is part of the
// project, so there is no baseline.
#include <algorithm>
#include <cstddef>
#include <vector>

#include "harness/batches.hpp"
#include "silicon/settings.hpp"
#include "support/scoring/silicon/score.hpp"
#include "support/toys/silicon/layouts.hpp"
#include "support/toys/silicon/simulation.hpp"

namespace bench {
namespace {

void silicon_tracks(benchmark::State& state, std::size_t pile_up, std::size_t batch, int streams) {
  const silicon::Detector detector = silicon::built_in_layout();
  const silicon::Simulation simulation(detector, {.pile_up = static_cast<double>(pile_up)}, 22);
  std::vector<silicon::Truth> truths;
  std::vector<silicon::Hits> events;
  for (std::uint32_t i = 0; i < batch; ++i) {
    silicon::Event event = simulation.event(i);
    truths.push_back(std::move(event.truth).value_or(silicon::Truth{}));
    events.push_back(std::move(event.data));
  }
  Batches<silicon::Reconstructor> batches(events, batch, streams, silicon::Settings{}, detector);
  const std::vector<silicon::EventResult> results = batches.first().unpack();
  silicon::Score score;
  std::size_t hits = 0;
  for (std::size_t i = 0; i < batch; ++i) {
    score.add(truths[i], results[i], silicon::match(truths[i], results[i]));
    hits += events[i].size();
  }
  if (!check(state, score.trackml() > 0.5, "most tracks are lost")) return;

  const auto [time, finding, with_transfers] = medians_of(state, batches.passes(1, Copies::none), batches.stage("find"),
                                                          on_device() ? batches.passes(1, Copies::both) : Trial());
  auto& counters = state.counters;
  counters["items_per_s"] = rate(batch * streams, time);
  counters["finder_per_s"] = rate(batch, finding);
  if (on_device()) counters["items_per_s_with_transfers"] = rate(batch * streams, with_transfers);
  counters["hits"] = common::ratio(hits, batch);
  counters["bytes_per_hit"] = common::ratio(batches.first().working_memory().size(), hits);
  counters["score"] = score.trackml();
  counters["efficiency"] = 100 * score.primaries.rate();
  counters["stiff_efficiency"] = 100 * std::ranges::min(score.stiff_primaries, {}, &silicon::Share::rate).rate();
  counters["fakes"] = 100 * score.fakes.rate();
}

const bool registered_silicon = [] {
  const auto add_case = [](std::size_t pile_up, std::size_t batch, int streams) {
    add("silicon" + part("pile_up", pile_up) + part("events", batch), 3, benchmark::kMillisecond,
        [=](benchmark::State& state) { silicon_tracks(state, pile_up, batch, streams); });
  };
  for (const std::size_t pile_up : {20, 50, 200, 500, 1000})
    add_case(pile_up, (on_device() ? 3000 : 1000) / pile_up, on_device() ? 2 : 1);
  if (on_device()) add_case(200, 1, 1);
  return true;
}();

}  // namespace
}  // namespace bench
