// SPDX-License-Identifier: Apache-2.0
// The fused network: its UNet beside the same layer by layer, and the way from the toy's tracks to seeds.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <reko/nn.hpp>
#include <reko/vertex.hpp>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/batches.hpp"
#include "harness/measure.hpp"
#include "harness/values.hpp"
#include "lhcb/samples.hpp"
#include "lhcb/settings.hpp"
#include "lhcb/work.hpp"
#include "nn/fused_support.hpp"
#include "nn/layered_pvfinder.hpp"
#include "nn/models.hpp"
#include "nn/vectors.hpp"
#include "support/app/lhcb/event.hpp"

namespace bench::fused {
namespace {

namespace nn = reko::nn;
namespace test = reko::test;
using reko::PvGrid;

/// Of the network as it is defined, and not as it is composed here.
double unet_macs(const test::ModelShape& shape) {
  const double n = shape.channels;
  return 2500 * shape.latent * n + (shape.join == nn::Join::concatenate ? 2950 : 2350) * n * n + 500 * n;
}

/// The UNet layer by layer, on random input.
struct Layers {
  static constexpr std::size_t most_intervals = reko::detail::is_host<Exec> ? 800 : 20000;  // each needs 140 KB
  std::size_t intervals;
  test::LayeredUnet unet;
  Array<float> latent, output;

  Layers(const nn::PvFinderModel& model, std::size_t events)
      : intervals(std::min(events * PvGrid::intervals, most_intervals)),
        unet(model, intervals),
        latent(random_values(intervals * model.latent_channels() * PvGrid::interval_bins)),
        output("output", intervals * PvGrid::interval_bins) {}

  [[nodiscard]] double events() const { return static_cast<double>(intervals) / PvGrid::intervals; }
  [[nodiscard]] Trial trial() const {
    return on_streams([this] {
      const auto channels = static_cast<int>(latent.size() / output.size());
      unet(Exec{}, {latent, {intervals, channels, PvGrid::interval_bins}},
           {output, {intervals, 1, PvGrid::interval_bins}});
    });
  }
};

/// The fused UNet and the layered one are each other's baseline.
void unet(benchmark::State& state, const test::ModelShape& shape, nn::Precision precision, std::size_t events,
          bool times_layers) {
  const auto model = test::seeded_model(shape.channels, shape.latent, shape.join);
  const std::size_t intervals = events * PvGrid::intervals;
  const Array<float> latent = random_values(intervals * shape.latent * PvGrid::interval_bins);
  const Array<float> output("output", intervals * PvGrid::interval_bins);
  const test::Fused fused(model, precision);
  const Layers layers(model, events);
  const Trial at_once = on_streams([&] { nn::pvfinder_unet(Exec{}, fused.network, latent, output); });
  const Trial by_layers = layers.trial();
  const double error = test::overall_error(read_ends({output.data(), layers.output.size()}), read_ends(layers.output));
  if (!check(state, error < (precision == nn::Precision::fp32 ? 1e-5 : 0.02), "the layers' output differs")) return;

  const auto [time, other_time] =
      times_layers ? medians_of(state, by_layers, at_once) : medians_of(state, at_once, by_layers);
  const Work work(events, sizeof(float) * (latent.size() + output.size()),
                  2 * static_cast<double>(intervals) * unet_macs(shape));
  report(state, work, time, layers.events() / other_time);
  state.counters["events_per_s"] = work.items / time;
  state.counters["nominal_gmac_per_s"] = 0.5e-9 * work.flops / time;
  state.counters["layers_events_per_s"] = layers.events() / (times_layers ? time : other_time);
  state.counters["channels"] = shape.channels;
}

/// What reko-lhcb's tracking finds in the first toy events.
const test::Segments<reko::LineStateFields>& toy_tracks(std::size_t count) {
  static test::Segments<reko::LineStateFields> tracks;
  if (tracks.size() >= count) return tracks;
  const Sample& events = *sample(Source::toy_raw, count);
  const Batches<lhcb::Reconstructor> tracking(events.events, count, 1, lhcb::tracking_settings(), &events.geometry);
  tracks.clear();
  for (const lhcb::EventResult& result : tracking.first().unpack()) {
    tracks.emplace_back(result.tracks.begin(), result.tracks.end());
  }
  return tracks;
}

/// Each round takes `batch` other events of `count`. With 16 channels the weights are the shipped ones.
void tracks_to_seeds(benchmark::State& state, const test::ModelShape& shape, nn::Precision precision, std::size_t batch,
                     std::size_t count) {
  const Exec exec;
  reko::PeakConfig peaks = lhcb::default_settings().vertices.peaks;
  peaks.max_intervals = reko::PvGrid::intervals;  // the default, whose workspace is below 16 MB
  const bool trained = shape.channels == 16;
  const auto model =
      trained ? lhcb::built_in_model()->network : test::seeded_model(shape.channels, shape.latent, shape.join);
  const test::Fused fused(model, precision);
  test::Pool pool;
  const auto& toy = toy_tracks(count);
  const auto tracks = pool.ragged<reko::LineStateFields>({toy.begin(), toy.begin() + static_cast<long>(count)});
  const auto features = pool.columns<reko::TrackFeatureFields>(tracks.rows.size());
  const auto offsets = test::read(tracks.offsets);
  const reko::VertexSeeds<Memory> seeds{pool.junk<reko::Index>(batch), pool.junk<float>(batch * 128)};
  const auto workspace = pool.workspace(nn::pvfinder_seeds_workspace_bytes(exec, {.events = batch}));
  const auto status = pool.status(batch);
  const auto run = [&](std::size_t first) {
    const std::size_t row = offsets[first], rows = offsets[first + batch] - row;
    const auto own = tracks.offsets.slice(first, batch + 1);
    reko::clear_status(exec, status);
    reko::compute_track_features(exec, {.grid_start = peaks.grid_start}, {own, tracks.rows.slice(row, rows)},
                                 features.slice(row, rows));
    nn::pvfinder_seeds(exec, peaks, fused.network, {own, features}, seeds, workspace, status);
  };
  for (std::size_t first = 0; first + batch <= count; first += batch) run(first);
  if (!check(state, test::faults(status) == std::vector(batch, reko::Fault::ok), "an event was flagged")) return;

  auto checked = test::read(reko::Ragged<reko::TrackFeatureFields, Memory>(tracks.offsets, features));
  checked.resize(std::min<std::size_t>(count, !trained ? 4 : on_device() ? 1000 : 200));
  const auto ours = fused.histograms(checked), exact = test::layered_pvfinder(model, checked);
  if (!check(state, test::overall_error(ours, exact) < 0.05, "the layers' output differs")) return;
  if (trained) {
    const test::Bf16Errors errors(ours, exact, peaks.threshold);
    state.counters["bins_off"] = errors.bins_off;
    state.counters["height_change"] = errors.height;
    state.counters["peaks_moved"] = errors.peaks_moved;
  }

  const Layers layers(model, batch);
  Timer timer;
  Times times;
  std::size_t first = 0;
  const Trial next_batch = [&] {
    first = first + 2 * batch > count ? 0 : first + batch;
    return times.add(timer.time([&] { run(first); }));
  };
  // Only a batch of one has so many rounds that the baseline would slow it.
  const double once = batch == 1 ? layers.trial()() : 0;
  const auto [time, in_turn] = medians_of(state, next_batch, batch == 1 ? Trial() : layers.trial());

  // The dense layers of each track, and the UNet of each interval that holds one.
  const double track_macs = 9 * 20 + 4 * 20 * 20 + 20 * shape.latent * PvGrid::interval_bins;
  Work work;
  for (const auto& event : std::span(toy).first(count)) {
    std::set<int> intervals;
    std::size_t inside = 0;
    for (const auto& track : event) {
      const float place = (track.z - peaks.grid_start) / PvGrid::interval_length;
      if (!(place >= 0 && place < PvGrid::intervals)) continue;
      intervals.insert(static_cast<int>(place));
      ++inside;
    }
    work +=
        Work(1, vertex_track_bytes * event.size(),
             2 * (static_cast<double>(inside) * track_macs + static_cast<double>(intervals.size()) * unet_macs(shape)));
  }
  const double share = static_cast<double>(batch) / work.items;
  report(state, work.times(share), time, layers.events() / std::max(once, in_turn));
  state.counters["events_per_s"] = rate(batch, time);
  state.counters["median_us"] = 1e6 * time;
  state.counters["p99_us"] = 1e6 * times.quantile(0.99);
  state.counters["workspace_mb"] = 1e-6 * static_cast<double>(workspace.bytes());
}

const bool registered = [] {
  const std::size_t usual = on_device() ? 500 : 20;
  for (std::size_t model = 0; model < test::stored_models.size(); ++model) {
    const test::ModelShape& shape = test::stored_models[model];
    add("nn_layered_unet" + part("model", model), 5, benchmark::kMillisecond,
        [=](benchmark::State& state) { unet(state, shape, nn::Precision::fp32, on_device() ? 500 : 10, true); });
    for (const nn::Precision precision : {nn::Precision::fp32, nn::Precision::bf16}) {
      const bool is_fast = nn::has_tensor_cores<Exec> == (precision == nn::Precision::bf16);
      if (!on_device() && !is_fast) continue;
      const std::string kind = part("channels", shape.channels) + "/" + name(precision);
      for (const std::size_t events : {std::size_t{1}, usual, 10 * usual}) {
        if (events > usual && !is_fast) continue;
        add("pvfinder_unet" + kind + part("events", events), 7, benchmark::kMicrosecond,
            [=](benchmark::State& state) { unet(state, shape, precision, events, false); });
      }
      if (!is_fast) continue;
      const std::size_t most = on_device() ? 10000 : 200, few = on_device() ? 1000 : 200;
      for (const std::size_t batch : {std::size_t{1}, most / 10, most}) {
        add("pvfinder_seeds" + kind + part("events", batch), batch == 1 ? static_cast<int>(few) : 7,
            benchmark::kMicrosecond,
            [=](benchmark::State& state) { tracks_to_seeds(state, shape, precision, batch, std::max(batch, few)); });
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace bench::fused
