// SPDX-License-Identifier: Apache-2.0
// Every finder into every fit, and every fit into both vertex finders and the vertex fit.
#include <algorithm>
#include <fstream>
#include <reko/nn/read_pvfinder.hpp>
#include <reko/nn/weight_file.hpp>
#include <reko/session.hpp>
#include <sstream>

#include "event/collision_toy.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

constexpr std::array collision_z{-40.0, 12.0, 55.0};
constexpr std::size_t tracks_in_collision = 20, toy_events = 2;
constexpr float toy_hit_error = 0.01F;
constexpr double pi = std::numbers::pi;

enum class Finder : std::uint8_t { search_by_triplet, chain_neighbours, merge_tracks };
enum class Fit : std::uint8_t { lines, triplets, helices };

/// Discs for Search by Triplet, cylinders for chains, and the planes of 18 sectors for following and merging.
struct Detector {
  Finder finder;
  double bz;
  std::vector<float> places{};
  std::vector<Row<LayerFields>> layers{};
  std::vector<std::vector<Row<HitFields>>> hits{toy_events};
  std::vector<std::vector<Row<LayerHitFields>>> layer_hits{toy_events};

  Detector(Finder own, double field) : finder(own), bz(field) {
    for (int layer = 0; layer < (finder == Finder::merge_tracks ? 30 : 8); ++layer) {
      const auto i = static_cast<float>(layer);
      const float place = finder == Finder::search_by_triplet  ? 150 + 60 * i
                          : finder == Finder::chain_neighbours ? 40 + 30 * i
                                                               : 100 + 10 * i;
      places.push_back(place);
      layers.push_back({place, place * static_cast<float>(finder == Finder::merge_tracks ? std::tan(pi / 18) : pi)});
    }
    Random random(5);
    for (std::size_t event = 0; event < toy_events; ++event) {
      for (std::size_t track = 0; track < collision_z.size() * tracks_in_collision; ++track) {
        const double sector = static_cast<double>(track % 18) * pi / 9, phi = sector + between(random, -0.1F, 0.1F);
        const double dip = finder == Finder::search_by_triplet ? between(random, 3, 6) : between(random, 0.6F, 1.2F);
        add({0, 0, collision_z[track / tracks_in_collision], phi, dip,
             (track % 2 == 0 ? 1 : -1) / between(random, 1, 3)},
            track % 18, event, random);
      }
    }
  }

  void add(const ToyParticle& born, std::size_t sector, std::size_t event, Random& random) {
    const double cos = std::cos(static_cast<double>(sector) * pi / 9),
                 sin = std::sin(static_cast<double>(sector) * pi / 9);
    const auto smeared = [&](double value) { return static_cast<float>(value + gauss(random, toy_hit_error)); };
    for (std::uint8_t layer = 0; const float place : places) {
      const ToyParticle p = born.moved_to(
          [&](const ToyParticle& own) {
            return place < (finder == Finder::search_by_triplet  ? own.z
                            : finder == Finder::chain_neighbours ? std::hypot(own.x, own.y)
                                                                 : own.x * cos + own.y * sin);
          },
          bz);
      const Row<HitFields> hit{smeared(p.x), smeared(p.y), finder == Finder::search_by_triplet ? place : smeared(p.z),
                               layer, static_cast<std::uint32_t>(hits[event].size())};
      hits[event].push_back(hit);
      layer_hits[event].push_back(finder == Finder::chain_neighbours
                                      ? on_cylinder(hit, place)
                                      : Row<LayerHitFields>{place, smeared(p.y * cos - p.x * sin), hit.z,
                                                            static_cast<std::uint8_t>(sector), layer});
      ++layer;
    }
  }
};

template <class Space>
struct Chain {
  ConstRagged<PerigeeFields, Space> perigees;
  PrimaryVertices<Space> by_beamline, by_pvfinder;
};

struct ChainPipeline {
  using Batch = reko::Batch<Exec>;
  Finder finder;
  Fit fit;
  float bz;
  nn::FusedPvFinder<Memory> network;

  template <class Tracks>
  [[nodiscard]] ConstRagged<PerigeeFields, Memory> perigees_of(const Batch& b, const Tracks& tracks) const {
    const bool on_discs = finder == Finder::search_by_triplet;
    // Wider than the toy's, so that tracks have the errors that PVFinder was trained on.
    const float error = on_discs ? 0.04F : 0.15F, variance = error * error;
    const float first_hits = finder == Finder::merge_tracks ? error / 10 : error;  // whose rows are close together
    const PerigeeConfig config{.bz = bz, .hit_error = first_hits, .hit_error_z = first_hits};
    if (fit == Fit::lines) return to_perigees(b, config, fit_lines_to_beam(b, {.hit_error = error}, tracks));
    if (fit == Fit::triplets)
      return to_perigees(b, config, fit_triplet_tracks(b, {.bz = bz, .angles_given = true}, tracks, 1e-3F));
    const ConstantField field{bz};
    if (on_discs)
      return to_perigees(b, config, fit_helices(b, HelixFitter{{}, field, NoMaterial{}, DiscErrors{variance}}, tracks));
    return to_perigees(
        b, config, fit_helices(b, HelixFitter{{}, field, NoMaterial{}, ConstantErrors{variance, variance}}, tracks));
  }

  [[nodiscard]] auto find_and_fit(const Batch& b, const Span<const float, Memory>& places,
                                  const ConstRagged<LayerFields, Memory>& layers,
                                  const ConstRagged<HitFields, Memory>& hits,
                                  const ConstRagged<LayerHitFields, Memory>& layer_hits) const {
    if (finder == Finder::search_by_triplet) {
      const ScatterCut cut{.base = 0.3F, .most = 0.3F};
      return perigees_of(b, search_by_triplet(b, {.seed = cut, .follow = cut, .three_hit = cut}, places,
                                              sort_by_phi(b, places.size(), hits)));
    }
    const bool cylinders = finder == Finder::chain_neighbours;
    const auto grids = build_row_grids(
        b, {.layers = layers.rows, .sectors = cylinders ? 1U : 18U, .cylinders = cylinders}, layer_hits);
    const auto links = find_neighbours(b,
                                       {.y_window = 1,
                                        .y_slope = 0.05F,
                                        .z_window = 1,
                                        .z_slope = 1.5F,
                                        .max_kink = 0.03F,
                                        .bent_from_beam = cylinders},
                                       grids);
    if (cylinders) return perigees_of(b, chain_neighbours(b, {.min_hits = 5}, grids, links, hits));
    const TrackModel model{.bz = bz, .max_q_over_pt = 10, .extra_error = 0.02F};
    const ConstantErrors errors{1e-4F, 1e-4F};
    const auto pieces = follow_tracks(b, {.max_window = 2, .least_density = 1e-5F}, model, errors, grids, links);
    return perigees_of(b, merge_tracks(b, {.max_gap = 100}, model, errors, grids, pieces));
  }

  template <class... Inputs>
  Chain<Memory> operator()(const Batch& b, const Inputs&... inputs) const {
    const auto perigees = find_and_fit(b, inputs...);
    const BarrelVertexConfig config = barrel_vertex_config({}, 0.01F);
    const auto by_network = nn::pvfinder_seeds(b, {}, network, compute_track_features(b, {}, perigees));
    return {perigees, fit_primary_vertices(b, config.fit, perigees, find_beamline_seeds(b, config.finder, perigees)),
            fit_primary_vertices(b, config.fit, perigees, by_network)};
  }
};

TEST_CASE("Each finder's tracks go through each fit to the collisions, by both vertex finders", "[event]") {
  const auto finder = GENERATE(Finder::search_by_triplet, Finder::chain_neighbours, Finder::merge_tracks);
  const auto fit = GENERATE(Fit::lines, Fit::triplets, Fit::helices);
  CAPTURE(finder, fit);
  const float bz = fit == Fit::lines ? 0 : 0.5F;
  const Detector detector(finder, bz);
  std::ifstream file(REKO_SOURCE_DIR "/examples/lhcb/models/pvfinder_toy.safetensors", std::ios::binary);
  const auto model = nn::read_pvfinder(nn::WeightFile{"toy", (std::ostringstream() << file.rdbuf()).str()});
  Pool pool;
  const auto network = nn::fuse_pvfinder(Exec{}, model, nn::Precision::fp32,
                                         pool.workspace(nn::fused_pvfinder_bytes(Exec{}, model, nn::Precision::fp32)));

  Session session;
  auto job = session.submit(ChainPipeline{finder, fit, bz, network}, std::span(detector.places),
                            session.input<LayerFields>({detector.layers}), session.input<HitFields>(detector.hits),
                            session.input<LayerHitFields>(detector.layer_hits));
  const auto result = job.result();
  for (std::size_t event = 0; event < toy_events; ++event) {
    CHECK(job.status().fault[event] == Fault::ok);
    const auto perigees = result.perigees[event];
    std::size_t from_collisions = 0;
    for (std::size_t track = 0; track < perigees.size(); ++track) {
      const auto p = perigees.row(track);
      const auto is_origin = [&](double z) { return std::abs(p.z0 - z) < 0.6; };
      const bool has_momentum = fit == Fit::lines || std::abs(std::abs(p.q_over_p) / std::sin(p.theta) - 0.67F) < 0.6F;
      if (std::abs(p.d0) < 0.3F && std::ranges::any_of(collision_z, is_origin) && p.theta < 1.1F && has_momentum)
        ++from_collisions;
    }
    CHECK(from_collisions >= 54);
    CHECK(perigees.size() <= 62);
    for (const bool by_pvfinder : {false, true}) {
      CAPTURE(by_pvfinder);
      const auto vertices = (by_pvfinder ? result.by_pvfinder : result.by_beamline)[event];
      CHECK(vertices.size() == collision_z.size());
      for (std::size_t i = 0; i < std::min(vertices.size(), collision_z.size()); ++i)
        CHECK(vertices.z[i] == Approx(collision_z[i]).margin(0.15));
    }
  }
}

}  // namespace
}  // namespace reko::test
