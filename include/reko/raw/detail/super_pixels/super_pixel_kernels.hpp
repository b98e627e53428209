// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/raw/super_pixel_banks.hpp>

namespace reko::detail {

/// Where a bank's super-pixel words are, and whose they are.
struct BankBody {
  Index first_word = 0;
  int count = 0;
  Index first_sensor = 0;
  Index sensors = 0;  ///< 1 or 2; 0 for a damaged bank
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

/// Some banks of an event. A thread lists each, and then several GPU threads share its words, so that their loads and
/// stores are neighbours.
struct BankList {
  static constexpr int rows = 256;
  struct alignas(16) Bank {
    Index first_word;
    int count;
    Index sensors;  ///< how many it may name, or its first
    int first_block;
  } banks[rows];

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
    std::uint32_t sensors_seen[max_bank_sensors / 32];
    BankList list;
  };
  PixelLayout layout;
  SuperPixelBanks<AnyMemory> input;
  Index* counts;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    if (!is_ok(status, event)) return;
    const Index first = input.banks.offsets[event];
    const Index end = input.banks.offsets[event + 1];
    if (first > end || end > input.banks.rows.size() || end - first > max_bank_sensors) {
      report(team, status, event, bad_input(Flaw::bank_offsets));
      return;
    }
    for_each(team, max_bank_sensors / 32, [&](int i) { shared.sensors_seen[i] = 0; });
    team.barrier();

    constexpr int W = Team::lanes;
    Index count = 0;
    bool damaged = false;
    Ints<W> bad_words{};
    for (Index start = first; start < end; start += BankList::rows) {
      const int banks = lesser(static_cast<int>(end - start), int{BankList::rows});
      Index own_count = 0;
      for_each(team, banks, [&](int i) {
        const BankBody body = bank_body(input, layout, start + i);
        const std::uint32_t own = ((1U << body.sensors) - 1) << (body.first_sensor % 32);
        const std::uint32_t seen = team.fetch_or(shared.sensors_seen[body.first_sensor / 32], own);
        damaged = damaged || own == 0 || (seen & own) != 0;
        own_count += body.count;
        shared.list.banks[i] = {body.first_word, body.count, lesser(body.sensors, layout.sensors() - body.first_sensor),
                                0};
      });
      count += team.reduce(own_count, Sum{});
      if (count > max_words_in_event) continue;
      shared.list.for_each_word(team, banks, input.words.data(), [&](BankList::Bank bank, int /*k*/, auto pixel) {
        bad_words |=
            pixel.sensor >= bank.sensors || pixel.column >= layout.columns() || pixel.row >= layout.rows() ? 1 : 0;
      });
    }
    if (count > max_words_in_event)
      return report(team, status, event, {Fault::too_large, count, Quantity::pixel_blocks});
    if (team.rank() == 0) counts[event] = count;
    if (any_thread(team, damaged || any_lane(bad_words != 0)))
      report(team, status, event, bad_bank(team, first, static_cast<int>(end - first)));
  }

  /// Collective. The first of an event's banks that is at fault.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Outcome bad_bank(const Team& team, Index first, int banks) const {
    const int damaged = first_of(team, banks, [&](int i) {
      const BankBody body = bank_body(input, layout, first + i);
      bool repeats = false;
      for (int k = 0; k < i && !repeats; ++k) {
        const BankBody other = bank_body(input, layout, first + k);
        repeats = other.first_sensor < body.first_sensor + body.sensors &&
                  body.first_sensor < other.first_sensor + other.sensors;
      }
      return body.sensors == 0 || repeats;
    });
    if (damaged < banks) return bad_input(Flaw::bank, damaged);
    return bad_input(Flaw::super_pixel, first_of(team, banks, [&](int i) {
                       const BankBody body = bank_body(input, layout, first + i);
                       const Index sensors = lesser(body.sensors, layout.sensors() - body.first_sensor);
                       for (int k = 0; k < body.count; ++k) {
                         const auto pixel = unpack_super_pixel(input.words[body.first_word + k]);
                         if (pixel.sensor >= sensors || pixel.column >= layout.columns() || pixel.row >= layout.rows())
                           return true;
                       }
                       return false;
                     }));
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
        if (inside) list.banks[i] = {body.first_word, body.count, body.first_sensor, first_block};
      });
      list.for_each_word(team, banks, input.words.data(), [&](BankList::Bank bank, int k, auto pixel) {
        const int block = bank.first_block + k;
        store<W>(out.channel + block, layout.channel(pixel.sensor + bank.sensors, pixel.column, pixel.row),
                 bank.count - k);
        store_narrowed<W>(out.pixels + block, pixel.pixels, bank.count - k);
      });
    }
  }
};

}  // namespace reko::detail
