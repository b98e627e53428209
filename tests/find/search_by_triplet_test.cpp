// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <vector>

#include "find/telescope.hpp"
#include "support/catch.hpp"
#include "support/team_calls.hpp"

namespace reko::test {
namespace {

using Track = std::vector<Index>;
using Tracks = std::vector<Track>;

constexpr TripletSearchConfig cuts{
    .seed = {0.1F, 1e-3F, 0.3F}, .follow = {0.1F, 1e-3F, 0.3F}, .three_hit = {0.02F, 0, 0.02F}, .phi_penalty = 1};
const std::vector<int> all_layers{11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};

Span<float, Memory> layer_z(Pool& pool) {
  std::vector<float> z(telescope_layers);
  for (int layer = 0; layer < telescope_layers; ++layer) z[layer] = telescope_z(layer);
  return pool.hold(z);
}

Tracks ids_of(const Segments<TrackHitFields>& tracks, std::size_t first, std::size_t end, const Hits& input) {
  Tracks ids(end - first);
  std::vector<Row<HitFields>> by_id(input.size());
  for (const auto& hit : input) by_id[hit.id] = hit;
  for (std::size_t t = first; t < end; ++t) {
    for (const auto& hit : tracks[t]) {
      const auto& own = by_id.at(hit.id);
      if (hit.x != own.x || hit.y != own.y || hit.z != own.z) FAIL("hit " << hit.id << " has moved");
      ids[t - first].push_back(hit.id);
    }
  }
  return ids;
}

struct Searched {
  std::vector<Tracks> tracks;
  std::vector<Row<StatusFields>> status;
};

Searched search(const Segments<HitFields>& events, std::size_t track_room, std::size_t hit_room,
                const TripletSearchConfig& config = cuts, const std::vector<PhiSectors>& dead = {}) {
  Pool pool;
  const auto status = pool.status(events.size());
  const auto sorted = sorted_hits(pool, events, status);
  const auto track_offsets = pool.junk<Index>(events.size() + 1);
  const auto track_hits = pool.ragged<TrackHitFields>(track_room, hit_room);
  const Limits limits{.events = events.size(), .rows = sorted.rows.size()};
  search_by_triplet(Exec{}, config, layer_z(pool), pool.hold(dead), sorted, track_offsets, track_hits,
                    pool.workspace(search_by_triplet_workspace_bytes(Exec{}, limits)), status);
  const auto offsets = read(track_offsets);
  const auto tracks = read(track_hits);
  const auto hit_offsets = read(track_hits.offsets);
  CHECK((std::ranges::is_sorted(hit_offsets) && hit_offsets[0] == 0 &&
         hit_offsets.back() == hit_offsets[offsets.back()]));
  Searched result{{}, read(status)};
  for (std::size_t e = 0; e < events.size(); ++e)
    result.tracks.push_back(ids_of(tracks, offsets[e], offsets[e + 1], events[e]));
  return result;
}

Tracks tracks_of(const Hits& hits, const TripletSearchConfig& config = cuts, const std::vector<PhiSectors>& dead = {}) {
  return search({hits}, hits.size(), 4 * hits.size(), config, dead).tracks[0];
}

std::set<Track> as_set(const Tracks& tracks) { return {tracks.begin(), tracks.end()}; }

/// Tracks of 3 to 12 hits with errors of 5 um, and as many noise hits as tracks.
Hits busy_event(Random& random, int count, Tracks& truth) {
  Hits hits;
  for (int t = 0; t < count; ++t) {
    const Index length = 3 + below(random, 10);
    const auto top = all_layers.begin() + below(random, 13 - length);
    const float slope = between(random, 0.03F, 0.3F);
    truth.push_back(add_track(hits, slope, between(random, -3.1416F, 3.1416F), {top, top + length}));
    const float x = between(random, -80, 80);
    const float y = between(random, -80, 80);
    add_hit(hits, static_cast<int>(below(random, telescope_layers)), x, y);
  }
  for (auto& hit : hits) {
    hit.x += between(random, -0.008F, 0.008F);
    hit.y += between(random, -0.008F, 0.008F);
  }
  return hits;
}

TEST_CASE("Nearly all tracks of a busy event are found whole, in any order of the hits") {
  Random random(1);
  Tracks truth;
  Hits hits = busy_event(random, 400, truth);
  const Tracks found = tracks_of(hits);
  const auto true_set = as_set(truth);
  const auto whole = std::ranges::count_if(found, [&](const Track& track) { return true_set.contains(track); });
  CHECK(whole >= 392);
  CHECK(found.size() <= 404);
  std::shuffle(hits.begin(), hits.end(), random);
  CHECK((tracks_of(hits) == found));
}

TEST_CASE("A track that weaves across phi = pi is found whole") {
  for (const float weave : {0.01F, 0.0F}) {
    for (const int others : {0, 40}) {
      Hits hits;
      Track along_minus_x;
      for (const int layer : all_layers) {
        along_minus_x.push_back(add_hit(hits, layer, -0.1F * telescope_z(layer), layer % 2 == 0 ? weave : -weave));
      }
      for (int t = 0; t < others; ++t) add_track(hits, 0.2F, 0.15F * static_cast<float>(t) - 3, all_layers);
      const Tracks found = tracks_of(hits);
      CHECK(found.size() == 1U + others);
      CHECK(as_set(found).contains(along_minus_x));
    }
  }
}

TEST_CASE("A track on the beam line, where phi is 0 / 0, is found") {
  Hits hits;
  const Track track = add_track(hits, 0, 0, all_layers);
  CHECK(tracks_of(hits) == Tracks{track});
}

TEST_CASE("Empty batches, events and layers are no fault") {
  CHECK(search({}, 0, 0).tracks.empty());
  CHECK(search({{}}, 0, 0).status[0].fault == Fault::ok);

  Hits hits;
  const Track with_gap = add_track(hits, 0.1F, 1, {9, 8, 7, 5, 4, 3});
  CHECK(search({hits, {}, hits}, 2, 12).tracks == std::vector<Tracks>{{with_gap}, {}, {with_gap}});
  TripletSearchConfig no_gaps = cuts;
  no_gaps.max_skipped_layers = 0;
  CHECK(tracks_of(hits, no_gaps) == Tracks{with_gap});
  add_track(hits, 0.2F, 1, {6});  // so the layer works there
  CHECK(tracks_of(hits, no_gaps) == Tracks{{0, 1, 2}, {3, 4, 5}});
}

/// Removes the hits that are is_lost() and renumbers the rest. Leaves the true tracks that keep three hits.
template <class IsLost>
Hits without_hits(const Hits& hits, Tracks& truth, const IsLost& is_lost) {
  Hits kept;
  std::vector<Index> new_id;
  for (const auto& hit : hits) new_id.push_back(is_lost(hit) ? ~0U : add_hit(kept, hit.layer, hit.x, hit.y));
  for (Track& track : truth) {
    for (Index& id : track) id = new_id[id];
    std::erase(track, ~0U);
  }
  std::erase_if(truth, [](const Track& track) { return track.size() < 3; });
  return kept;
}

std::size_t found_whole(const Tracks& found, const Tracks& truth) {
  const auto true_set = as_set(truth);
  return std::ranges::count_if(found, [&](const Track& track) { return true_set.contains(track); });
}

TEST_CASE("Seeds and tracks step over dead planes, in every pattern") {
  Hits valid;
  Tracks all;
  for (int t = 0; t < 3; ++t) all.push_back(add_track(valid, 0.1F, 2.0F * static_cast<float>(t), all_layers));
  Segments<HitFields> events;
  std::vector<Tracks> truths(1U << telescope_layers, all);
  for (Index dead = 0; dead < truths.size(); ++dead)
    events.push_back(without_hits(valid, truths[dead], [&](const auto& hit) { return (dead >> hit.layer & 1U) != 0; }));
  const Searched result = search(events, 3 * events.size(), valid.size() * events.size());
  for (Index dead = 0; dead < truths.size(); ++dead) {
    if (as_set(result.tracks[dead]) != as_set(truths[dead])) FAIL("dead layers " << dead);
  }
}

TEST_CASE("Tracks are found whole across dead halves of layers, whatever else is in the batch") {
  Random random(3);
  for (const int count : {10, 60, 300}) {
    Segments<HitFields> events;
    std::vector<Tracks> truths(3000 / count);
    for (Tracks& truth : truths) {
      std::set<Index> dead;
      for (const Index halves = 2 + below(random, 7); dead.size() < halves;) dead.insert(below(random, 24));
      const Hits hits = busy_event(random, count, truth);
      events.push_back(without_hits(hits, truth, [&](const auto& hit) {
        return dead.contains(2U * hit.layer + (hit.x > 0.3F * hit.y ? 1 : 0));
      }));
    }
    const Searched result = search(events, 4000, 40000);
    std::size_t wanted = 0, whole = 0, found = 0;
    for (std::size_t e = 0; e < events.size(); ++e) {
      wanted += truths[e].size();
      whole += found_whole(result.tracks[e], truths[e]);
      found += result.tracks[e].size();
    }
    CAPTURE(count, wanted);
    CHECK(100 * whole >= 98 * wanted);
    CHECK(100 * found <= 101 * wanted);
    CHECK((tracks_of(events[3]) == result.tracks[3]));
  }
}

TEST_CASE("A plane that gives only a little noise, or a crowd of it, is stepped over") {
  for (const int noise : {10, 5000}) {
    Random random(4);
    Hits hits;
    Tracks truth;
    for (int t = 0; t < 60; ++t) truth.push_back(add_track(hits, 0.1F, 0.1F * static_cast<float>(t), {7, 6, 4, 3}));
    for (int i = 0; i < noise; ++i)
      add_track(hits, between(random, 0.5F, 0.6F), 0.628F * static_cast<float>(i % 10), {5});
    CHECK((as_set(tracks_of(hits)) == as_set(truth)));
  }
}

TEST_CASE("Sectors cover their range of azimuth, or their box, and little more") {
  const auto sector = [](float x, float y) { return 1U << ((pseudo_phi(x, y) + 32768) / 2048); };
  CHECK(phi_sectors_between(0.01F, 1.56F) == 0x00FF0000U);
  CHECK(phi_sectors_between(1.58F, 4.7F) == 0xFF0000FFU);
  CHECK(phi_sectors_between(1.58F, -1.58F) == 0xFF0000FFU);
  CHECK(phi_sectors_between(-3.1416F, 3.1416F) == all_phi_sectors);
  CHECK(phi_sectors_of_box(-1, -1, 1, 1) == all_phi_sectors);
  Random random(5);
  for (int trial = 0; trial < 300; ++trial) {
    const auto place = [&] { return between(random, -50, 50); };
    const float x0 = place(), y0 = place(), x1 = place(), y1 = place();
    PhiSectors touched = 0;
    for (int i = 0; i <= 4000; ++i) {
      const float share = static_cast<float>(i) / 4000, x = std::lerp(x0, x1, share), y = std::lerp(y0, y1, share);
      touched |= sector(x, y0) | sector(x, y1) | sector(x0, y) | sector(x1, y);
    }
    CAPTURE(x0, y0, x1, y1);
    CHECK(phi_sectors_of_box(x0, y0, x1, y1) == touched);
  }
}

TEST_CASE("A dead region that is declared is stepped over, though its sectors have hits") {
  Hits hits;
  const Track sparse = add_track(hits, 0.1F, 0.5F, {11, 8, 6, 3});
  const Track outer = add_track(hits, 0.3F, 0.5F, all_layers);
  CHECK(tracks_of(hits) == Tracks{outer});
  std::vector<PhiSectors> dead(telescope_layers);
  for (const int layer : {10, 9, 7, 5, 4}) dead[layer] = phi_sectors_of_box(15, 5, 40, 25);
  CHECK(as_set(tracks_of(hits, cuts, dead)) == std::set{sparse, outer});
  for (PhiSectors& of_layer : dead) of_layer = of_layer != 0 ? phi_sectors_between(1, 6) : 0;
  CHECK(tracks_of(hits, cuts, dead) == Tracks{outer});
  dead.pop_back();
  CHECK_THROWS_WITH(tracks_of(hits, cuts, dead), Catch::Matchers::ContainsSubstring("size of dead"));
}

TEST_CASE("Repeated hits change no track") {
  Random random(6);
  for (const int count : {5, 400}) {
    Tracks truth;
    const Hits valid = busy_event(random, count, truth);
    const Hits hits = without_hits(valid, truth, [](const auto& hit) { return hit.layer == 10 && hit.x > 0; });
    Hits twice = hits, some = hits;
    for (const auto& hit : hits) add_hit(twice, hit.layer, hit.x, hit.y);
    for (int i = 0; i < 600; ++i) {
      const auto& hit = hits[i < 300 ? 0 : below(random, hits.size())];
      add_hit(some, hit.layer, hit.x, hit.y);
    }
    CHECK((search({twice, hits, some}, 3 * hits.size(), 12 * hits.size()).tracks == std::vector(3, tracks_of(hits))));
  }
}

TEST_CASE("An event with more tracks at one azimuth than the search tries is flagged alone") {
  const auto fan = [](int tracks, const std::vector<int>& layers) {
    Hits hits;
    for (int t = 0; t < tracks; ++t) add_track(hits, 0.05F + 0.01F * static_cast<float>(t), 1, layers);
    return hits;
  };
  const Searched result =
      search({fan(9, {5, 4, 3}), fan(8, all_layers), fan(5000, all_layers), fan(5000, {5, 4})}, 100, 1000);
  CHECK((result.status[0].fault == Fault::too_large && result.status[0].needed == 27));
  CHECK(result.tracks[1].size() == 8);
  CHECK(result.status[2].fault == Fault::too_large);
  CHECK(result.status[3].fault == Fault::ok);
}

TEST_CASE("Layers that are out of order in z are flagged") {
  Pool pool;
  const auto status = pool.status(1);
  const auto z = layer_z(pool);
  auto swapped = read(z);
  std::swap(swapped[4], swapped[5]);
  write(z, swapped);
  search_by_triplet(Exec{}, cuts, z, sorted_hits(pool, {{}}, status), pool.junk<Index>(2),
                    pool.ragged<TrackHitFields>(1, 1),
                    pool.workspace(search_by_triplet_workspace_bytes(Exec{}, {1, 0})), status);
  CHECK(explain(read(status)[0]).starts_with("bad_input: the z of layer 5 "));
}

TEST_CASE("Events of one three-hit track fill their outputs exactly") {
  Hits hits;
  const Track track = add_track(hits, 0.1F, -2, {5, 4, 3});
  const Segments<HitFields> events(100, hits);
  std::vector<Tracks> expected(100, {track});
  CHECK(search(events, 100, 300).tracks == expected);

  expected.back().clear();
  for (const auto& [one_over, needed] :
       {std::pair(search(events, 99, 300), 1U), std::pair(search(events, 100, 299), 3U)}) {
    CHECK(one_over.tracks == expected);
    CHECK(one_over.status.back().fault == Fault::overflow);
    CHECK(one_over.status.back().needed == needed);
  }
}

TEST_CASE("An event with 3000 live tracks works") {
  Hits hits;
  Tracks truth;
  for (int t = 0; t < 3000; ++t) {
    const float phi = 2 * std::numbers::pi_v<float> * static_cast<float>(t) / 3000;
    truth.push_back(add_track(hits, 0.5F + 0.01F * static_cast<float>(t * t % 37), phi, {11, 10, 9, 8, 7}));
  }
  CHECK((as_set(tracks_of(hits)) == as_set(truth)));
}

TEST_CASE("An event may have 65,535 hits, and one more is too large") {
  Hits hits;
  while (hits.size() + 3 < max_triplet_search_hits) add_track(hits, 0.2F, 1e-4F * static_cast<float>(hits.size()), {0});
  const Track last = add_track(hits, 0.1F, 1, {11, 10, 9});
  Hits more = hits;
  add_hit(more, 0, 1, 1);
  const Searched result = search({hits, more}, 1, 3);
  CHECK(result.tracks == std::vector<Tracks>{{last}, {}});
  CHECK(result.status[1].fault == Fault::too_large);
  CHECK(result.status[1].needed == 65536);
}

TEST_CASE("Two hits on one ray in one layer give the same tracks in either order") {
  Hits hits;
  add_track(hits, 0.1F, 0, {7, 6, 5, 4, 3});
  add_hit(hits, 5, hits[2].x + 0.03F, 0);
  const Tracks found = tracks_of(hits);
  CHECK(found == Tracks{{0, 1, 2, 3, 4}});
  std::swap(hits[2], hits[5]);
  CHECK(tracks_of(hits) == found);
}

TEST_CASE("The three-hit filter keeps straight seeds whose hits are their own") {
  Hits bent;
  add_track(bent, 0.1F, 0, {5, 4, 3});
  bent[1].y = 0.024F;  // the residuals' root sum of squares is sqrt(2 / 3) of this
  CHECK(tracks_of(bent).size() == 1);
  bent[1].y = 0.025F;
  CHECK(tracks_of(bent).empty());

  Hits rivals;
  const Track straighter = add_track(rivals, 0.1F, 0, {5, 4, 3});
  add_hit(rivals, 4, rivals[1].x, 0.01F);
  CHECK(tracks_of(rivals) == Tracks{straighter});
}

TEST_CASE("A hit that two tracks want goes to the nearer") {
  Hits hits;
  Track nearer = add_track(hits, 0.1F, 0, {9, 8, 7, 6});
  Track other;
  for (const int layer : {9, 8, 7, 6})
    other.push_back(add_hit(hits, layer, 0.1F * telescope_z(layer), static_cast<float>(layer) - 4.95F));
  nearer.push_back(add_hit(hits, 5, 0.1F * telescope_z(5), 0));
  CHECK(as_set(tracks_of(hits)) == std::set{nearer, other});
}

TEST_CASE("Junk in the sorted hits is flagged or survived") {
  Pool pool;
  std::vector<Index> offsets(2 * telescope_layers + 1);
  for (Index i = 0; i < offsets.size(); ++i) offsets[i] = 50 * i;
  offsets[3] = 0xFFFFFFF0;
  const auto status = pool.status(2);
  search_by_triplet(Exec{}, cuts, layer_z(pool), {pool.hold(offsets), pool.columns<SortedHitFields>(offsets.back())},
                    pool.junk<Index>(3), pool.ragged<TrackHitFields>(600, 2400),
                    pool.workspace(search_by_triplet_workspace_bytes(Exec{}, {2, offsets.back()})), status);
  CHECK(faults(status) == std::vector{Fault::bad_input, Fault::ok});
}

TEST_CASE("Cuts that were never set are refused") {
  CHECK_THROWS_WITH(tracks_of({}, {}), Catch::Matchers::ContainsSubstring("base and most"));
}

TEST_CASE("A user's team finds the launcher's tracks", "[team]") {
  Random random(2);
  Tracks truth;
  const Hits valid = busy_event(random, 300, truth);
  Hits hits = without_hits(valid, truth, [](const auto& hit) { return hit.layer % 4 == 1 && hit.x > 0; });
  for (int i = 0; i < 500; i += 7) add_hit(hits, hits[i].layer, hits[i].x, hits[i].y);
  const Tracks expected = tracks_of(hits);
  const std::size_t bytes =
      std::max(team_sort_by_phi_workspace_bytes(hits.size()), team_search_by_triplet_workspace_bytes(hits.size()));
  constexpr std::size_t skew = 8;  // as in a team's scratch memory
  for (const int threads : team_sizes()) {
    Pool pool;
    TeamTrack call{cuts,
                   layer_z(pool).data(),
                   pool.columns<HitFields>(hits),
                   pool.ragged<SortedHitFields>(telescope_layers, hits.size()),
                   pool.ragged<TrackHitFields>(expected.size(), hits.size()),
                   Workspace<Memory>(pool.workspace(bytes + skew).data() + skew, bytes)};
    REQUIRE(run_team(threads, call).count == expected.size());
    CHECK((ids_of(read(call.tracks), 0, expected.size(), hits) == expected));
    call.tracks.rows = call.tracks.rows.slice(0, 10);
    CHECK(run_team(threads, call).fault == Fault::overflow);
  }
}

}  // namespace
}  // namespace reko::test
