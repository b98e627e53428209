// SPDX-License-Identifier: Apache-2.0
// Runs each snippet of the manual on an input whose answer is known.
#include <bit>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <numbers>
#include <numeric>
#include <random>
#include <utility>

#include "chamber.hpp"
#include "clusters.hpp"
#include "fits.hpp"
#include "layers.hpp"
#include "math.hpp"
#include "scan.hpp"
#include "search_by_triplet.hpp"
#include "select_hits.hpp"
#include "slices.hpp"
#include "trial.hpp"
#include "triplets.hpp"
#include "unpacking.hpp"
#include "vertices.hpp"

namespace snippets {
namespace {

using Hit = reko::Row<reko::HitFields>;

void check_core_scan_and_math(Trial& t) {
  float x = 1, y = 2;
  std::uint16_t layer = 3;
  expect(swap_first_point(&x, &y, &layer, 1).x == 1 && x == 2 && y == 1, "the caller's arrays to be written");
  expect(
      describe(reko::Table<PointFields>{{4, 5, 6}, {15, 20, 7}}) == "x [cm]: 0.4 1.5\ny [cm]: 0.5 2\nlayer []: 6 7\n",
      "the columns' names and units");

  reko::Block<Memory> device;
  const auto points = upload(t.exec, {.events = 1, .rows = 1}, device, [](const auto& host) {
    host.offsets[0] = 0;
    host.offsets[1] = 1;
    host.rows.set_row(0, {4, 5, 6});
  });
  const auto back = t.memory.columns<PointFields>(1);
  reko::copy(t.exec, back, points.rows);
  expect(t.wait_for(back).y[0] == 5 && back.layer[0] == 6, "the point to arrive");

  const auto hits = t.one_segment<reko::HitFields>({{0, 0, 9, 0, 0}, {0, 0, -1, 0, 1}, {0, 0, 4, 0, 2}});
  const auto sorted = t.wait_for(sort_by_z(t.exec, t.memory, hits, t.status()));
  expect(sorted.id[0] == 1 && sorted.id[1] == 2 && sorted.id[2] == 0, "hits in order of z");

  const auto covariance = reko::Symmetric<float, 5>::diagonal({3, 3, 0, 0, 0});
  expect(is_near(hit_chi2({0, 0, 0, 0, 0.5F, 0}, covariance, 0.5F, 100, 2, 54, 1), 5, 1e-3F), "a chi2 of 1 + 4");
}

void check_pixels(Trial& t) {
  const auto status = t.status();
  const std::uint32_t word = 56U << 14U | 5U << 8U | 0b11U;  // column 112, rows 20 and 21
  const reko::SuperPixelBanks<Memory> banks{t.one_segment<reko::BankFields>({{0, 2}}), t.span<Index>({0, 2}),
                                            t.span<std::uint32_t>({1, word})};
  std::vector<reko::Row<reko::PixelColumnFields>> columns(768);
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = {static_cast<float>(i), 1};
  const std::vector<reko::Row<reko::SensorFields>> sensors(208, {0, 0, 7, 1, 0, 0, 0, 1, 0, 0});
  const reko::PixelGeometry<Memory> geometry{
      {208, 768, 256}, t.columns<reko::SensorFields>(sensors), t.columns<reko::PixelColumnFields>(columns), 1};

  const auto blocks = decode_banks(t.exec, t.memory, banks, status);
  const auto hits = t.wait_for(find_pixel_hits(t.exec, t.memory, geometry, blocks, status));
  expect(hits[0].size() == 1 && hits.rows.x[0] == 112 && hits.rows.y[0] == 21, "one hit, between its two pixels");
}

void check_strips(Trial& t) {
  const reko::FedBuffers<Memory> cut_short{t.one_segment<reko::FedBufferFields>({{50, 0, 8}}),
                                           t.span<std::uint64_t>({0})};
  const auto cabling =
      t.span<std::uint16_t>({reko::fed_channel_number(50, 0), reko::no_fed_channel, reko::no_fed_channel});
  const Unpacked unpacked = t.wait_for(unpack_feds(t.exec, t.memory, cabling, cut_short, t.status()));
  expect(unpacked.digis[0].size() == 0 && unpacked.report.buffer_faults[0] == reko::FedFault::too_short,
         "the short buffer to be dropped");

  const reko::StripConditions<Memory> conditions{t.columns<reko::StripModuleFields>({{0, 128, 0.3F}}),
                                                 t.span(std::vector<std::uint16_t>(128, 40)), t.span<float>({1})};
  const auto digis = t.one_segment<reko::StripDigiFields>({{10, 30}, {11, 90}, {50, 9}});
  const auto found = t.wait_for(find_strip_clusters(t.exec, t.memory, conditions, digis, t.status())).clusters[0];
  expect(found.size() == 1 && found.charge[0] == 120 && is_near(found.barycentre[0], 11.25F, 1e-4F), "one cluster");
}

/// Twenty particles from z = 25, through five planes.
void check_straight_tracks_and_vertices(Trial& t) {
  const std::vector<float> layer_z{100, 125, 150, 175, 200};
  std::vector<Hit> hits;
  for (std::uint16_t layer = 0; layer < 5; ++layer) {
    for (int particle = 0; particle < 20; ++particle) {
      const float phi = 0.3F * static_cast<float>(particle);
      const float radius = (0.1F + phi / 40) * (layer_z[layer] - 25);
      hits.push_back({radius * std::cos(phi), radius * std::sin(phi), layer_z[layer], layer, 0});
    }
  }
  const auto status = t.status();
  const auto found =
      find_straight_tracks(t.exec, t.memory, t.span(layer_z), t.one_segment<reko::HitFields>(hits), status);
  const reko::ConstRagged<reko::LineStateFields, Memory> tracks(
      found.offsets, fit_to_beam(t.exec, t.memory, found.offsets, found.hits));
  const auto vertices = t.wait_for(find_vertices(t.exec, t.memory, tracks, status))[0];
  expect(tracks[0].size() == 20, "20 tracks");
  expect(vertices.size() == 1 && is_near(vertices.z[0], 25, 0.01F), "their vertex");

  std::ifstream file(REKO_TOY_MODEL, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const reko::VertexSeeds<Memory> seeds{t.memory.span<Index>(1), t.memory.span<float>(4)};
  seed_with_pvfinder(t.exec, t.memory, load_pvfinder(t.exec, t.memory, {REKO_TOY_MODEL, bytes}), tracks, seeds, status);
  expect(t.wait_for(seeds).counts[0] == 1 && is_near(seeds.z[0], 25, 0.2F), "PVFinder's seed at the vertex");
}

/// A stiff track from the origin, along the middle of the first sector, with z = x / 2 and a t0 of 1000 ns.
void check_chamber(Trial& t) {
  constexpr float drift_length = 2500, velocity = 0.025F, t0 = 1000;
  std::vector<reko::Row<reko::LayerFields>> layers;
  std::vector<reko::Row<reko::PadRowFields>> pad_rows;
  std::vector<reko::Row<reko::LayerHitFields>> placed;
  std::vector<reko::Row<reko::DriftHitFields>> read;
  for (std::uint8_t layer = 0; layer < 60; ++layer) {
    const float x = 850 + 10 * static_cast<float>(layer);
    layers.push_back({x, x * std::tan(std::numbers::pi_v<float> / 18)});
    pad_rows.push_back({x, 4, 61});
    placed.push_back({x, 0, x / 2, 0, layer});
    read.push_back({30, t0 + (drift_length - x / 2) / velocity, 0, layer});
  }
  const reko::LayerGeometry<Memory> geometry{t.columns<reko::LayerFields>(layers), 18, 2};
  const auto status = t.status();
  const auto tracks =
      find_chamber_tracks(t.exec, t.memory, geometry, t.one_segment<reko::LayerHitFields>(placed), false, status);
  const auto states = t.wait_for(fit_in_gas(t.exec, t.memory, tracks.track_offsets, tracks.hits));
  expect(tracks.track_offsets[1] == 1 && states.hits[0] == 60 && is_near(z_at_beam(states.row(0)), 0, 0.5F),
         "one whole track from the origin");

  const reko::DriftChamber<Memory> chamber{t.columns<reko::PadRowFields>(pad_rows), 18, drift_length, velocity};
  const reko::DriftHits<Memory> slice{t.one_segment<reko::DriftHitFields>(read)};
  const auto times = t.wait_for(time_tracks(t.exec, t.memory, chamber, geometry, slice, 1e5F, status));
  expect(times.source[0] == reko::TimeSource::beam_line && is_near(times.t0[0], t0, 10), "its t0");

  constexpr float pi = std::numbers::pi_v<float>;
  const reko::SparseLayers<Memory> inner{
      .geometry = {.layers = t.columns<reko::LayerFields>({{200, 200 * pi}, {300, 300 * pi}, {400, 400 * pi}}),
                   .cylinders = true},
      .layers = t.columns<reko::ThinLayerFields>(
          std::vector<reko::Row<reko::ThinLayerFields>>(3, {0.01F, 0.2F, 0.01F, 0.01F, 0})),
      .medium = {.radiation_length = 3e5F},
      .mismatch = {},
      .hits = t.one_segment<reko::LayerHitFields>({{400, 0, 200, 0, 2}, {300, 0, 150, 0, 1}, {200, 0, 100, 0, 0}}),
      .hit_times = {}};
  const auto found = t.wait_for(find_inner_hits(t.exec, t.memory, inner, tracks.track_offsets, states, status)).hits[0];
  expect(found[0] == 2 && found[1] == 1 && found[2] == 0, "its three inner hits");
}

void check_slices(Trial& /*t*/) {
  std::vector<float> times(5000);
  std::iota(times.begin(), times.end(), 0.F);
  const auto one_hit_each = [](const std::vector<float>& own) {
    std::vector<Index> places(own.size() + 1);
    std::iota(places.begin(), places.end(), 0);
    return std::pair(places, places);
  };
  expect(count_tracks(times, one_hit_each) == times.size(), "each track of the slices once");
}

/// A flat circle of radius 100 mm that starts on the axis, towards +x.
void check_triplets_and_frames(Trial& t) {
  const auto at = [](float r) { return reko::Point3<float>{r * std::sqrt(1 - r * r / 40000), r * r / 200, 0}; };
  const reko::Point3<float> hits[4] = {at(24), at(30), at(72), at(85)};
  const auto column = [&](int i) { return t.columns<reko::SpacePointFields>({{hits[i].x, hits[i].y, hits[i].z}}); };
  const auto crossings =
      t.wait_for(predict_fourth_hits(t.exec, t.memory, column(0), column(1), column(2), t.span<float>({1e-3F})));
  expect(crossings.reached[0] == 1 && is_near(crossings.y[0], hits[3].y, 0.01F), "the fourth hit");
  expect(is_near(fit_four_hits({}, hits, 1e-3F, -1).k, 0.01F, 1e-6F), "the circle's curvature");

  const auto words = t.memory.span<std::uint32_t>(32);
  reko::ChunkHit packed[4];
  for (int i = 0; i < 4; ++i) packed[i] = {hits[i].x, hits[i].y, hits[i].z};
  const std::span<const reko::ChunkHit> all(packed);
  reko::ChunkPacker({words.data(), words.size()})
      .add({all.subspan(0, 1), all.subspan(1, 1), all.subspan(2, 1), all.subspan(3, 1)});
  const auto decisions = t.wait_for(decide_frames(t.exec, t.memory, {words, 32}, 1, t.status()));
  expect(decisions.tracks[0] == 1 && decisions.reason[0] == reko::KeepReason::none, "a frame of one track, dropped");
}

/// With every weight and bias 0, but for a bias of 1 in the last layer.
void check_layers(Trial& t) {
  std::string header, values;
  const auto add = [&](const std::string& name, const std::string& shape, int count, float value = 0) {
    const std::size_t first = values.size();
    for (int i = 0; i < count; ++i) values.append(std::bit_cast<std::array<char, 4>>(value).data(), 4);
    header += (header.empty() ? "{\"" : ",\"") + name + R"(":{"dtype":"F32","shape":[)" + shape +
              "],\"data_offsets\":[" + std::to_string(first) + "," + std::to_string(values.size()) + "]}";
  };
  add("0.weight", "6,2,5", 60);
  for (const char* name : {"0.bias", "1.weight", "1.bias", "1.running_mean", "1.running_var"}) add(name, "6", 6);
  add("5.weight", "3,48", 144);
  add("5.bias", "3", 3, 1);
  header += "}";
  const std::string bytes =
      std::string(std::bit_cast<std::array<char, 8>>(std::uint64_t{header.size()}).data(), 8) + header + values;

  const Tagger tagger({"tagger", bytes});
  const auto scores = t.wait_for(tagger.score(t.exec, t.memory, {t.span(std::vector<float>(64, 1)), {1, 2, 32}}));
  expect(is_near(scores(0, 2), 1 / (1 + std::exp(-1.0F)), 1e-6F), "the sigmoid of the bias");
}

// [test]
void check_select_hits(Trial& t) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> place(-50, 50);
  std::vector<Hit> hits;
  std::vector<Index> offsets{0}, wanted;
  for (const int size : {3, 0, 1, 31, 32, 33, 1000}) {  // around the sizes of a wave and a team
    for (int i = 0; i < size; ++i) {
      hits.push_back({place(random), place(random), 0, 0, static_cast<Index>(hits.size())});
      if (offsets.size() > 1 && std::hypot(hits.back().x, hits.back().y) < 40) wanted.push_back(hits.back().id);
    }
    offsets.push_back(static_cast<Index>(hits.size()));
  }
  hits[1].x = std::nanf("");  // spoils the first event
  const std::size_t events = offsets.size() - 1;
  const reko::Ragged<reko::HitFields, Memory> input(t.span(offsets), t.columns<reko::HitFields>(hits));
  const auto workspace = t.memory.workspace(example::select_hits_workspace_bytes(t.exec, {.events = events}));

  const auto select = [&](std::size_t capacity) {
    const auto selected = t.memory.ragged<reko::HitFields>(events, capacity);
    const auto status = t.status(events);
    example::select_hits(t.exec, {.max_radius = 40}, input, selected, workspace, status);
    return t.wait_for(std::pair(selected, status));
  };
  const auto [selected, status] = select(wanted.size());
  expect(status.fault[0] == reko::Fault::bad_input && selected[0].size() == 0, "the spoilt event to be flagged");
  expect(std::equal(wanted.begin(), wanted.end(), selected.rows.id), "the hits of a plain loop, in an exact fit");

  const auto [fewer, flagged] = select(wanted.size() - 1);
  expect(flagged.fault[events - 1] == reko::Fault::overflow && fewer[events - 1].size() == 0 &&
             flagged.needed[events - 1] == selected[events - 1].size(),
         "one row less to cost the last event");
}
// [/test]

}  // namespace
}  // namespace snippets

int main(int argc, char** argv) {
  using namespace snippets;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  int failures = 0;
  for (const auto check : {check_core_scan_and_math, check_pixels, check_strips, check_straight_tracks_and_vertices,
                           check_chamber, check_slices, check_triplets_and_frames, check_layers, check_select_hits}) {
    try {
      Trial trial;
      check(trial);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      ++failures;
    }
  }
  return failures == 0 ? 0 : 1;
}
