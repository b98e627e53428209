// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/pixel_geometry.hpp>
#include <reko/raw/detail/super_pixels/super_pixel_kernels.hpp>
#include <reko/raw/retina_banks.hpp>

namespace reko::detail {

/// The banks of an event. Its words lie end to end, so a team takes them in order, and each thread looks up the bank of
/// its word: loads and stores are then neighbours, however short the banks are.
struct RetinaBankList {
  struct alignas(8) Bank {
    Index first_word;
    std::uint16_t first_sensor;
    std::uint8_t sensors;  ///< how many it may name
    std::uint8_t version;
  };
  struct Word {
    RetinaCluster cluster;
    Bank bank;
    bool is_hit, is_outside;  ///< a count or padding is neither
  };
  Index ends[max_retina_sensors];
  Bank banks[max_retina_sensors];

  /// Lists `bank` of the input as number i.
  KOKKOS_FORCEINLINE_FUNCTION BankBody set(int i, const RetinaBanks<AnyMemory>& input, const PixelLayout& layout,
                                           Index bank) {
    const BankBody body = bank_body(input, layout, bank);
    ends[i] = body.first_word + body.count;
    banks[i] = {body.first_word, static_cast<std::uint16_t>(body.first_sensor),
                static_cast<std::uint8_t>(body.known_sensors(layout)), input.banks.rows.version[bank]};
    return body;
  }

  /// visit(word) as often in every thread, for the `count` >= 1 valid banks that were listed from word `first` on.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_word([[maybe_unused]] const Team& team, int count,
                                                 const PixelLayout& layout, const std::uint32_t* words,
                                                 [[maybe_unused]] Index first, const Visit& visit) const {
    const auto decode = [&](const Bank bank, std::uint32_t word) {
      const RetinaCluster cluster = unpack_retina_cluster(word, bank.version);
      const bool is_inside =
          cluster.sensor < bank.sensors && cluster.column < layout.columns() && cluster.row < layout.rows();
      visit(Word{cluster, bank, word != 0 && is_inside, word != 0 && !is_inside});
    };
    if constexpr (Team::alone) {
      for (int i = 0; i < count; ++i) {
        const Bank bank = banks[i];
        for (Index place = bank.first_word, end = ends[i]; place < end; ++place) decode(bank, words[place]);
      }
    } else {
      for_each_in_step(team, static_cast<int>(ends[count - 1] - first), [&](int i, bool exists) {
        const Index place = first + (exists ? i : 0);
        const std::uint32_t word = words[place];
        const Bank bank = banks[count_below(ends, count, place + 1)];
        decode(bank, exists && place >= bank.first_word ? word : 0);
      });
    }
  }
};

struct CountRetinaClusters {
  static constexpr const char* label = "reko::decode_retina_clusters::count";
  struct Shared {
    SensorsSeen seen;
    RetinaBankList list;
  };
  PixelLayout layout;
  RetinaBanks<AnyMemory> input;
  Index* counts;
  Index* dropped;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    if (team.rank() == 0) counts[event] = dropped[event] = 0;
    if (!start_banks(team, input, status, event, shared.seen)) return;
    const Index first = input.banks.offsets[event];
    const auto banks = static_cast<int>(input.banks.offsets[event + 1] - first);
    if (banks == 0) return;
    bool damaged = banks > max_retina_sensors;  // some must then repeat
    Index words = 0;
    for_each(team, lesser(banks, int{max_retina_sensors}), [&](int i) {
      const BankBody body = shared.list.set(i, input, layout, first + i);
      damaged = !shared.seen.add(team, body) || damaged;
      words += body.count;
    });
    if (any_thread(team, damaged))
      return report(team, status, event, bad_input(Flaw::bank, first_damaged_bank(team, input, layout, first, banks)));
    words = team.reduce(words, Sum{});
    if (words > max_words_in_event) return report(team, status, event, {Fault::too_large, words, Quantity::hits});

    Index hits = 0, outside = 0;
    shared.list.for_each_word(team, banks, layout, input.words.data(), input.word_offsets[first],
                              [&](const RetinaBankList::Word& word) {
                                hits += word.is_hit ? 1 : 0;
                                outside += word.is_outside ? 1 : 0;
                              });
    hits = team.reduce(hits, Sum{});
    outside = team.reduce(outside, Sum{});
    if (team.rank() != 0) return;
    counts[event] = hits;
    dropped[event] = outside;
  }
};

struct PlaceRetinaClusters {
  static constexpr const char* label = "reko::decode_retina_clusters::place";
  using Shared = RetinaBankList;
  PixelGeometry<AnyMemory> geometry;
  RetinaBanks<AnyMemory> input;
  Ragged<HitFields, AnyMemory> hits;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, RetinaBankList& list) const {
    if (!is_ok(status, event)) return;
    const auto out = hits[event];
    if (out.size() == 0) return;
    const Index first = input.banks.offsets[event];
    const auto banks = static_cast<int>(input.banks.offsets[event + 1] - first);
    for_each(team, banks, [&](int i) { list.set(i, input, geometry.layout, first + i); });
    team.barrier();
    int count = 0;
    list.for_each_word(
        team, banks, geometry.layout, input.words.data(), input.word_offsets[first],
        [&](const RetinaBankList::Word& word) {
          const int row = team.append(word.is_hit, count);
          if (word.is_hit)
            out.set_row(row, retina_cluster_hit(geometry, word.cluster, word.bank.first_sensor, word.bank.version));
        });
  }
};

}  // namespace reko::detail
