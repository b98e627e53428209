// SPDX-License-Identifier: Apache-2.0
// Writes FED buffers of every kind, byte by byte, and puts them in device memory.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <reko/raw.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

using Bytes = std::vector<std::uint8_t>;

struct Run {
  int first_strip;
  std::vector<int> samples;  // as they are stored, before any shift
};

enum class WordOrder : std::uint8_t { slink, inner_swapped, all_swapped };

struct FedKind {
  int mode = 0xC;
  int packet_code = 0xEA;
  bool full_debug = true;
  WordOrder order = WordOrder::slink;

  [[nodiscard]] bool has_packet_code() const { return mode == 0xA || mode == 0xB; }
  [[nodiscard]] bool is_ten_bit() const { return has_packet_code() ? packet_code == 0x8A : mode == 0x3 || mode == 0x4; }
  [[nodiscard]] int sample_limit() const { return is_ten_bit() || mode == 0xF ? 1024 : 256; }
  [[nodiscard]] int scale() const {
    if (has_packet_code() ? packet_code == 0xAA : mode == 0x5 || mode == 0x7) return 2;
    return (has_packet_code() ? packet_code == 0xCA : mode == 0x9 || mode == 0xD) ? 4 : 1;
  }
  /// The byte that a stored sample stands for.
  [[nodiscard]] int reduced(int sample) const {
    if (sample_limit() == 256 && scale() == 1) return sample;
    return sample == 1023 ? 255 : std::min(sample * scale(), 254);
  }
};

/// Every zero-suppressed mode and packet code, with each header and word order.
inline std::vector<FedKind> all_fed_kinds() {
  std::vector<FedKind> kinds;
  for (const bool full_debug : {true, false}) {
    for (const WordOrder order : {WordOrder::slink, WordOrder::inner_swapped, WordOrder::all_swapped}) {
      for (const int mode : {0x3, 0x4, 0x5, 0x7, 0x8, 0x9, 0xB, 0xC, 0xD, 0xF})
        kinds.push_back({mode, 0xEA, full_debug, order});
      for (const int code : {0xEA, 0x00, 0xAA, 0xCA, 0x8A}) kinds.push_back({0xA, code, full_debug, order});
    }
  }
  return kinds;
}

inline Bytes encode_channel(const FedKind& kind, const std::vector<Run>& runs) {
  Bytes bytes(2);
  const auto add = [&](int value) { bytes.push_back(static_cast<std::uint8_t>(value)); };
  if (kind.has_packet_code() || kind.mode == 0xF) {
    for (const int value : {kind.packet_code, 1, 2, 3, 0}) add(value);
  }
  for (const Run& run : runs) {
    add(run.first_strip);
    add(static_cast<int>(run.samples.size()));
    int bits = 0;
    for (const int sample : run.samples) {
      if (!kind.is_ten_bit()) add(sample);
      if (kind.mode == 0xF) add(sample >> 8 | 0xA4);  // the upper six bits mean nothing
      for (int bit = 9; kind.is_ten_bit() && bit >= 0; --bit, ++bits) {
        if (bits % 8 == 0) add(0);
        bytes.back() |= static_cast<std::uint8_t>((sample >> bit & 1) << (7 - bits % 8));
      }
    }
  }
  bytes[0] = static_cast<std::uint8_t>(bytes.size());
  bytes[1] = static_cast<std::uint8_t>(bytes.size() >> 8U);
  return bytes;
}

inline unsigned bitwise_crc(const Bytes& message) {
  unsigned crc = 0xFFFF;
  for (const unsigned byte : message) {
    crc ^= byte << 8U;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U ^ ((crc & 0x8000U) != 0 ? 0x8005U : 0U)) & 0xFFFFU;
  }
  return crc;
}

struct Fed {
  int id = first_fed_id;
  FedKind kind{};
  std::array<Bytes, channels_in_fed> channels{};    // an empty one is written with no runs
  std::array<int, channels_in_fed> status_flaws{};  // the status bits that are not good
  unsigned enabled = 0xFF, present = 0xFF, addressed = 0xFF;
  unsigned event_counter = 7;
  std::size_t spare_words = 0;  // after the last channel
  bool link_crc_error = false;

  [[nodiscard]] Bytes encode() const {
    Bytes bytes(kind.full_debug ? 144 : 40), payload;
    const auto put = [&](std::size_t first_bit, int bits, std::uint64_t value) {
      for (int k = 0; k < bits; ++k)
        bytes[(first_bit + k) / 8] |= static_cast<std::uint8_t>((value >> k & 1U) << (first_bit + k) % 8);
    };
    put(8, 12, id);
    put(32, 32, 0x51000000 | event_counter);
    put(72, 32, (kind.full_debug ? 0 : ~present & 0xFFU) | enabled << 16U | addressed << 24U);
    put(112, 16,
        (kind.order == WordOrder::inner_swapped ? 0xC500 : 0xED00) | (kind.full_debug ? 0x10 : 0x20) | kind.mode);
    for (std::size_t unit = 0; unit < 8; ++unit) {
      const std::size_t start = payload.size();
      for (std::size_t k = 0; k < 12; ++k) {
        const int width = kind.full_debug ? 6 : 2;
        put(128 + unit * (kind.full_debug ? 128 : 24) + width * (11 - k), width, ~status_flaws.at(12 * unit + k));
        const Bytes& given = channels.at(12 * unit + k);
        const Bytes channel = given.empty() ? encode_channel(kind, {}) : given;
        if (((enabled & present) >> unit & 1U) != 0) payload.insert(payload.end(), channel.begin(), channel.end());
      }
      if (kind.full_debug && (present >> unit & 1U) != 0)
        put(240 + unit * 128, 16, std::max<std::size_t>(payload.size() - start, 1));
      payload.resize((payload.size() + 7) / 8 * 8);
    }
    for (std::size_t i = 0; i < 8 * spare_words; ++i) payload.push_back(static_cast<std::uint8_t>(i * i + id));
    for (std::size_t i = 0; i < payload.size(); ++i) bytes.push_back(payload[i ^ 7U]);
    const std::size_t trailer = 8 * bytes.size();
    bytes.resize(bytes.size() + 8);
    put(trailer + 32, 32, 0xA0000000 | bytes.size() / 8);
    put(trailer + 2, 1, link_crc_error ? 1 : 0);
    Bytes sent(bytes.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) sent[i] = bytes[i ^ 7U];
    put(trailer + 16, 16, bitwise_crc(sent));
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const bool inner = i >= 16 && i + 8 < bytes.size();
      sent[i] =
          bytes[kind.order == WordOrder::all_swapped || (kind.order == WordOrder::inner_swapped && inner) ? i ^ 4U : i];
    }
    return sent;
  }
};

inline std::vector<Run> random_runs(Random& random, const FedKind& kind) {
  std::vector<Run> runs;
  const Index spacing = std::array<Index, 4>{2, 12, 90, 900}.at(below(random, 4));
  for (int strip = static_cast<int>(below(random, spacing)); strip < strips_in_fed_channel;) {
    const int longest = std::min(below(random, 30) == 0 ? 255 : 9, strips_in_fed_channel - strip);
    Run& run = runs.emplace_back(Run{strip, std::vector<int>(below(random, longest + 1))});
    for (int& sample : run.samples) {
      sample = below(random, 20) == 0
                   ? kind.sample_limit() - 1
                   : static_cast<int>(below(random, below(random, 3) == 0 ? kind.sample_limit() : 40));
    }
    strip += static_cast<int>(run.samples.size() + below(random, spacing));
  }
  return runs;
}

struct Received {
  int fed_id;
  Bytes bytes;
};
using RawEvent = std::vector<Received>;

struct FedBatch {
  FedBuffers<Memory> input;
  FedReport<Memory> report;

  FedBatch(Pool& pool, const std::vector<RawEvent>& events) {
    Segments<FedBufferFields> rows;
    std::vector<std::uint64_t> words;
    for (const RawEvent& event : events) {
      rows.emplace_back();
      for (const Received& buffer : event) {
        const std::size_t first = words.size();
        rows.back().push_back({buffer.fed_id, static_cast<Index>(first), static_cast<Index>(buffer.bytes.size())});
        words.resize(first + (buffer.bytes.size() + 7) / 8);
        if (!buffer.bytes.empty()) std::memcpy(&words[first], buffer.bytes.data(), buffer.bytes.size());
      }
    }
    input = {pool.ragged(rows), pool.hold(words)};
    report = {pool.junk<FedFault>(input.buffers.rows.size()), pool.junk<Index>(events.size() * fed_fault_kinds),
              pool.columns<FedVolumeFields>(std::vector<Row<FedVolumeFields>>(events.size(), {9, 9}))};
  }
};

using FaultCounts = std::vector<std::pair<FedFault, Index>>;

/// Those of one event that are not 0.
inline FaultCounts counted(const FedReport<Memory>& report, std::size_t event = 0) {
  const auto counts = read(report.counts.slice(event * fed_fault_kinds, fed_fault_kinds));
  FaultCounts found;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind] > 0) found.emplace_back(static_cast<FedFault>(kind), counts[kind]);
  }
  return found;
}

}  // namespace reko::test
