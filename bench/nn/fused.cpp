// SPDX-License-Identifier: Apache-2.0
// The fused network: its UNet beside the same layer by layer, and the way from the toy's tracks to seeds.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <reko/nn.hpp>
#include <reko/vertex.hpp>
#include <string>
#include <vector>

#include "batches.hpp"
#include "lhcb/reconstructor.hpp"
#include "lhcb/samples.hpp"
#include "measure.hpp"
#include "nn/fused_support.hpp"
#include "nn/layered_pvfinder.hpp"
#include "nn/models.hpp"
#include "nn/vectors.hpp"

namespace bench::fused {
namespace {

namespace nn = reko::nn;
namespace test = reko::test;
using reko::PvGrid;
using test::Exec;
using test::Memory;

constexpr bool on_device = !reko::detail::is_host<Exec>;

/// Of the network as it is defined, and not as it is composed here.
double unet_macs(const test::ModelShape& shape) {
  const double n = shape.channels;
  return 2500 * shape.latent * n + (shape.join == nn::Join::concatenate ? 2950 : 2350) * n * n + 500 * n;
}

void fused_unet(benchmark::State& state, const test::ModelShape& shape, nn::Precision precision, std::size_t events) {
  const Exec exec;
  const auto model = test::seeded_model(shape.channels, shape.latent, shape.join);
  const std::size_t intervals = events * PvGrid::intervals;
  const std::size_t few = std::min<std::size_t>(intervals, 20000);  // the layers need 140 KB for an interval
  test::Pool pool;
  test::Random random(1);
  std::vector<float> values(intervals * shape.latent * PvGrid::interval_bins);
  for (float& value : values) value = test::between(random, 0, 1);
  const auto latent = pool.hold(values);
  const auto ours = pool.junk<float>(intervals * PvGrid::interval_bins);
  const auto theirs = pool.junk<float>(few * PvGrid::interval_bins);

  const test::Fused fused(model, precision);
  const test::LayeredUnet layers(model, few);
  const auto run_fused = [&] {
    nn::pvfinder_unet(exec, fused.network, latent, ours);
    exec.fence();
  };
  const auto run_layers = [&] {
    layers(exec, {latent, {few, shape.latent, PvGrid::interval_bins}}, {theirs, {few, 1, PvGrid::interval_bins}});
    exec.fence();
  };
  run_fused();
  run_layers();
  const double error = test::overall_error(test::read(ours), test::read(theirs));
  if (!check(state, error < (precision == nn::Precision::fp32 ? 1e-5 : 0.02), "the layers' output differs")) return;

  Times fused_times, layer_times;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(fused_times.time(run_fused));
    layer_times.time(run_layers);
  }
  const double per_second = static_cast<double>(intervals) / fused_times.median();
  state.counters["events_per_s"] = per_second / PvGrid::intervals;
  state.counters["nominal_gmac_per_s"] = 1e-9 * per_second * unet_macs(shape);
  state.counters["layers_events_per_s"] = static_cast<double>(few) / PvGrid::intervals / layer_times.median();
  state.counters["speedup"] = per_second * layer_times.median() / static_cast<double>(few);
}

/// What reko-lhcb's tracking finds in the first toy events.
const test::Segments<reko::LineStateFields>& toy_tracks(std::size_t count) {
  static test::Segments<reko::LineStateFields> tracks;
  if (tracks.size() >= count) return tracks;
  const Sample& events = *sample(Source::toy_raw, count);
  const Batches<lhcb::Reconstructor> tracking(events.events, count, 1, lhcb::tracking_settings(), &events.geometry);
  tracks.clear();
  for (const lhcb::EventResult& result : tracking.first().unpack()) {
    auto& own = tracks.emplace_back();
    for (const lhcb::Track& t : result.tracks) {
      own.push_back({t.x, t.y, t.z, t.tx, t.ty, t.var_position, t.cov_position_slope, t.var_slope, t.chi2, 0, 0,
                     t.fit_status == "ok" ? reko::FitStatus::ok : reko::FitStatus::not_finite});
    }
  }
  return tracks;
}

/// Each round takes `batch` other events of `count`. With 16 channels the weights are the shipped ones.
void tracks_to_seeds(benchmark::State& state, const test::ModelShape& shape, nn::Precision precision, std::size_t batch,
                     std::size_t count) {
  const Exec exec;
  const reko::PeakConfig peaks = lhcb::default_settings().vertices.peaks;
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
    exec.fence();
  };
  for (std::size_t first = 0; first + batch <= count; first += batch) run(first);
  if (!check(state, test::faults(status) == std::vector(batch, reko::Fault::ok), "an event was flagged")) return;

  auto checked = test::read(reko::Ragged<reko::TrackFeatureFields, Memory>(tracks.offsets, features));
  checked.resize(std::min<std::size_t>(count, !trained ? 4 : on_device ? 1000 : 200));
  const auto ours = fused.histograms(checked), exact = test::layered_pvfinder(model, checked);
  if (!check(state, test::overall_error(ours, exact) < 0.05, "the layers' output differs")) return;
  if (trained) {
    const test::Bf16Errors errors(ours, exact, peaks.threshold);
    state.counters["bins_off"] = errors.bins_off;
    state.counters["height_change"] = errors.height;
    state.counters["peaks_moved"] = errors.peaks_moved;
  }

  Times times;
  std::size_t first = 0;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(times.time([&] { run(first); }));
    first = first + 2 * batch > count ? 0 : first + batch;
  }
  state.counters["events_per_s"] = static_cast<double>(batch) / times.median();
  state.counters["median_us"] = 1e6 * times.median();
  state.counters["p99_us"] = 1e6 * times.quantile(0.99);
  state.counters["workspace_mb"] = 1e-6 * static_cast<double>(workspace.bytes());
}

const bool registered = [] {
  for (const test::ModelShape& shape : test::stored_models) {
    for (const nn::Precision precision : {nn::Precision::fp32, nn::Precision::bf16}) {
      const bool is_fast = nn::has_tensor_cores<Exec> == (precision == nn::Precision::bf16);
      if (!on_device && !is_fast) continue;
      const auto add = [&](const char* kind, std::size_t events, int rounds, const auto& run, auto... more) {
        const std::string full = std::string(kind) + "/channels:" + std::to_string(shape.channels) + "/" +
                                 name(precision) + "/events:" + std::to_string(events);
        benchmark::RegisterBenchmark(full.c_str(), run, shape, precision, events, more...)
            ->UseManualTime()
            ->Iterations(rounds)
            ->Unit(benchmark::kMicrosecond);
      };
      add("pvfinder_unet", on_device ? 500 : 20, 7, fused_unet);
      if (!is_fast) continue;
      if (on_device) add("pvfinder_unet", 5000, 7, fused_unet);
      const std::size_t events = on_device ? 10000 : 200;
      add("pvfinder_seeds", events, 7, tracks_to_seeds, events);
      add("pvfinder_seeds", 1, on_device ? 1000 : 200, tracks_to_seeds, std::size_t{on_device ? 1000 : 200});
    }
  }
  return true;
}();

}  // namespace
}  // namespace bench::fused
