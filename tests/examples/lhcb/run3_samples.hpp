// SPDX-License-Identifier: Apache-2.0
// The forms of LHCb's files that Reko reads and does not write.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <lzma.h>
#include <zstd.h>

#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/formats/lhcb/truth_files.hpp"
#include "support/io/bytes.hpp"
#include "support/io/compression.hpp"

namespace lhcb::test {

template <class... Values>
std::string packed(const Values&... values) {
  std::string bytes;
  (common::append_value(bytes, values), ...);
  return bytes;
}

/// `method` is ZL, ZS or XZ.
inline std::string root_block(const std::string& method, std::string_view plain) {
  if (method == "ZL") return common::compress_block(plain);
  std::string stream(2 * plain.size() + 1024, '\0');
  std::size_t size = 0;
  if (method == "ZS") {
    size = ZSTD_compress(stream.data(), stream.size(), plain.data(), plain.size(), 1);
  } else if (lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, reinterpret_cast<const std::uint8_t*>(plain.data()),
                                     plain.size(), reinterpret_cast<std::uint8_t*>(stream.data()), &size,
                                     stream.size()) != LZMA_OK) {
    throw std::runtime_error("LZMA failed");
  }
  return method + (method == "ZS" ? '\1' : '\0') + packed(size).substr(0, 3) + packed(plain.size()).substr(0, 3) +
         stream.substr(0, size);
}

/// The particles are cut into two banks, which come in falling order.
inline std::string truth_banks(const Truth& truth, std::uint8_t version) {
  std::string bytes = packed(static_cast<std::uint32_t>(truth.particles.size()));
  for (const Particle& p : truth.particles) {
    bytes += packed(p.key, p.pid, p.p, p.pt, p.eta, p.phi) + std::string(12, '?');
    bytes +=
        packed(p.is_long, p.is_down, p.has_velo, p.has_ut, p.has_scifi, p.from_beauty, p.from_charm, p.from_strange);
    bytes += std::string(version == 1 ? 32 : 33, '?') + packed(static_cast<std::uint32_t>(p.hits.size()));
    common::append_values<std::uint32_t>(bytes, p.hits);
    bytes += packed(1U, 77U, 0U);  // a hit in the UT
  }
  return encode_bank(32, version, 1, bytes.substr(20)) + encode_bank(32, version, 0, bytes.substr(0, 20)) +
         encode_bank(33, 1, 0, encode_vertices(truth));
}

/// The body of a time-alignment record, with crossings from -1 on.
inline std::string crossings_body(const std::vector<std::string>& crossings) {
  std::string table, rest;
  int number = -1;
  for (const std::string& banks : crossings) {
    table += packed(number++, static_cast<int>(rest.size()), static_cast<int>(banks.size()));
    rest += banks;
  }
  return encode_bank(48, 0, 0, table) + rest;
}

/// The form in use since 2019.
inline std::string counted_geometry(const Geometry& geometry) {
  using Count = std::uint64_t;
  return packed(Count{52}, std::array<float, 52>{}, Count{768}, geometry.column_centre, Count{768},
                geometry.column_pitch, Count{208}, Count{12}, geometry.placement);
}

}  // namespace lhcb::test
