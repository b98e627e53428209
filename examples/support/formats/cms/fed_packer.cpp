// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/fed_packer.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "support/io/bytes.hpp"

namespace cms {
namespace {

using Channel = std::span<const Digi>;

constexpr auto crc_table = [] {
  std::array<std::uint16_t, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    unsigned crc = byte << 8U;
    for (int bit = 0; bit < 8; ++bit) crc = crc << 1U ^ ((crc & 0x8000U) != 0 ? 0x8005U : 0U);
    table.at(byte) = static_cast<std::uint16_t>(crc);
  }
  return table;
}();

void set_16_bits(std::string& bytes, std::size_t place, std::size_t value) {
  bytes[place] = static_cast<char>(value);
  bytes[place + 1] = static_cast<char>(value >> 8U);
}

void append_channel(std::string& payload, Channel digis, ReadoutMode mode) {
  const std::size_t start = payload.size();
  payload += mode == ReadoutMode::lite ? std::string_view("\0\0", 2) : std::string_view("\0\0\xEA\x80\0\x80\0", 7);
  std::size_t count_at = 0;
  int next_strip = -1;
  for (const Digi& digi : digis) {
    if (digi.strip != next_strip || digi.strip % strips_in_apv == 0) {
      payload += {static_cast<char>(digi.strip), '\0'};
      count_at = payload.size() - 1;
    }
    payload[count_at] = static_cast<char>(static_cast<unsigned char>(payload[count_at]) + 1);
    payload += static_cast<char>(digi.adc);
    next_strip = digi.strip + 1;
  }
  set_16_bits(payload, start, payload.size() - start);
}

std::string pack_fed(std::uint64_t fed_id, std::span<const Channel> channels, std::uint64_t event_number,
                     ReadoutMode mode) {
  std::string buffer, payload;
  common::append_value<std::uint64_t>(buffer, 0x51ULL << 56U | (event_number & 0xFFFFFFU) << 32U | fed_id << 8U);
  buffer += {0, 0, 0, '\xFF', '\xFF', 0, static_cast<char>(0x10U | static_cast<unsigned>(mode)), '\xED'};
  for (std::size_t unit = 0; unit < 8; ++unit) {
    const std::size_t start = payload.size();
    for (const Channel& channel : channels.subspan(12 * unit, 12)) append_channel(payload, channel, mode);
    buffer += std::string(9, '\xFF') + std::string(7, '\0');
    set_16_bits(buffer, buffer.size() - 2, payload.size() - start);
    payload.resize((payload.size() + 7) / 8 * 8);
  }
  for (std::size_t i = 0; i < payload.size(); ++i) buffer += payload[i ^ 7U];
  common::append_value<std::uint64_t>(buffer, 0xA0ULL << 56U | (buffer.size() / 8 + 1) << 32U | 0x80U);
  unsigned crc = 0xFFFF;
  for (std::size_t i = 0; i < buffer.size(); ++i) {
    crc = crc << 8U ^ crc_table[(crc >> 8U ^ static_cast<unsigned char>(buffer[i ^ 7U])) & 0xFFU];
  }
  set_16_bits(buffer, buffer.size() - 6, crc);
  return buffer;
}

}  // namespace

FedEvent pack_feds(const Conditions& conditions, const DigiEvent& digis, std::uint64_t event_number, ReadoutMode mode) {
  std::vector<Channel> channels(std::size_t{reko::fed_count} * reko::channels_in_fed);
  std::vector<bool> is_cabled(reko::fed_count);
  for (std::size_t entry = 0; entry < conditions.cabling.size(); ++entry) {
    const std::size_t number = conditions.cabling[entry], module = entry / reko::fed_channels_in_module;
    if (number == reko::no_fed_channel) continue;
    const auto own =
        Channel(digis.digis).subspan(digis.offsets[module], digis.offsets[module + 1] - digis.offsets[module]);
    channels[number] =
        std::ranges::equal_range(own, static_cast<int>(entry % reko::fed_channels_in_module), {},
                                 [](const Digi& digi) { return digi.strip / reko::strips_in_fed_channel; });
    is_cabled[number / reko::channels_in_fed] = true;
  }
  FedEvent event;
  for (std::size_t fed = 0; fed < is_cabled.size(); ++fed) {
    if (!is_cabled[fed]) continue;
    const auto own = std::span(channels).subspan(fed * reko::channels_in_fed, reko::channels_in_fed);
    event.add(static_cast<std::int32_t>(reko::first_fed_id + fed),
              pack_fed(reko::first_fed_id + fed, own, event_number, mode));
  }
  return event;
}

}  // namespace cms
