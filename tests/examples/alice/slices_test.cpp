// SPDX-License-Identifier: Apache-2.0
// Frames cut into slices, and their tracks joined at the seams.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "alice/settings.hpp"
#include "support/app/alice/event.hpp"
#include "support/app/alice/seams.hpp"
#include "support/app/alice/slicer.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/scoring/alice/reference.hpp"
#include "support/scoring/alice/score.hpp"
#include "support/toys/alice/simulation_frames.hpp"
#include "support/toys/random.hpp"

namespace alice::test::slices {
namespace {

using Indices = std::vector<std::uint32_t>;

constexpr int slice_guard = reko::SliceConfig{}.guard;
constexpr float velocity = 2.58F;
constexpr double drift_time = full_drift_length / velocity;

Frame frame_at(const std::vector<double>& times) {
  Frame frame{{}, times, {}, {}};
  frame.hits.sector.resize(times.size());
  frame.hits.row.resize(times.size());
  frame.hits.pad.resize(times.size());
  std::iota(frame.hits.pad.begin(), frame.hits.pad.end(), 0.F);
  return frame;
}

std::vector<Slice> slices_of(std::vector<FramePiece> pieces, const SliceLimits& limits) {
  std::vector<Slice> slices;
  Slicer slicer(limits, velocity, [&](Slice&& slice) { slices.push_back(std::move(slice)); });
  for (FramePiece& piece : pieces) slicer.add(std::move(piece));
  slicer.finish();
  return slices;
}

/// Pairs of tracks from different slices that share over half of the shorter.
int doubles_in(const EventResult& frame, const std::vector<double>& slice_of) {
  std::map<std::uint32_t, std::vector<std::size_t>> tracks_on;
  int doubles = 0;
  for (std::size_t track = 0; track < frame.tracks.size(); ++track) {
    std::map<std::size_t, std::size_t> shared;
    for (const std::uint32_t hit : frame.hits_of(track)) {
      for (const std::size_t other : tracks_on[hit]) ++shared[other];
      tracks_on[hit].push_back(track);
    }
    for (const auto& [other, count] : shared) {
      const std::size_t shorter = std::min(frame.hits_of(track).size(), frame.hits_of(other).size());
      doubles += slice_of[other] != slice_of[track] && 2 * count > shorter ? 1 : 0;
    }
  }
  return doubles;
}

EventResult tracks_of(const std::vector<Slice>& slices) {
  const common::Runtime runtime;
  const auto reconstructor = make_reconstructor(common::Stream(), Settings{.drift_velocity = velocity});
  reko::SeamJoiner joiner;
  EventResult frame;
  std::vector<double> slice_of;  // for each track, where its core begins
  for (const auto& [data, place] : slices) {
    const EventResult taken = take_slice(joiner, data, place, reconstructor->result_of(data));
    REQUIRE(taken.status == "ok");
    append_to_frame(frame, taken, place);
    slice_of.resize(frame.tracks.size(), place.core_begin);
  }
  CHECK(doubles_in(frame, slice_of) == 0);
  return frame;
}

TEST_CASE("Each cluster is in one core, and a slice holds all that its tracks can reach", "[alice]") {
  common::Random random(1);
  std::vector<double> times;
  for (int i = 0; i < 4000; ++i) times.push_back(on_time_grid((i % 4 == 0 ? 1e9 : -1500) + 3000 * random.uniform()));
  const SliceLimits limits = GENERATE(SliceLimits{}, SliceLimits{.clusters = 200}, SliceLimits{.core = 40});
  std::vector<int> cores(times.size());
  for (const auto& [data, place] : slices_of(cut_into_pieces(frame_at(times)), limits)) {
    REQUIRE((place.status() == "ok" && place.core_clusters > 0));
    REQUIRE(data.time.size() <= static_cast<std::size_t>(limits.clusters));
    REQUIRE(std::ranges::max(data.time) <= max_slice_time);
    Indices expected;
    for (std::uint32_t i = 0; i < times.size(); ++i) {
      cores[i] += times[i] >= place.core_begin && times[i] < place.core_end ? 1 : 0;
      if (times[i] >= place.core_begin - slice_guard && times[i] < place.core_end + std::ceil(drift_time) + slice_guard)
        expected.push_back(i);
    }
    REQUIRE(place.positions.clusters.listed == expected);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      wrong +=
          place.origin + data.time[i] != times[expected[i]] || data.pad[i] != static_cast<float>(expected[i]) ? 1 : 0;
    }
    REQUIRE(wrong == 0);
  }
  CHECK(std::ranges::count(cores, 1) == std::ssize(times));
}

TEST_CASE("Slices come while the frame goes on, with the ITS hits of a drift time before them", "[alice]") {
  std::vector<Slice> slices;
  Slicer slicer({.core = 100}, velocity, [&](Slice&& slice) { slices.push_back(std::move(slice)); });
  const auto piece_at = [](double origin) {
    FramePiece piece{origin, frame_at({0}).hits};
    piece.hits.time = {99};
    piece.hits.its = {{3.9F}, {0}, {0}, {0}, {0}};
    return piece;
  };
  for (int piece = 0; piece < 10; ++piece) slicer.add(piece_at(100.0 * piece));
  REQUIRE(slices.size() == 6);
  CHECK(slices[5].place.positions.clusters.listed == Indices{5, 6, 7});
  CHECK(slices[5].place.positions.its.listed == Indices{5, 6, 7, 8});
  CHECK_THROWS_AS(slicer.add(piece_at(0)), std::invalid_argument);
  FramePiece late = piece_at(1000), ragged = late;
  late.hits.time = {3000};
  ragged.hits.row.push_back(0);
  CHECK_THROWS_AS(slicer.add(late), std::invalid_argument);
  CHECK_THROWS_AS(slicer.add(ragged), std::invalid_argument);
}

TEST_CASE("A track at a seam is kept once, even if two slices find it with different clusters", "[alice]") {
  // The cores are 0 to 20 and 20 to 40, and the guards reach from 15 to 25.
  const std::vector<double> times{0, 10, 16, 17, 19, 20, 21, 24, 26, 27, 30, 50, 60, 70, 80, 90, 100, 110, 120, 300};
  const auto slices = slices_of(cut_into_pieces(frame_at(times)), {.core = 20});
  reko::SeamJoiner joiner;
  const auto kept = [&](std::size_t slice, const std::vector<Indices>& tracks) {
    const auto& [data, place] = slices.at(slice);
    EventResult found;
    for (const Indices& track : tracks) {
      for (const std::uint32_t hit : track) found.hits.push_back(hit - place.positions.clusters[0]);
      found.end_track();
    }
    found.tracks.resize(tracks.size());
    return take_slice(joiner, data, place, found).hits;
  };
  SECTION("Most of the later track is taken") {
    // One from the core; one that starts in the guard; one that starts later.
    CHECK(kept(0, {{1, 2, 11, 12}, {7, 13, 14}, {8, 15, 16}}) == Indices{1, 2, 11, 12, 7, 13, 14});
    // The tail of the first; the second with another start; the third, which now starts before the core.
    CHECK(kept(1, {{2, 11, 12}, {9, 13, 14}, {4, 8, 15, 16}}) == Indices{4, 8, 15, 16});
    CHECK(kept(2, {{13, 14, 17}}).empty());  // two slices on
  }
  SECTION("The later track holds most of an earlier one, whose clusters a third has too") {
    CHECK(kept(0, {{3, 4, 5}, {0, 1, 2, 4, 5}}).size() == 8);
    CHECK(kept(1, {{4, 5, 6, 7, 8, 9}, {3, 10, 11}}) == Indices{3, 10, 11});
  }
  SECTION("A track that reaches a slice's end is left to the next") {
    CHECK(kept(0, {{7, 17, 18}}).empty());
    CHECK(kept(1, {{7, 14, 15, 16, 17, 18}}).size() == 6);
  }
}

TEST_CASE("Seams that move through a collision lose and double no particle", "[alice][statistics]") {
  const SimulatedEvent toy = simulate_frame({.system = {.dn_deta = 5}, .rate = 40, .length = 150}, 2);
  const auto tracks_for_each_particle = [&](int core) {
    const auto slices = slices_of({{0, toy.clusters}}, {.core = core});
    REQUIRE((slices.size() == 1) == (core == SliceLimits{}.core));
    const EventResult frame = tracks_of(slices);
    std::vector<int> tracks(toy.truth.particles.size());
    for (std::size_t track = 0; track < frame.tracks.size(); ++track) {
      const TrackLabel label = label_of(toy.truth, frame.hits_of(track));
      // The legs of loopers are joined, or not, by small chances.
      if (!label.fake && toy.truth.particles[label.particle].inner_pt > 0.2F) ++tracks[label.particle];
    }
    return tracks;
  };
  const std::vector<int> whole = tracks_for_each_particle(SliceLimits{}.core);
  REQUIRE(std::ranges::count(whole, 1) > 50);
  int changes = 0;
  for (const int core : {17, 45, 60, 75, 90}) {
    const std::vector<int> sliced = tracks_for_each_particle(core);
    for (std::size_t i = 0; i < whole.size(); ++i) changes += std::abs(sliced[i] - whole[i]);
  }
  CHECK(changes <= 1);  // rounding may tip a track that is barely found
}

TEST_CASE("Recorded events, overlaid with their times withheld, give ALICE's tracks and their times",
          "[alice][data][statistics]") {
  const auto folder = data_path("tpc");
  if (!folder) return;
  constexpr double spacing = 20;
  const Reference reference = read_reference(*folder);
  Clusters recorded;
  std::vector<std::uint64_t> event_of;
  Frame frame;
  for (const auto& [number, tracks] : reference) {
    const Clusters event =
        read_clusters(*folder / "clusters" / ((number < 10 ? "0" : "") + std::to_string(number) + ".csv.gz"));
    for_each_cluster_column([](auto& all, const auto& own) { all.insert(all.end(), own.begin(), own.end()); }, recorded,
                            event);
    event_of.resize(recorded.z.size(), number);
    for (std::size_t i = 0; i < event.z.size(); ++i) {
      const double from_centre = event.sector[i] < sectors_per_side ? event.z[i] : -event.z[i];
      frame.time.push_back(spacing * static_cast<double>(number) + (full_drift_length - from_centre) / velocity);
    }
  }
  frame.hits = recorded;
  frame.hits.z.clear();
  const EventResult result = tracks_of(slices_of(cut_into_pieces(frame), {.core = 300}));

  std::size_t wanted = 0;
  std::vector<double> errors;  // of each found track's longest match
  for (const auto& [number, tracks] : reference) {
    Clusters own = recorded;  // with the clusters of other events moved out of reach
    for (std::size_t i = 0; i < own.z.size(); ++i) own.z[i] = event_of[i] == number ? own.z[i] : 1e6F;
    const auto is_own = [&, event = number](std::uint32_t hit) { return event_of[hit] == event; };
    std::vector<std::size_t> candidates;
    for (std::size_t t = 0; t < result.tracks.size(); ++t) {
      if (std::ranges::any_of(result.hits_of(t), is_own)) candidates.push_back(t);
    }
    std::ranges::stable_sort(candidates, std::greater{}, [&](std::size_t t) { return result.hits_of(t).size(); });
    for (const ReferenceTrack& theirs : tracks) {
      ++wanted;
      const auto match =
          std::ranges::find_if(candidates, [&](std::size_t t) { return matches(theirs, own, result.hits_of(t)); });
      if (match != candidates.end())
        errors.push_back(std::abs(result.tracks.times.t0[*match] - spacing * static_cast<double>(number)));
    }
  }
  std::ranges::sort(errors);
  REQUIRE(wanted == 547);
  REQUIRE(static_cast<double>(errors.size()) >= 0.96 * 547);
  CHECK(errors[errors.size() / 2] <= 3);
}

}  // namespace
}  // namespace alice::test::slices
