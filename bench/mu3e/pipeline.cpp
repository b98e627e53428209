// SPDX-License-Identifier: Apache-2.0
// The selection from chunks to decisions, at three muon rates, beside the plain published one on one core.
#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include "harness/batches.hpp"
#include "harness/bus.hpp"
#include "harness/measure.hpp"
#include "mu3e/plain_selection.hpp"
#include "mu3e/samples.hpp"
#include "mu3e/settings.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/scoring/mu3e/score.hpp"

namespace bench {
namespace {

struct Case {
  std::string rate;    ///< muon stops a second
  std::size_t frames;  ///< for each stream
  int streams;
  bool with_tracks = false;
  bool scans = false;  ///< over max_score
};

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
  const PlainChunkResult plain = select_plainly({}, chunk.words);
  std::size_t different = 0;
  for (std::size_t i = 0; i < plain.frames.size(); ++i) different += ours.keeps(i) != plain.frames[i].kept() ? 1 : 0;
  return different <= 1;
}

/// A batch's frames as the items. docs/benchmarks.md has the formulae.
Work selection_work(const std::vector<mu3e::Chunk>& chunks, std::span<const mu3e::ChunkResult> results) {
  Work work;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& words = chunks[i % chunks.size()].words;
    const std::size_t frames = words.back(), hits = words[words.size() - 2 - 4 * frames];
    std::size_t triplets = 0;
    for (const reko::Index own : results[i].frames.triplets) triplets += own;
    work += Work(frames, 12 * hits + (16 + 31) * frames + 28 * results[i].tracks.size(), 329 * triplets);
  }
  return work;
}

void selection(benchmark::State& state, const Case& shape) {
  const double rate_of_stops = std::stod(shape.rate);
  constexpr std::size_t max_different = 1U << 19U;  // larger batches hold copies
  const std::size_t different = std::clamp<std::size_t>(shape.frames * shape.streams, 2048, max_different);
  const mu3e::SimulatedChunks& sample = mu3e_sample(rate_of_stops, different);
  const mu3e::SimulatedChunks& signal = mu3e_sample(rate_of_stops, different / 8, 1);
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

  std::vector<mu3e::Chunk> chunks = shape.frames == 1 ? single_frames(rate_of_stops, 1) : sample.chunks;
  for (mu3e::Chunk& chunk : chunks) chunk.wants_tracks = shape.with_tracks;
  const std::size_t batch = std::max<std::size_t>(1, chunks.size() * shape.frames / sample.truths.size());
  Batches<mu3e::Reconstructor> batches(chunks, batch, shape.streams, mu3e::Settings{});
  double frames = 0;
  std::size_t up = 0, down = 0, memory = 0;
  for (const auto& own : batches.all()) {
    frames += static_cast<double>(own->capacity(reko::Quantity::frames));
    up += own->upload_bytes();
    down += own->download_bytes();
    memory += own->working_memory().size();
  }
  const Work first = selection_work(chunks, batches.first().unpack());

  // Beyond 1e8 the published limits would spare it most frames.
  const bool busy = rate_of_stops > 1e8;
  const PlainSelectionConfig plain_config =
      busy ? PlainSelectionConfig{.max_triplets = 1U << 20U, .max_tracks = 1024} : PlainSelectionConfig{};
  const std::vector<mu3e::Chunk> plain_chunks =
      busy ? single_frames(rate_of_stops, on_device() ? 32 : 128)
           : std::vector(chunks.data(), chunks.data() + std::min<std::size_t>(batch, on_device() ? 4 : 64));
  double plain_frames = 0;
  for (const mu3e::Chunk& chunk : plain_chunks) plain_frames += chunk.words.back();
  const Trial plain = on_host([&] {
    for (const mu3e::Chunk& chunk : plain_chunks)
      benchmark::DoNotOptimize(select_plainly(plain_config, chunk.words, shape.with_tracks));
  });
  const int passes = on_device() ? 2 : 1;
  const auto [time, plain_time, with_transfers, bus_time] =
      medians_of(state, batches.passes(passes, Copies::none), plain,
                 on_device() ? batches.passes(passes, Copies::both) : Trial(), bus_copies(up, down, passes));

  report(state, first.times(frames / first.items), time, plain_frames / plain_time);
  counters["frames_per_s"] = frames / time;
  counters["baseline_frames_per_s"] = plain_frames / plain_time;
  counters["megabytes"] = static_cast<double>(memory) / 1e6;
  if (on_device()) {
    counters["frames_per_s_with_transfers"] = frames / with_transfers;
    counters["share_of_bus"] = bus_time / with_transfers;
  } else {
    counters["threads"] = batches.threads();
  }
}

const bool registered = [] {
  const auto add_case = [](const Case& shape) {
    add("mu3e/" + shape.rate + (shape.with_tracks ? "_with_tracks" : "") + part("frames", shape.frames) +
            part("streams", shape.streams),
        5, benchmark::kMillisecond, [=](benchmark::State& state) { selection(state, shape); });
  };
  add_case({"1e8", 1, 1});
  const int streams = on_device() ? 4 : 1;
  const std::size_t usual = on_device() ? 262144 : 131072;
  add_case({"1e8", usual, streams, false, on_device()});
  add_case({"1e8", usual, streams, true});
  add_case({"3e8", usual / 8, streams, false, on_device()});
  add_case({"1e9", usual / (on_device() ? 16 : 64), streams, false, on_device()});
  if (!on_device()) return true;
  add_case({"1e8", usual, 1});
  add_case({"1e8", 10 * usual, 1});
  return true;
}();

}  // namespace
}  // namespace bench
