// SPDX-License-Identifier: Apache-2.0
// On a chamber that is not ALICE's: two sides of 12 sectors, with 80 layers from 400 to 1190 mm, in 1 T.
#include <algorithm>
#include <cmath>
#include <reko/find/follow_tracks.hpp>
#include <reko/find/merge_tracks.hpp>
#include <set>

#include "find/layered_detector.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

constexpr int sectors = 12, chamber_layers = 80;
constexpr double sector_angle = 2 * std::numbers::pi / sectors;
const ConstantErrors errors{0.09F, 0.09F};
const FollowConfig following{.max_window = 15, .least_density = 1e-4F, .edge_width = 10};
const MergeConfig merging{.max_gap = 500, .side_error = 1, .max_looper_radius = 600};

struct Particle {
  double x = 0, y = 0, z = 0, psi = 0;
  double curvature = 0, tan_dip = 0.3;
  double path = 1500;
};

/// Adds a hit for each layer that is crossed at under 70 degrees, in order of flight.
void fly(Particle p, Random& random, std::vector<LayerHit>& hits) {
  constexpr double step = 0.25;
  for (int i = 0; i < p.path / step; ++i) {
    const double sector = std::round(std::atan2(p.y, p.x) / sector_angle), alpha = sector * sector_angle;
    const double c = std::cos(alpha), s = std::sin(alpha), x = p.x * c + p.y * s, cos_phi = std::cos(p.psi - alpha);
    const double layer = std::round((x - 400) / 10), to_layer = (400 + 10 * layer - x) / cos_phi;
    if (layer >= 0 && layer < chamber_layers && std::abs(cos_phi) > 0.34 && to_layer >= 0 && to_layer < step &&
        (hits.empty() || hits.back().layer != layer)) {
      hits.push_back(
          {static_cast<float>(400 + 10 * layer),
           static_cast<float>(p.y * c - p.x * s + to_layer * std::sin(p.psi - alpha)) + between(random, -0.4F, 0.4F),
           static_cast<float>(p.z) + between(random, -0.4F, 0.4F),
           static_cast<std::uint8_t>((static_cast<int>(sector) + sectors) % sectors + (p.z < 0 ? sectors : 0)),
           static_cast<std::uint8_t>(layer)});
    }
    const double psi = p.psi + p.curvature * step / 2;
    p.x += step * std::cos(psi);
    p.y += step * std::sin(psi);
    p.z += step * p.tan_dip;
    p.psi += p.curvature * step;
  }
}

std::vector<LayerHit> hits_of(const Particle& particle) {
  Random random(1);
  std::vector<LayerHit> hits;
  fly(particle, random, hits);
  return hits;
}

std::vector<float> layer_x() {
  std::vector<float> x(chamber_layers);
  for (int layer = 0; layer < chamber_layers; ++layer) x[layer] = static_cast<float>(400 + 10 * layer);
  return x;
}

struct Chamber : GriddedEvents {
  TrackModel model;
  Span<Index, Memory> piece_offsets = pool.junk<Index>(2), track_offsets = pool.junk<Index>(2);
  Ragged<PieceHitFields, Memory> pieces;
  std::vector<std::vector<Index>> tracks;
  std::vector<Row<FrameHitFields>> track_hits;

  explicit Chamber(const std::vector<LayerHit>& hits, float bz = 1, const std::vector<Row<DeadRegionFields>>& dead = {})
      : GriddedEvents(layer_x(), sectors, 2, {hits}, dead),
        model{.bz = bz, .max_q_over_pt = 50, .extra_error = 0.2F, .scattering = 2e-5F, .curvature_drift = 1e-5F} {
    link({.layer_step = 2, .y_window = 50, .z_slope = 2, .max_kink = 1});
    follow();
    merge();
  }
  template <class Errors = ConstantErrors>
  void follow(const Errors& hit_errors = errors) {
    pieces = pool.ragged<PieceHitFields>(most_pieces(following, limits.rows), most_piece_hits(following, limits.rows));
    follow_tracks(Exec{}, following, model, hit_errors, geometry, grids, links, piece_offsets, pieces,
                  pool.workspace(follow_tracks_workspace_bytes(Exec{}, limits, following)), status);
  }
  void merge(const MergeConfig& config = merging) {
    const auto merged = pool.ragged<FrameHitFields>(pieces.segments(), pieces.rows.size());
    const auto ids = pool.columns<HitIdFields>(pieces.rows.size());
    merge_tracks(Exec{}, config, model, errors, geometry, grids, piece_offsets, pieces, track_offsets, merged, ids,
                 pool.workspace(merge_tracks_workspace_bytes(Exec{}, limits, pieces.segments(), sectors)), status);
    const auto offsets = read(merged.offsets), all = read(Span<Index, Memory>(ids.id, ids.size()));
    tracks.resize(read(track_offsets)[1]);
    for (std::size_t t = 0; t < tracks.size(); ++t)
      tracks[t].assign(all.begin() + offsets[t], all.begin() + offsets[t + 1]);
    track_hits = read(merged.rows);
    track_hits.resize(offsets[tracks.size()]);
  }
  [[nodiscard]] Index piece_count() const { return read(piece_offsets)[1]; }
};

void check_one_track(const std::vector<LayerHit>& hits, Index pieces, float bz = 1) {
  const Chamber chamber(hits, bz);
  CHECK(chamber.piece_count() == pieces);
  REQUIRE(chamber.tracks.size() == 1);
  CHECK(chamber.tracks[0].size() == hits.size());
  CHECK(std::ranges::is_sorted(chamber.tracks[0]));
}

std::vector<LayerHit> without_layers(std::vector<LayerHit> hits, int first, int last) {
  std::erase_if(hits, [&](const LayerHit& hit) { return hit.layer >= first && hit.layer <= last; });
  return hits;
}

/// Gives each row a hit that no track comes near, so that none is empty.
std::vector<LayerHit> with_strays(std::vector<LayerHit> hits) {
  Random random(7);
  for (int row = 0; row < 2 * sectors * chamber_layers; ++row) {
    const auto layer = static_cast<std::uint8_t>(row % chamber_layers);
    hits.push_back(
        {layer_x()[layer], 0, between(random, 2e4F, 1e5F), static_cast<std::uint8_t>(row / chamber_layers), layer});
  }
  return hits;
}

/// Leaves a gap that following does not know to be dead.
void check_merged(const std::vector<LayerHit>& hits, float bz = 1) {
  const Chamber chamber(with_strays(hits), bz);
  CHECK(chamber.piece_count() == 2);
  REQUIRE(chamber.tracks.size() == 1);
  CHECK(chamber.tracks[0].size() == hits.size());
  CHECK(std::ranges::is_sorted(chamber.tracks[0]));
}

TEST_CASE("A track stays whole for any period of live and dead layers") {
  Random random(8);
  for (int live = 1; live <= 6; ++live) {
    for (int dead = 1; dead <= 3 * live; ++dead) {
      CAPTURE(live, dead);
      const int phase = static_cast<int>(below(random, live + dead));
      auto hits = hits_of({.psi = between(random, -pi, pi), .curvature = between(random, -3e-4F, 3e-4F)});
      std::erase_if(hits, [&](const LayerHit& hit) { return (hit.layer + phase) % (live + dead) >= live; });
      const Chamber chamber(hits);
      REQUIRE(chamber.tracks.size() == 1);
      CHECK(chamber.tracks[0].size() == hits.size());
    }
  }
}

TEST_CASE("A track stays whole across a dead sector, empty or not") {
  auto hits = hits_of({.psi = -0.25, .curvature = 1 / 620., .path = 1500});
  REQUIRE((hits.front().sector == 0 && hits.back().sector == 2));
  std::erase_if(hits, [](const LayerHit& hit) { return hit.sector == 1; });
  for (const auto& input : {hits, with_strays(hits)}) {
    Chamber chamber(input);
    chamber.merge({.max_gap = 1000});
    REQUIRE(chamber.tracks.size() == 1);
    CHECK(chamber.tracks[0].size() == hits.size());
  }
}

TEST_CASE("Declared dead regions are no misses, and a wrong one flags the event") {
  // Six layers lie beyond the gap, which are too few for a piece.
  const auto own = without_layers(hits_of({.psi = 0.1}), 54, 73);
  const auto hits_found = [&](const Row<DeadRegionFields>& region) {
    const Chamber chamber(with_strays(own), 1, {{3, 0, 79, -1e9F, 1e9F}, region});
    CHECK(faults(chamber.status)[0] == (chamber.tracks.empty() ? Fault::bad_input : Fault::ok));
    return chamber.tracks.empty() ? 0 : chamber.tracks[0].size();
  };
  CHECK(hits_found({0, 54, 73, 90, 120}) == 60);
  CHECK(hits_found({0, 54, 73, -1e9F, 1e9F}) == 60);
  CHECK(hits_found({0, 0, 79, -1e9F, 1e9F}) == 60);  // hits are taken even there
  CHECK(hits_found({0, 54, 73, -120, 0}) == 54);
  CHECK(hits_found({0, 54, 73, 400, 500}) == 54);
  CHECK(hits_found({1, 54, 73, 90, 120}) == 54);
  CHECK(hits_found({0, 54, 60, 90, 120}) == 54);
  for (const Row<DeadRegionFields>& wrong :
       {Row<DeadRegionFields>{24, 0, 0, 0, 1}, {0, 5, 4, 0, 1}, {0, 5, 80, 0, 1}, {0, 0, 0, 1, 0}, {0, 0, 0, NAN, 0}})
    CHECK(hits_found(wrong) == 0);
}

TEST_CASE("Copies of hits are counted, and change no track") {
  Random random(9);
  std::vector<LayerHit> hits;
  for (int i = 0; i < 60; ++i)
    fly({.psi = between(random, 0, 0.5F),
         .curvature = between(random, -5e-4F, 5e-4F),
         .tan_dip = between(random, 0.1F, 0.3F)},
        random, hits);
  const Chamber plain(hits);
  REQUIRE(plain.tracks.size() > 50);
  CHECK(read(plain.grids.counts)[0].repeated_hits == 0);
  const std::size_t distinct = hits.size();
  for (const std::size_t copies : {1, 300, 30000}) {
    while (hits.size() < distinct + copies) hits.push_back(hits[below(random, hits.size() % 2 == 0 ? distinct : 20)]);
    const Chamber repeated(hits);
    CHECK(repeated.tracks == plain.tracks);
    CHECK(read(repeated.grids.counts)[0].repeated_hits == copies);
  }
}

TEST_CASE("The merger refuses an event whose pieces are all alike") {
  Chamber chamber(hits_of({}));
  for (const Index count : {100, 6000}) {
    chamber.pieces = chamber.pool.ragged<PieceHitFields>(Segments<PieceHitFields>(count, {{0}, {20}, {40}}));
    write(chamber.piece_offsets, std::vector<Index>{0, count});
    chamber.merge();
    CHECK(faults(chamber.status)[0] == (count == 100 ? Fault::ok : Fault::too_large));
    CHECK(chamber.tracks.size() == (count == 100 ? count : 0));
  }
}

TEST_CASE("A track is followed over a few empty layers, and into the next sector") {
  check_one_track(without_layers(hits_of({.curvature = 1e-4}), 30, 33), 1);
  check_one_track(hits_of({}), 1, 0);
  for (const double way : {1, -1}) {  // from the first sector into the second, and into the last
    const auto hits = hits_of({.psi = 0.05 * way, .curvature = 6e-4 * way});
    REQUIRE(hits.front().sector != hits.back().sector);
    check_one_track(hits, 1);
  }
}

/// Counts the questions that no track could ask.
struct WatchedErrors {
  Index* senseless;

  KOKKOS_FUNCTION HitVariances<float> operator()(int layer, float z, float sin_phi, float tan_dip) const {
    if (!(layer >= 0 && layer < chamber_layers && z * z < 1e8F && sin_phi * sin_phi < 1 && tan_dip * tan_dip < 1e4F))
      Kokkos::atomic_inc(senseless);
    return {0.09F, 0.09F};
  }
};

TEST_CASE("A user's model of errors is asked only about tracks that are being followed") {
  Random random(3);
  std::vector<LayerHit> hits;
  for (int i = 0; i < 40; ++i) fly({.psi = 0.15 * i, .curvature = 5e-5 * i, .tan_dip = 0.1 + 0.02 * i}, random, hits);
  Chamber chamber(hits);
  const Index pieces = chamber.piece_count();
  REQUIRE(pieces > 16);  // more than a vector has lanes
  const auto senseless = chamber.pool.hold(std::vector<Index>{0});
  chamber.follow(WatchedErrors{senseless.data()});
  CHECK(chamber.piece_count() == pieces);
  CHECK(read(senseless)[0] == 0);
}

TEST_CASE("Pieces are merged within a sector, across a border and across the two sides") {
  check_merged(without_layers(hits_of({.curvature = -2e-4}), 25, 50));
  check_merged(without_layers(hits_of({}), 25, 50), 0);
  check_merged(without_layers(hits_of({.psi = -0.05, .curvature = -6e-4}), 20, 45));
  check_one_track(hits_of({.z = 80, .curvature = 3e-4, .tan_dip = -0.1}), 2);

  auto two = without_layers(hits_of({.curvature = -2e-4}), 25, 50);
  for (LayerHit& hit : two) hit.z += hit.layer > 50 ? 25.0F : 0;
  CHECK(Chamber(two).tracks.size() == 2);
}

TEST_CASE("In a time frame, pieces meet anywhere along z, and across the sides at equal times") {
  // Each joint lies astride the border of two stretches of z.
  std::vector<LayerHit> hits;
  const auto add = [&](std::vector<LayerHit> own, float offset) {
    for (LayerHit& hit : own) hit.z += hit.sector < sectors ? offset : -offset;
    hits.insert(hits.end(), own.begin(), own.end());
  };
  add(without_layers(hits_of({.curvature = -2e-4}), 25, 50), 1770);
  add(without_layers(hits_of({.psi = 2, .curvature = 2e-4, .tan_dip = -0.3}), 25, 50), 3770);
  add(hits_of({.x = 520, .z = 50, .psi = -1.5, .curvature = 1 / 250., .tan_dip = 0.2, .path = 3100}), 7780);
  add(without_layers(hits_of({.z = 85, .psi = 4, .curvature = 3e-4, .tan_dip = -0.1}), 25, 50), 9985);
  Chamber chamber(with_strays(hits));
  CHECK(chamber.tracks.size() == 5);
  MergeConfig in_frame = merging;
  in_frame.is_time_frame = true;
  chamber.merge(in_frame);
  CHECK(chamber.tracks.size() == 4);

  // Room for more hits gives the stretches lists of their own. It is never read.
  const auto few_lists = chamber.tracks;
  const std::size_t room = chamber.limits.rows = detail::EndLists::hits_for_a_stretch;
  chamber.grids.ids = {chamber.grids.ids.data(), room};
  chamber.grids.storage.hits = {chamber.grids.storage.hits.data(), room};
  chamber.merge(in_frame);
  CHECK(chamber.tracks == few_lists);
}

TEST_CASE("The legs of a looper are one track, which starts with its first leg") {
  const Particle looper{.x = 520, .z = 50, .psi = -1.5, .curvature = 1 / 250., .tan_dip = 0.2, .path = 3100};
  const auto hits = hits_of(looper);
  Chamber chamber(hits);
  REQUIRE(chamber.tracks.size() == 1);
  CHECK(100 * chamber.tracks[0].size() > 95 * hits.size());
  CHECK(chamber.tracks[0][0] < 3);
  const auto later = std::ranges::count(chamber.track_hits, later_leg_hit, &Row<FrameHitFields>::flags);
  CHECK(std::abs(static_cast<double>(later) / static_cast<double>(hits.size()) - 0.75) < 0.05);
  chamber.merge({.max_gap = 500});
  CHECK(chamber.tracks.size() == 4);
}

TEST_CASE("Two particles that leave the beam back to back stay apart") {
  Random random(2);
  std::vector<LayerHit> hits;
  fly({.z = 300, .curvature = 1 / 550., .tan_dip = 0.1, .path = 1200}, random, hits);
  fly({.z = 300, .psi = pi, .curvature = -1 / 550., .tan_dip = -0.1, .path = 1200}, random, hits);
  CHECK(Chamber(hits).tracks.size() == 2);
}

TEST_CASE("Two tracks that cross share their hits there") {
  Random random(3);
  std::vector<LayerHit> hits;
  fly({.z = 100, .tan_dip = 0.3}, random, hits);
  fly({.z = 116, .tan_dip = 0.28}, random, hits);
  hits.erase(hits.begin() + chamber_layers + 38, hits.begin() + chamber_layers + 43);
  const Chamber chamber(hits);
  REQUIRE(chamber.tracks.size() == 2);
  CHECK(chamber.tracks[0].size() + chamber.tracks[1].size() == 2 * chamber_layers);
  CHECK(std::ranges::count(chamber.track_hits, shared_hit, &Row<FrameHitFields>::flags) >= 10);
}

TEST_CASE("Random tracks are found whole among noise, and junk links or pieces do no harm") {
  Random random(4);
  std::vector<LayerHit> hits;
  std::vector<int> particle_of;
  constexpr int particles = 100;
  for (int particle = 0; particle < particles; ++particle) {
    fly({0, 0, between(random, -60, 60), between(random, -pi, pi), between(random, -1e-3F, 1e-3F),
         between(random, -1, 1)},
        random, hits);
    particle_of.resize(hits.size(), particle);
  }
  for (int noise = 0; noise < 10000; ++noise) {
    const auto layer = static_cast<std::uint8_t>(below(random, chamber_layers));
    const float x = 400.0F + 10.0F * layer;
    hits.push_back({x, x * between(random, -0.26F, 0.26F), between(random, 0, 1000),
                    static_cast<std::uint8_t>(below(random, sectors)), layer});
  }
  particle_of.resize(hits.size(), -1);
  Chamber chamber(hits);
  std::set<int> found;
  for (const auto& track : chamber.tracks) {
    const int particle = particle_of[track[track.size() / 2]];
    const auto own = std::ranges::count_if(track, [&](Index hit) { return particle_of[hit] == particle; });
    if (own + 2 >= std::ssize(track) && own + 10 >= std::ranges::count(particle_of, particle)) found.insert(particle);
  }
  CHECK(found.size() >= particles - 1);
  CHECK(chamber.tracks.size() <= particles + 1);

  const auto damage = [&](const Span<Index, Memory>& column, std::size_t one_in) {
    auto values = read(column);
    for (Index& value : values) value = below(random, one_in) > 0 ? value : below(random, 2 * hits.size());
    write(column, values);
  };
  damage({chamber.links.up, hits.size()}, 10);
  damage({chamber.links.down, hits.size()}, 10);
  chamber.follow();
  damage({chamber.pieces.rows.place, chamber.pieces.rows.size()}, 500);
  damage(chamber.pieces.offsets, 20);
  chamber.merge();
  CHECK(chamber.tracks.size() > particles / 2);
  CHECK(chamber.tracks.size() < particles);
}

}  // namespace
}  // namespace reko::test
