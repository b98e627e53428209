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
  const std::uint32_t* words = nullptr;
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
  if (version == 4) body = {words, static_cast<int>(size), 2 * (source & 0x1FFU), 2};
  if ((version == 2 || version == 3) && size > 0 && words[0] == size - 1) {
    body = {words + 1, static_cast<int>(size - 1), source, 1};
  }
  return body.first_sensor < layout.sensors() && body.count <= max_words_in_bank ? body : BankBody{};
}

/// GPU threads share a bank, so that their loads and stores are neighbours.
template <class Crew>
inline constexpr int threads_for_bank = Crew::alone ? 1 : 4;

struct DecodeScratch {
  Index* counts;

  KOKKOS_FUNCTION DecodeScratch(ScratchCarver& carver, std::size_t events)
      : counts(carver.span<Index>(events).data()) {}
};

struct CountSuperPixels {
  static constexpr const char* label = "reko::decode_super_pixels::count";
  struct Shared {
    std::uint32_t sensors_seen[max_bank_sensors / 32];
  };
  PixelLayout layout;
  SuperPixelBanks<AnyMemory> input;
  Index* counts;
  AnyStatus status;

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t event, Shared& shared) const {
    if (!is_ok(status, event)) return;
    const Index first = input.banks.offsets[event];
    const Index end = input.banks.offsets[event + 1];
    if (first > end || end > input.banks.rows.size() || end - first > max_bank_sensors) {
      report(crew, status, event, {Fault::bad_input});
      return;
    }
    for_each(crew, max_bank_sensors / 32, [&](int i) { shared.sensors_seen[i] = 0; });
    crew.barrier();

    constexpr int W = Crew::lanes;
    constexpr int sharing = threads_for_bank<Crew>;
    Index count = 0;
    bool damaged = false;
    Ints<W> bad_words{};
    for_each(crew, static_cast<int>(end - first) * sharing, [&](int i) {
      const BankBody body = bank_body(input, layout, first + i / sharing);
      if (i % sharing == 0) {
        const std::uint32_t own = ((1U << body.sensors) - 1) << (body.first_sensor % 32);
        const std::uint32_t seen = crew.fetch_or(shared.sensors_seen[body.first_sensor / 32], own);
        damaged = damaged || own == 0 || (seen & own) != 0;
        count += body.count;
      }
      const Index sensors = lesser(body.sensors, layout.sensors() - body.first_sensor);
      for (int k = i % sharing * W; k < body.count; k += sharing * W) {
        const auto pixel = unpack_super_pixel(load<W>(body.words + k, body.count - k));
        bad_words |= pixel.sensor >= sensors || pixel.column >= layout.columns() || pixel.row >= layout.rows() ? 1 : 0;
      }
    });
    count = crew.reduce(count, Sum{});
    if (crew.rank() == 0) counts[event] = count;
    if (any_thread(crew, damaged || any_lane(bad_words != 0))) report(crew, status, event, {Fault::bad_input});
  }
};

struct FillSuperPixels {
  static constexpr const char* label = "reko::decode_super_pixels::fill";
  PixelLayout layout;
  SuperPixelBanks<AnyMemory> input;
  Ragged<PixelBlockFields, AnyMemory> blocks;
  AnyStatus status;

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t event) const {
    if (!is_ok(status, event)) return;
    constexpr int W = Crew::lanes;
    constexpr int sharing = threads_for_bank<Crew>;
    const Index first = input.banks.offsets[event];
    const auto banks = static_cast<int>(input.banks.offsets[event + 1] - first);
    const auto own = blocks[event];
    int filled = 0;
    for_each_in_step(crew, banks * sharing, [&](int i, bool inside) {
      const BankBody body = inside ? bank_body(input, layout, first + i / sharing) : BankBody{};
      // The last of a bank's threads adds its count, so all of them get the same start.
      const int start = crew.prefix(i % sharing == sharing - 1 ? body.count : 0, filled);
      for (int k = i % sharing * W; k < body.count; k += sharing * W) {
        const auto pixel = unpack_super_pixel(load<W>(body.words + k, body.count - k));
        store<W>(own.channel + start + k, layout.channel(pixel.sensor + body.first_sensor, pixel.column, pixel.row),
                 body.count - k);
        store_narrowed<W>(own.pixels + start + k, pixel.pixels, body.count - k);
      }
    });
  }
};

}  // namespace reko::detail
