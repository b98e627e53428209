// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/raw/super_pixel_banks.hpp>

namespace reko::detail {

template <class Memory>
SuperPixelBanks<AnyMemory> checked_banks(const Require& require, const SuperPixelBanks<Memory>& input,
                                         std::size_t events) {
  require.ragged("banks", input.banks, events);
  require.bound("word_offsets", input.word_offsets);
  require.bound("words", input.words);
  require.equal("the number of word_offsets", input.word_offsets.size(), input.banks.rows.size() + 1);
  return {input.banks, input.word_offsets, input.words};
}

/// Where a bank's words are, and whose they are.
struct BankBody {
  Index first_word = 0;
  int count = 0;
  Index first_sensor = 0;
  Index sensors = 0;  ///< 1 or 2; 0 for a damaged bank

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index known_sensors(const PixelLayout& layout) const {
    return lesser(sensors, layout.sensors() - first_sensor);
  }
};

KOKKOS_FORCEINLINE_FUNCTION BankBody bank_body(const SuperPixelBanks<AnyMemory>& input, const PixelLayout& layout,
                                               Index bank) {
  const Index first = input.word_offsets[bank];
  const Index end = input.word_offsets[bank + 1];
  if (first > end || end > input.words.size()) return {};
  const std::uint32_t* words = input.words.data() + first;
  const Index size = end - first;
  const Index source = input.banks.rows.source[bank];
  const Index version = input.banks.rows.version[bank];
  BankBody body;
  if (version == 4) body = {first, static_cast<int>(size), 2 * (source & 0x1FFU), 2};
  if ((version == 2 || version == 3) && size > 0 && words[0] == size - 1) {
    body = {first + 1, static_cast<int>(size - 1), source, 1};
  }
  return body.first_sensor < layout.sensors() && body.count <= max_words_in_bank ? body : BankBody{};
}

struct SensorsSeen {
  std::uint32_t bits[max_bank_sensors / 32];

  /// False if the bank is damaged, or another has one of its sensors.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool add(const Team& team, const BankBody& body) {
    const std::uint32_t own = ((1U << body.sensors) - 1) << (body.first_sensor % 32);
    return (team.fetch_or(bits[body.first_sensor / 32], own) & own) == 0 && own != 0;
  }
};

/// Collective. Whether the event is ok, and its range of banks valid. If so it clears `seen`.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool start_banks(const Team& team, const SuperPixelBanks<AnyMemory>& input,
                                             const AnyStatus& status, std::size_t event, SensorsSeen& seen) {
  if (!is_ok(status, event)) return false;
  const Index first = input.banks.offsets[event];
  const Index end = input.banks.offsets[event + 1];
  if (first > end || end > input.banks.rows.size() || end - first > max_bank_sensors) {
    report(team, status, event, bad_input(Flaw::bank_offsets));
    return false;
  }
  for_each(team, max_bank_sensors / 32, [&](int i) { seen.bits[i] = 0; });
  team.barrier();
  return true;
}

/// Collective. The first of an event's banks that is damaged or repeats a sensor, or else `banks`.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int first_damaged_bank(const Team& team, const SuperPixelBanks<AnyMemory>& input,
                                                   const PixelLayout& layout, Index first, int banks) {
  return first_of(team, banks, [&](int i) {
    const BankBody body = bank_body(input, layout, first + i);
    bool repeats = false;
    for (int k = 0; k < i && !repeats; ++k) {
      const BankBody other = bank_body(input, layout, first + k);
      repeats = other.first_sensor < body.first_sensor + body.sensors &&
                body.first_sensor < other.first_sensor + other.sensors;
    }
    return body.sensors == 0 || repeats;
  });
}

/// For a bank that may name so many sensors.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION auto is_outside(const PixelLayout& layout, Index sensors, const SuperPixel<Number>& pixel) {
  return pixel.sensor >= sensors || pixel.column >= layout.columns() || pixel.row >= layout.rows();
}

/// Some banks of an event. A thread lists each, and then several GPU threads share its words, so that their loads and
/// stores are neighbours.
struct BankList {
  static constexpr int rows = 256;
  struct alignas(16) Bank {
    Index first_word;
    int count;
    std::uint16_t first_sensor, sensors;  ///< that it may name
    int first_block;
  } banks[rows];

  KOKKOS_FORCEINLINE_FUNCTION void set(int i, const BankBody& body, const PixelLayout& layout, int first_block) {
    banks[i] = {body.first_word, body.count, static_cast<std::uint16_t>(body.first_sensor),
                static_cast<std::uint16_t>(body.known_sensors(layout)), first_block};
  }

  /// Collective. visit(bank, k, its words from k on) for each pack of words of the first `count` banks.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_word(const Team& team, int count, const std::uint32_t* words,
                                                 const Visit& visit) const {
    constexpr int W = Team::lanes;
    constexpr unsigned sharing = Team::alone ? 1 : 8;
    team.barrier();
    for_each(team, count * int{sharing}, [&](unsigned i) {
      const Bank bank = banks[i / sharing];
      constexpr int step = sharing * W, run = Team::alone ? 1 : 3;  // loads that are under way together
      REKO_DETAIL_KEEP_LOOP
      for (auto first = static_cast<int>(i % sharing * W); first < bank.count; first += run * step) {
        const std::uint32_t* const own = words + (bank.first_word + first);
        const int left = bank.count - first;
        Words<W> loaded[run];
        REKO_DETAIL_UNROLL
        for (int k = 0; k < run; ++k)
          loaded[k] = k == 0 || k * step < left ? load<W>(own + k * step, left) : Words<W>{};
        REKO_DETAIL_UNROLL
        for (int k = 0; k < run; ++k) {
          if (k == 0 || k * step < left) visit(bank, first + k * step, unpack_super_pixel(loaded[k]));
        }
      }
    });
    team.barrier();
  }
};

struct DecodeScratch {
  Index* counts;

  KOKKOS_FUNCTION DecodeScratch(ScratchCarver& carver, std::size_t events)
      : counts(carver.span<Index>(events).data()) {}
};

struct CountSuperPixels {
  static constexpr const char* label = "reko::decode_super_pixels::count";
  struct Shared {
    SensorsSeen seen;
    BankList list;
  };
  PixelLayout layout;
  SuperPixelBanks<AnyMemory> input;
  Index* counts;
  Index* dropped;  ///< if null, a word outside its sensor flags its event
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    if (dropped != nullptr && team.rank() == 0) dropped[event] = 0;
    if (!start_banks(team, input, status, event, shared.seen)) return;
    const Index first = input.banks.offsets[event];
    const Index end = input.banks.offsets[event + 1];

    constexpr int W = Team::lanes;
    Index count = 0;
    bool damaged = false;
    Ints<W> bad_words{};
    for (Index start = first; start < end; start += BankList::rows) {
      const int banks = lesser(static_cast<int>(end - start), int{BankList::rows});
      Index own_count = 0;
      for_each(team, banks, [&](int i) {
        const BankBody body = bank_body(input, layout, start + i);
        damaged = !shared.seen.add(team, body) || damaged;
        own_count += body.count;
        shared.list.set(i, body, layout, 0);
      });
      count += team.reduce(own_count, Sum{});
      if (count > max_words_in_event) continue;
      shared.list.for_each_word(team, banks, input.words.data(), [&](BankList::Bank bank, int /*k*/, auto pixel) {
        bad_words |= is_outside(layout, bank.sensors, pixel) ? 1 : 0;
      });
    }
    if (count > max_words_in_event)
      return report(team, status, event, {Fault::too_large, count, Quantity::pixel_blocks});
    if (team.rank() == 0) counts[event] = count;
    if (any_thread(team, damaged || any_lane(bad_words != 0))) judge(team, event, first, static_cast<int>(end - first));
  }

  /// Collective. Flags an event that is at fault with its first such bank, or counts the words that it loses.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void judge(const Team& team, std::size_t event, Index first, int banks) const {
    const int damaged = first_damaged_bank(team, input, layout, first, banks);
    if (damaged < banks) return report(team, status, event, bad_input(Flaw::bank, damaged));
    int first_losing = banks;
    Index lost = 0;
    for_each(team, banks, [&](int i) {
      const BankBody body = bank_body(input, layout, first + i);
      for (int k = 0; k < body.count; ++k) {
        lost += is_outside(layout, body.known_sensors(layout), unpack_super_pixel(input.words[body.first_word + k]))
                    ? 1
                    : 0;
      }
      if (lost > 0) first_losing = lesser(first_losing, i);
    });
    if (dropped == nullptr)
      return report(team, status, event, bad_input(Flaw::super_pixel, team.reduce(first_losing, Least{})));
    lost = team.reduce(lost, Sum{});
    if (team.rank() == 0) dropped[event] = lost;
  }
};

struct FillSuperPixels {
  static constexpr const char* label = "reko::decode_super_pixels::fill";
  using Shared = BankList;
  PixelLayout layout;
  SuperPixelBanks<AnyMemory> input;
  Ragged<PixelBlockFields, AnyMemory> blocks;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, BankList& list) const {
    if (!is_ok(status, event)) return;
    constexpr int W = Team::lanes;
    const Index end = input.banks.offsets[event + 1];
    const PixelBlockFields<Pointer> out = blocks.rows;
    auto filled = static_cast<int>(blocks.offsets[event]);
    for (Index start = input.banks.offsets[event]; start < end; start += BankList::rows) {
      const int banks = lesser(static_cast<int>(end - start), int{BankList::rows});
      for_each_in_step(team, banks, [&](int i, bool inside) {
        const BankBody body = inside ? bank_body(input, layout, start + i) : BankBody{};
        const int first_block = team.prefix(body.count, filled);
        if (inside) list.set(i, body, layout, first_block);
      });
      list.for_each_word(team, banks, input.words.data(), [&](BankList::Bank bank, int k, auto pixel) {
        const int block = bank.first_block + k;
        const auto outside = is_outside(layout, bank.sensors, pixel);
        const Words<W> channel = layout.channel(pixel.sensor + Index{bank.first_sensor}, pixel.column, pixel.row);
        store<W>(out.channel + block, outside ? Words<W>{} : channel, bank.count - k);
        store_narrowed<W>(out.pixels + block, outside ? Words<W>{} : pixel.pixels, bank.count - k);
      });
    }
  }
};

}  // namespace reko::detail
