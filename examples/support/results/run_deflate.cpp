// SPDX-License-Identifier: Apache-2.0
#include "support/results/run_deflate.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "support/results/cells.hpp"

namespace common {
namespace {

struct DeflateBits {
  std::uint32_t value = 0, count = 0;  // the first to be written is the lowest
};

/// The fixed Huffman code of a literal, a length or the end of a block (RFC 1951, 3.2.6).
constexpr DeflateBits fixed_code(std::uint32_t symbol) {
  DeflateBits code{0xC0 + symbol - 280, 8};
  if (symbol < 280) code = {symbol - 256, 7};
  if (symbol < 256) code = {0x190 + symbol - 144, 9};
  if (symbol < 144) code = {0x30 + symbol, 8};
  std::uint32_t reversed = 0;
  for (std::uint32_t bit = 0; bit < code.count; ++bit) reversed = (reversed << 1U) | ((code.value >> bit) & 1U);
  return {reversed, code.count};
}

constexpr std::size_t min_match = 3, max_match = 258;

/// Each byte as a literal, and then each length of a match with the byte before (3.2.5).
constexpr auto run_codes = [] {
  std::array<DeflateBits, 256 + max_match + 1> codes{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) codes[byte] = fixed_code(byte);
  for (std::uint32_t above = 0; above <= max_match - min_match; ++above) {
    const bool is_longest = above == max_match - min_match;
    const std::uint32_t extra = is_longest || above < 8 ? 0 : static_cast<std::uint32_t>(std::bit_width(above)) - 3;
    const DeflateBits code = fixed_code(is_longest ? 285 : 257 + 4 * extra + (above >> extra));
    // The distance 1 is five zeros.
    codes[256 + min_match + above] = {code.value | (above % (1U << extra)) << code.count, code.count + extra + 5};
  }
  return codes;
}();

/// Needs room for eight bytes beyond what it writes.
struct DeflateOutput {
  char* next;
  std::uint64_t waiting = 0, count = 0;

  void put(DeflateBits bits) {
    waiting |= std::uint64_t{bits.value} << count;
    count += bits.count;
    std::memcpy(next, &waiting, sizeof(waiting));
    next += count / 8;
    waiting >>= count / 8 * 8;
    count %= 8;
  }
  void end_byte() { put({0, static_cast<std::uint32_t>(-count % 8)}); }
};

DeflateOutput put_stored_block(DeflateOutput out, std::string_view bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  out.put({0b000, 3});
  out.end_byte();
  out.put({size | ~size << 16U, 32});
  out.next += bytes.copy(out.next, size);
  return out;
}

DeflateOutput put_block_of_runs(DeflateOutput out, std::string_view bytes, bool is_one_run) {
  out.put({0b010, 3});
  for (std::size_t first = 0, end = 0; first < bytes.size(); first = end) {
    const auto byte = static_cast<std::uint8_t>(bytes[first]);
    std::uint64_t others = 0;
    for (end = is_one_run ? bytes.size() : first + 1; end + 8 <= bytes.size(); end += 8) {
      others = number_at<std::uint64_t>(&bytes[end], 0) ^ (byte * 0x0101010101010101ULL);
      if (others != 0) break;
    }
    if (others != 0) end += static_cast<std::size_t>(std::countr_zero(others)) / 8;
    out.put(run_codes[byte]);
    for (std::size_t left = end - first - 1, length = 0; left > 0; left -= length) {
      length = left < min_match ? 1 : std::min(left, max_match);
      out.put(run_codes[length == 1 ? byte : 256 + length]);
    }
  }
  out.put(fixed_code(256));
  return out;
}

}  // namespace

std::string deflate_runs(std::string_view bytes) {
  constexpr std::size_t block_size = 16384, min_mean_run = 4;
  thread_local std::string buffer;
  buffer.resize(std::max(buffer.size(), bytes.size() + bytes.size() / 4 + 64));
  DeflateOutput out{buffer.data()};
  out.put({0x0178, 16});
  for (std::size_t first = 0; first < bytes.size(); first += block_size) {
    const std::string_view block = bytes.substr(first, block_size);
    std::uint16_t changes = 0;
    for (std::size_t i = 1; i < block.size(); ++i)
      changes = static_cast<std::uint16_t>(changes + (block[i] != block[i - 1] ? 1 : 0));
    out = min_mean_run * changes > block.size() ? put_stored_block(out, block)
                                                : put_block_of_runs(out, block, changes == 0);
  }
  out.put({0b011, 10});  // an empty last block
  out.end_byte();
  out.put({__builtin_bswap32(libdeflate_adler32(1, bytes.data(), bytes.size())), 32});
  return {buffer.data(), out.next};
}

}  // namespace common
