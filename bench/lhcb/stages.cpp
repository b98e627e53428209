// SPDX-License-Identifier: Apache-2.0
// Each VELO kernel, timed within the pipeline on the toy's banks, beside that step of the baseline on one core.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "harness/batches.hpp"
#include "lhcb/checks.hpp"
#include "lhcb/plain_velo.hpp"
#include "lhcb/plain_vertices.hpp"
#include "lhcb/work.hpp"

namespace bench {
namespace {

/// An event that the baselines have been through, so that any step can run again.
struct PlainEvent {
  const lhcb::EventData* data;
  PlainVelo velo;
  PlainTracks tracks;  ///< Reko's
  std::vector<float> seeds;
};

using WorkOfStage = Work VeloWork::*;  // nvcc 13.0 warns of its own parentheses if this is spelled out below

struct Stage {
  const char* benchmark_name;
  const char* name;  ///< as the Reconstructor reports it
  WorkOfStage work;
  void (*baseline)(PlainEvent&);
};

void velo_stage(benchmark::State& state, const Stage& stage, std::size_t batch) {
  const Sample& events = *sample(Source::toy_raw, batch);
  Batches<lhcb::Reconstructor> batches(events.events, batch, 1, settings_with(lhcb::Finder::beamline),
                                       &events.geometry);
  const std::vector<lhcb::EventResult> results = batches.first().unpack();
  if (!check_vertices(state, lhcb::Finder::beamline, results)) return;
  state.counters.clear();

  std::vector<PlainEvent> plain;
  for (std::size_t i = 0; i < std::min<std::size_t>(batch, 100); ++i) {
    const PlainTracks tracks = rows_of(results[i].tracks);
    plain.push_back({&events.events[i], PlainVelo(events.geometry), tracks, plain_seeds(tracks)});
    plain.back().velo.run(events.events[i]);
  }
  const auto [time, plain_time] =
      medians_of(state, batches.stage(stage.name), on_host([&] { std::ranges::for_each(plain, stage.baseline); }));
  report(state, VeloWork(events.events, results).*stage.work, time, rate(plain.size(), plain_time));
}

const bool stages_registered = [] {
  const std::vector<Stage> stages{
      {"unpack/super_pixels", "decode", &VeloWork::decode,
       [](PlainEvent& e) { e.velo.clustering.decode(std::get<lhcb::RawEvent>(*e.data)); }},
      {"cluster/pixels", "cluster", &VeloWork::cluster, [](PlainEvent& e) { e.velo.clustering.cluster(e.velo.hits); }},
      {"find/sort_by_phi", "sort", &VeloWork::sort, [](PlainEvent& e) { e.velo.tracking.sort(e.velo.hits); }},
      {"find/search_by_triplet", "search", &VeloWork::search, [](PlainEvent& e) { e.velo.tracking.search(); }},
      {"filters/line", "fit", &VeloWork::fit, [](PlainEvent& e) { e.velo.tracking.fit(); }},
      {"vertex/beamline_seeds", "beamline_seeds", &VeloWork::beamline_seeds,
       [](PlainEvent& e) { e.seeds = plain_seeds(e.tracks); }},
      {"vertex/fit", "beamline_fit", &VeloWork::vertex_fit, [](PlainEvent& e) { plain_vertices(e.tracks, e.seeds); }}};
  const std::size_t usual = on_device() ? 1000 : 400;
  for (const Stage& stage : stages) {
    for (const std::size_t batch : {std::size_t{1}, usual, 10 * usual}) {
      add(stage.benchmark_name + part("events", batch), 5, benchmark::kMicrosecond,
          [=](benchmark::State& state) { velo_stage(state, stage, batch); });
    }
  }
  return true;
}();

}  // namespace
}  // namespace bench
