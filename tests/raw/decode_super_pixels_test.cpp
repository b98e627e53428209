// SPDX-License-Identifier: Apache-2.0
#include <cstdint>
#include <reko/raw.hpp>
#include <utility>
#include <vector>

#include "raw/velo_banks.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

using Bank = VeloBank;
using Banks = VeloBanks;
using Blocks = std::vector<std::pair<Index, int>>;  // channel, pixels

struct Decoded {
  std::vector<Blocks> blocks;
  std::vector<Fault> faults;
  std::vector<Row<StatusFields>> status;
  std::vector<Index> dropped;
};

constexpr std::uint32_t word(Index block_column, Index block_row, Index pixels) {
  return block_column << 14U | block_row << 8U | pixels;
}
constexpr Index channel(Index sensor, Index column, Index row) { return sensor << 18U | column << 8U | row; }

Decoded decode(const std::vector<Banks>& events, std::size_t capacity, void (*damage)(std::vector<Index>&) = nullptr,
               bool drops = false) {
  Pool pool;
  const auto blocks = pool.ragged<PixelBlockFields>(events.size(), capacity);
  const auto dropped = pool.junk<Index>(drops ? events.size() : 0);
  const auto status = pool.status(events.size());
  decode_super_pixels(Exec{}, PixelLayout(208, 768, 256), hold_banks(pool, events, damage), blocks, dropped,
                      pool.workspace(decode_super_pixels_workspace_bytes(Exec{}, {.events = events.size()})), status);
  Decoded result{{}, faults(status), read(status), read(dropped)};
  for (const auto& event : read(blocks)) {
    result.blocks.emplace_back();
    for (const auto& block : event) result.blocks.back().emplace_back(block.channel, block.pixels);
  }
  return result;
}

const Banks valid_banks{{7, 2, {1, 0x800e0503}}};
const Blocks valid_blocks{{channel(7, 112, 20), 3}};

TEST_CASE("A super-pixel word gives its block") {
  CHECK(decode({valid_banks}, 1).blocks == std::vector<Blocks>{valid_blocks});
  CHECK(decode({{{0x1000 + 103, 4, {word(383, 63, 0x80) | 1U << 23U, word(0, 0, 1)}}}}, 2).blocks ==
        std::vector<Blocks>{{{channel(207, 766, 252), 0x80}, {channel(206, 0, 0), 1}}});
}

TEST_CASE("Random banks of versions 2 to 4 decode in order") {
  Random random(1);
  std::vector<Banks> events(12);
  std::vector<Blocks> expected(events.size());
  std::size_t total = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto version = static_cast<std::uint8_t>(2 + e % 3);
    const Index sensors_in_bank = version == 4 ? 2 : 1;
    for (Index source = 208 / sensors_in_bank; source-- > 0 && e != 5;) {
      const Index count = below(random, 40);
      Bank bank{static_cast<std::uint16_t>(source), version, {}};
      if (version < 4) bank.body.push_back(count);
      for (Index i = 0; i < count; ++i, ++total) {
        const Index column = below(random, 384), row = below(random, 64), pixels = below(random, 256);
        const Index side = below(random, sensors_in_bank);
        bank.body.push_back(word(column, row, pixels) | side << 23U | below(random, 2) << 31U);
        expected[e].emplace_back(channel(source * sensors_in_bank + side, 2 * column, 4 * row), pixels);
      }
      events[e].push_back(bank);
    }
  }
  CHECK((decode(events, total).blocks == expected));
  const Decoded one_over = decode(events, total - 1);
  expected.back().clear();
  CHECK((one_over.blocks == expected));
  CHECK(one_over.faults.back() == Fault::overflow);
  CHECK(decode({}, 0).blocks.empty());
}

TEST_CASE("A damaged bank empties and flags its event alone") {
  const std::vector<Banks> damaged{{{0, 1, {0}}},                         // version too old
                                   {{0, 5, {0}}},                         // too new
                                   {{0, 2, {}}},                          // no count
                                   {{0, 2, {2, 1}}},                      // cut short
                                   {{0, 3, {0, 1}}},                      // too long
                                   {{0, 2, {0xFFFFFFFF}}},                // a count that wraps
                                   {{208, 2, {0}}},                       // no such sensor
                                   {{104, 4, {}}},                        // no such pair
                                   {{3, 2, {0}}, {3, 2, {0}}},            // a sensor twice
                                   {{3, 2, {0}}, {1, 4, {}}},             // and in two versions
                                   {{0, 2, {1, word(384, 0, 1)}}},        // beyond the last column
                                   {{0, 2, {1, 1U << 23U | 1}}},          // a second sensor before version 4
                                   {{0, 4, {1, 1, 1, 1, 1, 1U << 30U}}},  // a reserved bit
                                   {{0, 4, std::vector<std::uint32_t>(max_words_in_bank + 1, 1)}}};
  for (std::size_t i = 0; i < damaged.size(); ++i) {
    CAPTURE(i);
    const Decoded result = decode({valid_banks, damaged[i], valid_banks}, 2);
    CHECK(result.faults == std::vector{Fault::ok, Fault::bad_input, Fault::ok});
    const std::string cause = i >= 10 && i < 13 ? " of the event has a super-pixel" : " of the event has a wrong";
    CHECK(explain(result.status[1]).starts_with("bad_input: bank " + std::to_string(damaged[i].size() - 1) + cause));
    CHECK(result.blocks == std::vector{valid_blocks, {}, valid_blocks});
  }
  const Decoded wild =
      decode({valid_banks, valid_banks, valid_banks}, 3, [](std::vector<Index>& offsets) { offsets[1] = 1000; });
  CHECK(wild.faults == std::vector{Fault::bad_input, Fault::bad_input, Fault::ok});
}

TEST_CASE("A super-pixel outside its sensor costs that word, if such words are counted") {
  const Banks losing{{1, 2, {3, word(384, 0, 1), word(2, 1, 9), 1U << 23U | 1}}, {1, 4, {1U << 30U | 1, 5}}};
  const Decoded result = decode({valid_banks, losing, {{0, 2, {2, word(384, 0, 1)}}}, valid_banks}, 7, nullptr, true);
  CHECK(result.faults == std::vector{Fault::ok, Fault::ok, Fault::bad_input, Fault::ok});
  CHECK(result.dropped == std::vector<Index>{0, 3, 0, 0});
  CHECK(result.blocks[1] == Blocks{{0, 0}, {channel(1, 4, 4), 9}, {0, 0}, {0, 0}, {channel(2, 0, 0), 5}});
  CHECK(result.blocks[3] == valid_blocks);
}

TEST_CASE("An event with too many words is refused alone") {
  Banks full;
  for (std::uint16_t source = 0; source < 4; ++source)
    full.push_back({source, 4, std::vector<std::uint32_t>(max_words_in_event / 4, 1)});
  Banks more = full;
  more.push_back({9, 4, {1}});
  const Decoded result = decode({more, full, valid_banks}, 3 * std::size_t{max_words_in_event});
  CHECK(result.faults == std::vector{Fault::too_large, Fault::ok, Fault::ok});
  CHECK(
      (result.blocks[0].empty() && result.blocks[1].size() == max_words_in_event && result.blocks[2] == valid_blocks));
}

TEST_CASE("A layout numbers its channels, and refuses what it cannot hold") {
  const PixelLayout layout(5, 6, 12);
  CHECK(layout.channel(4U, 5U, 11U) == (4 << 7 | 5 << 4 | 11));
  CHECK(pixel_block(layout, 4, 5, 10).channel == layout.channel(4U, 4U, 8U));
  CHECK(pixel_block(layout, 4, 5, 10).pixels == 0x40);
  CHECK_THROWS_AS(PixelLayout(1, 3, 4), std::invalid_argument);
  CHECK_THROWS_AS(PixelLayout(1, 2048, 2048), std::invalid_argument);
  CHECK_THROWS_AS(PixelLayout(1U << 20U, 64, 64), std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
