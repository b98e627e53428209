// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <future>
#include <limits>
#include <random>
#include <reko/nn.hpp>
#include <reko/vertex/compute_track_features.hpp>
#include <span>
#include <stdexcept>
#include <vector>

#include "nn/fused_support.hpp"
#include "nn/layered_pvfinder.hpp"
#include "nn/models.hpp"
#include "nn/own_instance.hpp"
#include "nn/vectors.hpp"
#include "support/catch.hpp"
#include "vertex/vertex_support.hpp"

namespace reko::test {
namespace {

using nn::Join;
using nn::Precision;
using FeatureRows = std::vector<Row<TrackFeatureFields>>;

constexpr float no_number = std::numeric_limits<float>::quiet_NaN();

/// Tracks of the VELO's slopes and errors, from a vertex at z.
void add_vertex_tracks(FeatureRows& tracks, Random& random, float z, std::size_t count) {
  std::normal_distribution<float> normal;
  for (const std::size_t end = tracks.size() + count; tracks.size() < end;) {
    const float slope = 1 / std::sinh(between(random, 1.8F, 4.5F)), phi = between(random, 0, 6.283F);
    const float error = between(random, 0.03F, 0.07F);
    const auto features = track_features({}, {.x = error * normal(random),
                                              .y = error * normal(random),
                                              .z = z,
                                              .tx = slope * std::cos(phi),
                                              .ty = slope * std::sin(phi),
                                              .var_position = error * error,
                                              .cov_position_slope = 0,
                                              .var_slope = 0,
                                              .chi2 = 0,
                                              .ndf = 0,
                                              .backward = 0,
                                              .status = FitStatus::ok});
    if (!std::isnan(features.z)) tracks.push_back(features);
  }
}

FeatureRows tracks_from(float z, std::size_t count, unsigned seed = 1) {
  Random random(seed);
  FeatureRows tracks;
  add_vertex_tracks(tracks, random, z, count);
  return tracks;
}

Segments<TrackFeatureFields> pile_up_events(std::size_t count, std::size_t vertices, unsigned seed) {
  Random random(seed);
  Segments<TrackFeatureFields> events(count);
  for (FeatureRows& tracks : events) {
    for (std::size_t v = 0; v < vertices; ++v) {
      add_vertex_tracks(tracks, random, between(random, -100, 300), 5 + below(random, 70));
    }
    std::ranges::shuffle(tracks, random);
  }
  return events;
}

nn::PvFinderModel shipped_model() {
  const std::string bytes = checkout_file("examples/lhcb/models/pvfinder_toy.safetensors");
  return nn::read_pvfinder({"pvfinder_toy.safetensors", bytes});
}

TEST_CASE("The fused network equals PyTorch") {
  for (const ModelShape& shape : stored_models) {
    CAPTURE(shape.channels);
    const auto model = seeded_model(shape.channels, shape.latent, shape.join);
    const auto expected = stored_histogram(shape);
    CHECK(relative_error(Fused(model, Precision::fp32).histograms({stored_tracks()}), expected) < 1e-4);

    const auto rounded = Fused(model, Precision::bf16).histograms({stored_tracks()});
    const Bf16Errors errors(rounded, expected, 0.002F);
    CAPTURE(errors.bins_off, errors.height, errors.peaks_moved, errors.peaks);
    CHECK(errors.bins_off < 0.01);  // untrained weights give no peaks whose place could be kept
    CHECK(errors.height < 0.02);
    CHECK(overall_error(rounded, expected) < 0.02);
    CHECK(overall_error(rounded, expected) > 1e-4);
    if constexpr (nn::has_tensor_cores<Exec>) {
      CHECK(overall_error(rounded, Fused(model).histograms({stored_tracks()})) < 0.004);
    }
  }
}

TEST_CASE("BF16 keeps the peaks of a trained model") {
  const auto model = shipped_model();
  const auto events = pile_up_events(12, 20, 5);
  const Bf16Errors errors(Fused(model, Precision::bf16).histograms(events),
                          Fused(model, Precision::fp32).histograms(events), PeakConfig{}.threshold);
  CAPTURE(errors.bins_off, errors.height, errors.peaks_moved);
  CHECK(errors.peaks > 150);
  CHECK(errors.are_tolerated());
}

TEST_CASE("The fused UNet equals the layers, for any shape and for impulses at the ends") {
  Random random(2);
  for (const ModelShape shape :
       {ModelShape{1, 1, Join::add}, ModelShape{16, 8, Join::concatenate}, ModelShape{17, 3, Join::none},
        ModelShape{32, 4, Join::add}, ModelShape{33, 5, Join::concatenate}, ModelShape{64, 4, Join::none}}) {
    CAPTURE(shape.channels);
    const auto model = seeded_model(shape.channels, shape.latent, shape.join);
    const std::size_t size = shape.latent * PvGrid::interval_bins;
    std::vector<float> latent(3 * size);
    latent[0] = latent[2 * size - 1] = 1;
    for (std::size_t i = 2 * size; i < 3 * size; ++i) latent[i] = between(random, -1, 2);
    const auto expected = layered_unet(model, latent);
    CHECK(relative_error(Fused(model, Precision::fp32).unet(latent), expected) < 1e-4);
    CHECK(overall_error(Fused(model, Precision::bf16).unet(latent), expected) < 0.02);
  }
}

TEST_CASE("Fused equals layer by layer for any number of tracks in an interval") {
  const auto model = seeded_model(4, 3, Join::add);
  const Fused exact(model, Precision::fp32), rounded(model, Precision::bf16), twin(model);
  for (const std::size_t count : {1, 3, 8, 16, 17, 31, 32, 33, 129, 300}) {
    CAPTURE(count);
    auto tracks = tracks_from(5, count);
    for (auto& track : tracks) track.z = std::clamp(track.z, 3.0F, 7.0F);
    CHECK(relative_error(exact.histograms({tracks}), layered_pvfinder(model, {tracks})) < 1e-4);
    CHECK(overall_error(rounded.histograms({tracks}), twin.histograms({tracks})) < 0.004);
  }
}

TEST_CASE("Skipping an interval without tracks changes no bit") {
  const auto model = seeded_model(5, 2, Join::concatenate);
  auto unusable = tracks_from(0, 6);
  const float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> off_the_grid{no_number, infinity, -infinity, -102.5F, 302.5F, 3e38F};
  for (std::size_t i = 0; i < unusable.size(); ++i) unusable[i].z = off_the_grid[i];
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    const Fused fused(model, precision);
    const auto of_zeros = fused.unet(std::vector<float>(2 * PvGrid::bins));
    CHECK(std::ranges::min(of_zeros) > 0);
    CHECK(fused.histograms(Segments<TrackFeatureFields>(1)) == of_zeros);
    CHECK(fused.histograms({unusable}) == of_zeros);
    CHECK(fused.histograms({}).empty());
    CHECK(fused.unet({}).empty());
  }
}

TEST_CASE("An event's histogram ignores its batch, and to rounding the order of its tracks") {
  const auto model = seeded_model(4, 4, Join::none);
  auto events = pile_up_events(1, 30, 3);  // more intervals with tracks than an event has teams
  events.resize(70);
  events[40] = tracks_from(20, 9);
  events.back() = events.front();
  std::ranges::shuffle(events.front(), Random(4));
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    const Fused fused(model, precision);
    const auto alone = fused.histograms({events.back()});
    const auto all = fused.histograms(events);
    CHECK(std::vector<float>(all.end() - PvGrid::bins, all.end()) == alone);
    CHECK(overall_error(all, alone) < (precision == Precision::fp32 ? 1e-5 : 0.004));
  }
}

TEST_CASE("Threads with their own streams share a fused network") {
  const auto model = seeded_model(4, 2, Join::concatenate);
  const auto one_event = pile_up_events(1, 2, 6), another_event = pile_up_events(1, 2, 7);
  const std::vector<Exec> streams{own_instance(), own_instance()};
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    const Fused fused(model, precision);
    Pool pool;
    const auto job = [&](const Exec& exec, const Segments<TrackFeatureFields>& event) {
      const auto tracks = pool.ragged<TrackFeatureFields>(event);
      const auto bins = pool.junk<float>(PvGrid::bins);
      const auto workspace = pool.workspace(nn::pvfinder_histograms_workspace_bytes(exec, {.events = 1}));
      const auto status = pool.status(1);
      return [&fused, exec, tracks, bins, workspace, status] {
        for (int i = 0; i < 10; ++i) nn::pvfinder_histograms(exec, fused.network, tracks, bins, workspace, status);
        exec.fence();
        return bins;
      };
    };
    const auto first_job = job(streams[0], one_event);
    const auto second_job = job(streams[1], another_event);
    Kokkos::fence();
    auto first = std::async(own_thread(), first_job);
    auto second = std::async(own_thread(), second_job);
    first.wait();
    second.wait();
    CHECK(read(first.get()) == fused.histograms(one_event));
    CHECK(read(second.get()) == fused.histograms(another_event));
  }
}

struct SeedRun {
  std::vector<std::vector<float>> seeds;
  std::vector<Fault> faults;

  SeedRun(const Fused& fused, const ConstRagged<TrackFeatureFields, Memory>& tracks, std::size_t room,
          const PeakConfig& config = {}) {
    Pool pool;
    const std::size_t events = tracks.segments();
    const VertexSeeds<Memory> out{pool.junk<Index>(events), pool.junk<float>(events * room)};
    const auto status = pool.status(events);
    nn::pvfinder_seeds(Exec{}, config, fused.network, tracks, out,
                       pool.workspace(nn::pvfinder_seeds_workspace_bytes(Exec{}, {.events = events}, config)), status);
    const auto counts = read(out.counts);
    const auto z = read(out.z);
    for (std::size_t e = 0; e < events; ++e) seeds.emplace_back(&z[e * room], &z[e * room] + counts[e]);
    faults = test::faults(status);
  }
};

TEST_CASE("PVFinder seeds a batch of any size in 16 MB, and flags only the events at fault") {
  CHECK(nn::pvfinder_seeds_workspace_bytes(Exec{}, {.events = max_rows, .rows = max_rows}) <= 16'000'000);
  const Fused fused(shipped_model(), nn::has_tensor_cores<Exec> ? Precision::bf16 : Precision::fp32);
  Segments<TrackFeatureFields> events(1001);  // two parts
  const std::vector<std::size_t> with_vertex{0, 499, 500, 1000};
  const auto z_of = [](std::size_t event) { return 0.37F * static_cast<float>(event) - 90; };
  for (const std::size_t e : with_vertex) events[e] = tracks_from(z_of(e), 40);
  events[700] = tracks_from(5, 40);
  events[700][3].c = no_number;
  events[800] = pile_up_events(1, 6, 1).front();

  Pool pool;
  const SeedRun run(fused, pool.ragged<TrackFeatureFields>(events), 2);
  for (const std::size_t e : with_vertex) {
    REQUIRE(run.seeds[e].size() == 1);
    CHECK(std::abs(run.seeds[e][0] - z_of(e)) < 0.3F);
  }
  CHECK(run.faults[700] == Fault::bad_input);
  CHECK(run.faults[800] == Fault::overflow);
  CHECK(std::ranges::count(run.faults, Fault::ok) == 999);
  CHECK(std::ranges::count(run.seeds, std::vector<float>{}) == 997);

  const auto rows = pool.columns<TrackFeatureFields>(events[0]);
  for (const std::vector<Index>& offsets : {std::vector<Index>{0, 20, 41}, std::vector<Index>{30, 20, 40}}) {
    CHECK(SeedRun(fused, {pool.hold(offsets), rows}, 2).faults == std::vector(2, Fault::bad_input));
  }
}

TEST_CASE("PVFinder's seeds on the grid are the peaks of its histogram, which the wide one continues") {
  const Fused fused(shipped_model(), nn::has_tensor_cores<Exec> ? Precision::bf16 : Precision::fp32);
  auto events = pile_up_events(6, 12, 8);
  for (int i = 0; i < 20; ++i)
    events.push_back(tracks_from(9.9F + 0.01F * static_cast<float>(i), 8, i));  // at a border
  for (FeatureRows& tracks : events) std::erase_if(tracks, [](const auto& t) { return t.z < -97 || t.z > 297; });
  Pool pool;
  const auto tracks = pool.ragged<TrackFeatureFields>(events);
  const auto status = pool.status(events.size());
  const auto histograms = fused.histograms(events);
  const auto peaks = room_for_seeds(pool, events.size(), 30);
  find_peaks(Exec{}, {}, pool.hold(histograms), peaks, status);
  CHECK(read(peaks)[0].size() > 8);
  CHECK(SeedRun(fused, tracks, 30).seeds == read(peaks));

  const auto wide = pool.junk<float>(events.size() * PvGrid::wide_bins);
  nn::pvfinder_histograms(Exec{}, fused.network, tracks, wide,
                          pool.workspace(nn::pvfinder_histograms_workspace_bytes(Exec{}, {.events = events.size()})),
                          status);
  const auto second = wide.slice(PvGrid::wide_bins + PvGrid::intervals_below * PvGrid::interval_bins, PvGrid::bins);
  CHECK(std::ranges::equal(read(second), std::span(histograms).subspan(PvGrid::bins, PvGrid::bins)));
}

TEST_CASE("PVFinder seeds collisions at any z, and flags an event with more intervals than it has room for") {
  const Fused fused(shipped_model(), nn::has_tensor_cores<Exec> ? Precision::bf16 : Precision::fp32);
  Random random(9);
  Segments<TrackFeatureFields> events(3);
  std::vector<std::vector<float>> places{{-900, -540, -440, -345, -200, 0, 210, 480, 850}, {}, {5}};
  for (int i = 0; i < 45; ++i) places[1].push_back(-300 + 25 * static_cast<float>(i));
  for (std::size_t e = 0; e < events.size(); ++e) {
    for (const float z : places[e]) add_vertex_tracks(events[e], random, z, 30);
  }
  for (int i = 0; i < 50; ++i) add_vertex_tracks(events[2], random, 55 + 15 * static_cast<float>(i), 1);
  Pool pool;
  const auto tracks = pool.ragged<TrackFeatureFields>(events);
  const SeedRun all(fused, tracks, 60, {.min_integral = 1.1F, .max_intervals = PvGrid::wide_intervals});
  for (std::size_t e = 0; e < events.size(); ++e) {
    CAPTURE(e, all.seeds[e]);
    CHECK(all_within(all.seeds[e], places[e], 0.5));
  }
  const auto status = pool.status(events.size());
  const auto wide = pool.junk<float>(events.size() * PvGrid::wide_bins);
  const auto peaks = room_for_seeds(pool, events.size(), 60);
  nn::pvfinder_histograms(Exec{}, fused.network, tracks, wide,
                          pool.workspace(nn::pvfinder_histograms_workspace_bytes(Exec{}, {.events = 3})), status);
  find_peaks(Exec{}, {.min_integral = 1.1F}, wide, peaks, status);
  CHECK(read(peaks) == all.seeds);

  const SeedRun usual(fused, tracks, 60, {.min_integral = 1.1F});
  CHECK(usual.faults == std::vector{Fault::ok, Fault::too_large, Fault::ok});
  CHECK(usual.seeds == SeedLists{all.seeds[0], {}, all.seeds[2]});
}

TEST_CASE("A NaN feature spoils its own interval of the fused network, and no other") {
  const auto model = seeded_model(3, 2, Join::none);
  auto tracks = tracks_from(5, 1);
  tracks[0].z = 5;
  tracks[0].e = no_number;
  const auto is_nan = [](float value) { return std::isnan(value); };
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    const auto histogram = Fused(model, precision).histograms({tracks});
    CHECK(std::all_of(&histogram[1000], &histogram[1100], is_nan));
    CHECK(std::ranges::count_if(histogram, is_nan) == 100);
  }
}

TEST_CASE("The fused network refuses misuse before any launch") {
  Pool pool;
  const auto model = seeded_model(3, 2, Join::none);
  const auto bytes = [](const nn::PvFinderModel& of) { return nn::fused_pvfinder_bytes(Exec{}, of, Precision::fp32); };
  CHECK_THROWS_AS(bytes({}), std::invalid_argument);
  CHECK_THROWS_AS(bytes(seeded_model(65, 1, Join::none)), std::invalid_argument);
  CHECK_THROWS_AS(bytes(seeded_model(1, 9, Join::none)), std::invalid_argument);
  CHECK_THROWS_AS(nn::fuse_pvfinder(Exec{}, model, Precision::fp32, pool.workspace(bytes(model) - 1)),
                  std::invalid_argument);

  const Fused fused(model, Precision::fp32);
  const auto floats = pool.junk<float>(PvGrid::bins);
  CHECK_THROWS_AS(nn::pvfinder_unet(Exec{}, {}, {}, {}), std::invalid_argument);
  CHECK_THROWS_AS(nn::pvfinder_unet(Exec{}, fused.network, floats, floats), std::invalid_argument);
  const auto tracks = pool.ragged<TrackFeatureFields>(Segments<TrackFeatureFields>(1));
  const auto workspace = pool.workspace(nn::pvfinder_histograms_workspace_bytes(Exec{}, {.events = 1}));
  CHECK_THROWS_AS(nn::pvfinder_histograms(Exec{}, fused.network, tracks, floats, {}, pool.status(1)),
                  std::invalid_argument);
  CHECK_THROWS_AS(nn::pvfinder_histograms(Exec{}, fused.network, tracks, floats.slice(0, 1), workspace, pool.status(1)),
                  std::invalid_argument);
  const auto seeds_workspace = pool.workspace(nn::pvfinder_seeds_workspace_bytes(Exec{}, {.events = 1}));
  CHECK_THROWS_WITH(
      nn::pvfinder_seeds(Exec{}, {}, fused.network, tracks, {pool.junk<Index>(2), floats}, seeds_workspace,
                         pool.status(1)),
      Catch::Matchers::ContainsSubstring("nn::pvfinder_seeds") && Catch::Matchers::ContainsSubstring("seeds.counts"));
  CHECK_THROWS_AS(
      nn::pvfinder_seeds(Exec{}, {}, fused.network, tracks, {pool.junk<Index>(1), floats}, workspace, pool.status(1)),
      std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
