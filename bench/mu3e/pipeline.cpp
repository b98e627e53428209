// SPDX-License-Identifier: Apache-2.0
// The selection from chunks to decisions, at three muon rates, beside the plain published one on one core.
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>

#include "all_cores.hpp"
#include "batches.hpp"
#include "bus.hpp"
#include "measure.hpp"
#include "mu3e/plain_selection.hpp"
#include "mu3e/reconstructor.hpp"
#include "mu3e/score.hpp"
#include "mu3e/simulation.hpp"

namespace bench {
namespace {

constexpr std::uint64_t seed = 2028;  // the settings were tuned on 1

struct Case {
  std::string rate;    ///< muon stops a second
  std::size_t frames;  ///< for each stream
  int streams;
  bool with_tracks = false;
  bool scans = false;  ///< over max_score
};

mu3e::SimulatedChunks simulated(const mu3e::SimulationConfig& config, std::size_t frames) {
  const std::size_t share = std::max<std::size_t>(frames / 16, 1);
  std::vector<mu3e::SimulatedChunks> parts(frames / share);
  on_all_cores(parts.size(), [&](std::size_t i) { parts[i] = mu3e::simulate_chunks(config, seed, i * share, share); });
  mu3e::SimulatedChunks all;
  for (mu3e::SimulatedChunks& part : parts) {
    std::ranges::move(part.chunks, std::back_inserter(all.chunks));
    std::ranges::move(part.truths, std::back_inserter(all.truths));
  }
  return all;
}

std::vector<mu3e::ChunkResult> results_of(const std::vector<mu3e::Chunk>& chunks, const mu3e::Settings& settings) {
  return Batches<mu3e::Reconstructor>(chunks, chunks.size(), 1, settings).first().unpack();
}

mu3e::Score score_of(const mu3e::SimulatedChunks& sample, const mu3e::Settings& settings) {
  mu3e::Score score;
  score.has_tracks = false;
  score.add(sample.truths, results_of(sample.chunks, settings));
  return score;
}

/// With the published cuts, both must keep the same frames, but for those at the edge of a cut.
bool agrees_with_baseline(const mu3e::Chunk& chunk) {
  const mu3e::ChunkResult ours = results_of({chunk}, {.published = true}).front();
  const mu3e::ChunkResult plain = select_plainly({}, chunk.words);
  std::size_t different = 0;
  for (std::size_t i = 0; i < plain.frames.size(); ++i)
    different += ours.frames.at(i).kept() != plain.frames[i].kept() ? 1 : 0;
  return different <= 1;
}

void selection(benchmark::State& state, const Case& shape) {
  const bool on_device = common::Runtime::on_device();
  const double rate = std::stod(shape.rate);
  constexpr std::size_t most_different = 1U << 19U;  // larger batches hold copies
  mu3e::SimulatedChunks sample = simulated({.rate = rate}, std::min(shape.frames * shape.streams, most_different));
  const mu3e::SimulatedChunks signal = simulated({.rate = rate, .signal = 1}, sample.truths.size() / 8);
  if (!check(state, agrees_with_baseline(signal.chunks.front()), "the decisions differ from the baseline's")) return;
  auto& counters = state.counters;
  const auto add_physics = [&](const std::string& name, const mu3e::Settings& settings) {
    counters["signal_kept" + name] = 100 * score_of(signal, settings).signal.share();
    const mu3e::Score ordinary = score_of(sample, settings);
    counters["ordinary_kept" + name] = 100 * ordinary.ordinary.share();
    counters["hits_per_frame"] = static_cast<double>(ordinary.hits) / static_cast<double>(ordinary.frames);
  };
  add_physics("", {});
  if (shape.scans) {
    for (const int limit : {20, 30, 50})
      add_physics("_at_" + std::to_string(limit), {.max_score = static_cast<float>(limit)});
    add_physics("_published", {.published = true});
  }

  for (mu3e::Chunk& chunk : sample.chunks) chunk.wants_tracks = shape.with_tracks;
  const std::size_t chunks = sample.chunks.size() * shape.frames / sample.truths.size();
  Batches<mu3e::Reconstructor> batches(sample.chunks, chunks, shape.streams, mu3e::Settings{});
  double frames = 0;
  std::size_t up = 0, down = 0, memory = 0;
  for (const auto& own : batches.all()) {
    frames += static_cast<double>(own->capacities().frames);
    up += own->upload_bytes();
    down += own->download_bytes();
    memory += own->working_memory().size();
  }
  std::optional<Bus> bus;
  if (on_device) bus.emplace(up, down);

  // Beyond 1e8 the published limits would spare it most frames. Without them it is so slow that it is timed once.
  const PlainSelectionConfig plain_config =
      rate > 1e8 ? PlainSelectionConfig{.max_triplets = 1U << 20U, .max_tracks = 1024} : PlainSelectionConfig{};
  const auto plain_chunks = std::span(sample.chunks).first(rate > 1e8 ? 1 : on_device ? 4 : sample.chunks.size() / 4);
  double plain_frames = 0;
  for (const mu3e::Chunk& chunk : plain_chunks) plain_frames += chunk.words.back();
  const int passes = on_device ? 2 : 1;
  Times resident, with_transfers, plain, copies;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(resident.time([&] { batches.run(passes, false); }) / passes);
    if (rate <= 1e8 || plain.empty())
      plain.time([&] {
        for (const mu3e::Chunk& chunk : plain_chunks)
          benchmark::DoNotOptimize(select_plainly(plain_config, chunk.words, shape.with_tracks));
      });
    if (!bus) continue;
    with_transfers.time([&] { batches.run(passes, true); });
    copies.time([&] { bus->run(passes); });
  }

  counters["frames_per_s"] = frames * passes / resident.median();
  counters["baseline_frames_per_s"] = plain_frames / plain.median();
  counters["speedup"] = counters["frames_per_s"] / counters["baseline_frames_per_s"];
  counters["megabytes"] = static_cast<double>(memory) / 1e6;
  if (bus) {
    counters["frames_per_s_with_transfers"] = frames * passes / with_transfers.median();
    counters["share_of_bus"] = copies.median() / with_transfers.median();
  } else {
    counters["threads"] = batches.threads();
  }
}

const bool registered = [] {
  const bool on_device = common::Runtime::on_device();
  const auto add = [](const Case& shape) {
    const std::string name = "mu3e/" + shape.rate + (shape.with_tracks ? "_with_tracks" : "") +
                             "/frames:" + std::to_string(shape.frames) + "/streams:" + std::to_string(shape.streams);
    benchmark::RegisterBenchmark(name.c_str(), selection, shape)
        ->UseManualTime()
        ->Iterations(5)
        ->Unit(benchmark::kMillisecond);
  };
  const int streams = on_device ? 4 : 1;
  const std::size_t usual = on_device ? 262144 : 131072;
  add({"1e8", usual, streams, false, on_device});
  add({"1e8", usual, streams, true});
  add({"3e8", usual / 8, streams, false, on_device});
  add({"1e9", usual / (on_device ? 16 : 64), streams, false, on_device});
  if (!on_device) return true;
  add({"1e8", usual, 1});
  add({"1e8", 10 * usual, 1});
  return true;
}();

}  // namespace
}  // namespace bench
