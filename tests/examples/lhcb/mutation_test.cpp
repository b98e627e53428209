// SPDX-License-Identifier: Apache-2.0
// Seeded damage to every kind of file. Most telling under the sanitizers.

#include <algorithm>

#include "common/scratch.hpp"
#include "lhcb/samples.hpp"
#include "support/catch.hpp"
#include "support/formats/lhcb/bank_file.hpp"
#include "support/formats/lhcb/json_event.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/formats/lhcb/truth_files.hpp"
#include "support/toys/random.hpp"

using namespace lhcb;
using namespace lhcb::test;
using common::test::gzipped;
using common::test::Scratch;

namespace {

constexpr int trials = 200;

std::string mutated(std::string bytes, common::Random& random) {
  if (random.chance(0.3)) {
    bytes.resize(random.below(bytes.size()));
    return bytes;
  }
  for (auto flips = 1 + random.below(3); flips > 0; --flips) {
    const std::size_t reach = random.chance(0.3) ? std::min<std::size_t>(100, bytes.size()) : bytes.size();
    const std::size_t at = random.below(reach);
    bytes[at] ^= static_cast<char>(1U << random.below(8));
  }
  return bytes;
}

/// What the reconstruction may assume of any event.
bool is_well_formed(const Event& event) {
  if (const auto* raw = std::get_if<RawEvent>(&event.data)) {
    const auto& offsets = raw->bank_offsets;
    return offsets.size() == raw->sources.size() + 1 && raw->versions.size() == raw->sources.size() &&
           offsets.front() == 0 && offsets.back() == raw->words.size() &&
           std::is_sorted(offsets.begin(), offsets.end());
  }
  const auto& hits = std::get<HitEvent>(event.data);
  return hits.y.size() == hits.x.size() && hits.z.size() == hits.x.size() && hits.modules.size() == hits.x.size() &&
         std::all_of(hits.modules.begin(), hits.modules.end(), [](int module) { return module < module_count; });
}

}  // namespace

TEST_CASE("a damaged file gives well-formed events or a named problem", "[lhcb][mutation]") {
  const Scratch scratch;
  const SimulatedEvent event = small_event(2);
  const auto unchecked_mdf = [&](bool compress) {
    return encode_mdf_record(event.raw, {}, compress).replace(12, 4, 4, '\0');
  };
  common::Random random(6);
  for (const auto& file :
       {std::pair("a.bin", encode_bank_file(event.raw)), std::pair("a.mdf", unchecked_mdf(false) + unchecked_mdf(true)),
        std::pair("a.json", encode_json_event(event.hits, &event.hit_truth))}) {
    int noticed = 0;
    for (int trial = 0; trial < trials; ++trial) {
      CAPTURE(file.first, trial);
      const Reading reading(scratch.write(file.first, mutated(file.second, random)));
      const bool lost = reading.events.empty() || reading.events[0].damaged;
      REQUIRE(std::all_of(reading.events.begin(), reading.events.end(), is_well_formed));
      REQUIRE((!lost || !reading.problems.empty()));
      noticed += reading.problems.empty() ? 0 : 1;
    }
    CHECK(noticed > trials / 4);
  }
}

TEST_CASE("damage to a gzipped file never changes an event silently", "[lhcb][mutation]") {
  const Scratch scratch;
  const SimulatedEvent event = small_event(2);
  common::Random random(7);
  for (const auto& file : {std::pair("a.bin.gz", gzipped(encode_bank_file(event.raw))),
                           std::pair("a.mdf.gz", gzipped(encode_mdf_record(event.raw, {}, false))),
                           std::pair("a.json.gz", gzipped(encode_json_event(event.hits, nullptr)))}) {
    for (int trial = 0; trial < trials; ++trial) {
      CAPTURE(file.first, trial);
      const Reading reading(scratch.write(file.first, mutated(file.second, random)));
      REQUIRE((reading.events.size() == 1 || !reading.problems.empty()));
      for (const Event& read : reading.events) {
        REQUIRE((read.damaged ? !reading.problems.empty() : holds(read, event.raw) || holds(read, event.hits)));
      }
    }
  }
}

TEST_CASE("damaged truth leaves its event alone", "[lhcb][mutation]") {
  const Scratch scratch;
  const SimulatedEvent event = small_event(2);
  const auto input = scratch.write("VP/a.bin", encode_bank_file(event.raw));
  common::Random random(8);
  for (int trial = 0; trial < trials; ++trial) {
    CAPTURE(trial);
    scratch.write("MC_tracks/a.bin", mutated(encode_particles(event.raw_truth), random));
    scratch.write("MC_PVs/a.bin", mutated(encode_vertices(event.raw_truth), random));
    const Reading reading(input);
    REQUIRE(holds(reading.events.at(0), event.raw));
    REQUIRE((reading.events[0].truth || !reading.problems.empty()));
    for (const common::Problem& problem : reading.problems) {
      REQUIRE(problem.kind == common::Problem::Kind::damaged_truth);
    }
  }
}
