// SPDX-License-Identifier: Apache-2.0
// Truth files of both versions, for events and for frames.
#include "support/formats/alice/truth_file.hpp"

#include <utility>

#include "common/scratch.hpp"
#include "support/catch.hpp"

namespace alice::test {
namespace {

using Catch::Matchers::ContainsSubstring;

struct TakenTruth {
  std::optional<Truth> truth;
  std::string problems;
};

TakenTruth take_truth(const common::test::Scratch& scratch, const std::string& bytes, const HitDigest& hits) {
  TakenTruth taken;
  scratch.write("a.truth", bytes);
  TruthReader reader(scratch / "a.tpc", [&](const common::Problem& problem) { taken.problems += problem.cause; });
  taken.truth = reader.take(0, hits);
  return taken;
}

Clusters hits_with_truth() {
  Clusters hits{{85.25F, 246}, {-1.5F, 2}, {10, -20.125F}, {0, 35}, {0, 158}};
  hits.its = {{3.9F, 0}, {0, 7.3F}, {1, 2}, {}, {0, 1}};
  hits.trd = {{300}, {10}, {4.5F}, {}, {0}};
  return hits;
}

Truth truth_of_all_kinds() {
  return {{{.pt = 1, .clusters = 1, .its_layers = 6}, {.pt = 2, .clusters = 1, .collision = 1, .trd_planes = 5}},
          {0, 2, 2},
          {0, 1},
          {{10, 1, 1}, {1000.001, -2, 0}},
          {no_particle, 0},
          {1}};
}

TEST_CASE("Truth of a version that no release wrote is refused by its number", "[alice]") {
  for (const char version : {'\1', '\4'}) {
    CHECK_THAT(take_truth({}, encode_truth_header().replace(8, 1, 1, version), {}).problems,
               ContainsSubstring("version " + std::to_string(version)));
  }
}

TEST_CASE("An event's truth is found by all 64 bits of its number", "[alice]") {
  const common::test::Scratch scratch;
  constexpr std::uint64_t late = (std::uint64_t{1} << 32U) + 7;
  Truth other = truth_of_all_kinds();
  other.particles[0].pt = 9;
  scratch.write("a.truth", encode_truth_header() + encode_truth(7, hits_with_truth(), other) +
                               encode_truth(late, hits_with_truth(), truth_of_all_kinds()));
  TruthReader reader(scratch / "a.tpc", [](const common::Problem& problem) { FAIL(problem.cause); });
  CHECK((reader.take(late, HitDigest::of_event(hits_with_truth())) == truth_of_all_kinds()));
}

TEST_CASE("Truth comes back only for the ITS and TRD hits that it was written for, or for none", "[alice]") {
  const common::test::Scratch scratch;
  Clusters hits = hits_with_truth();
  const std::string bytes = encode_truth_header() + encode_truth(0, hits, truth_of_all_kinds());
  CHECK((take_truth(scratch, bytes, HitDigest::of_event(hits)).truth == truth_of_all_kinds()));
  std::swap(hits.its.z[0], hits.its.z[1]);
  CHECK_THAT(take_truth(scratch, bytes, HitDigest::of_event(hits)).problems, ContainsSubstring("the ITS hits"));
  hits.its = {};
  const TakenTruth without = take_truth(scratch, bytes, HitDigest::of_event(hits));
  REQUIRE(without.truth);
  CHECK((without.truth->its_labels.empty() && without.truth->trd_labels.size() == 1));
}

TEST_CASE("Truth whose labels point nowhere is refused", "[alice]") {
  const common::test::Scratch scratch;
  std::vector<Truth> wrong(3, truth_of_all_kinds());
  wrong[0].particles[0].collision = 2;
  wrong[1].its_labels[0] = 2;
  wrong[2].trd_labels[0] = 2;
  const HitDigest hits = HitDigest::of_event(hits_with_truth());
  for (const Truth& truth : wrong) {
    const TakenTruth taken = take_truth(scratch, encode_truth_header() + encode_truth(0, hits, truth), hits);
    CHECK(!taken.truth);
    CHECK_THAT(taken.problems, ContainsSubstring("out of range"));
  }
}

TEST_CASE("A frame's digest tells the order of its clusters, and not how it was cut", "[alice]") {
  const auto piece = [](std::vector<float> pads) {
    Clusters hits;
    hits.sector = hits.row = std::vector<std::uint8_t>(pads.size());
    hits.pad = std::move(pads);
    return hits;
  };
  HitDigest whole, cut, listed, reordered;
  whole.add_piece(piece({1, 2, 3}));
  cut.add_piece(piece({1}));
  cut.add_piece(piece({2, 3}));
  const std::vector<std::uint32_t> positions{2, 0, 1};
  listed.add_piece(piece({3, 1, 2}), {positions, {}, {}});
  reordered.add_piece(piece({3, 1, 2}));
  CHECK((cut.clusters == whole.clusters && listed.clusters == whole.clusters && reordered.clusters != whole.clusters));
}

TEST_CASE("Any changed byte or lost end of truth is noticed, in either version", "[alice]") {
  const common::test::Scratch scratch;
  const HitDigest hits = HitDigest::of_event(hits_with_truth());
  for (const std::string& bytes : {encode_truth_header() + encode_truth(0, hits, truth_of_all_kinds())}) {
    for (std::size_t place = 0; place < bytes.size(); ++place) {
      std::string changed = bytes;
      changed[place] = static_cast<char>(changed[place] ^ 1);  // which also swaps the versions
      for (const std::string& damaged : {changed, bytes.substr(0, place)}) {
        const TakenTruth taken = take_truth(scratch, damaged, hits);
        REQUIRE((!taken.truth && !taken.problems.empty()));
      }
    }
  }
}

}  // namespace
}  // namespace alice::test
