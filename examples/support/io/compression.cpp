// SPDX-License-Identifier: Apache-2.0
#include "support/io/compression.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <vector>

#include <libdeflate.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "support/io/bytes.hpp"

namespace common {
namespace {

struct BlockHeader {
  using Size = std::array<std::uint8_t, 3>;
  std::array<char, 3> method;  // two letters and a version
  Size stored, plain;

  static std::size_t number(Size size) { return size[0] | std::size_t{size[1]} << 8U | std::size_t{size[2]} << 16U; }
  static Size size(std::size_t number) {
    if (number >> 24U != 0) throw std::invalid_argument("the data are too large for a compressed block");
    return {static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8U),
            static_cast<std::uint8_t>(number >> 16U)};
  }
};

// Each is true if the stream is intact, and fills `plain` exactly.
bool expand_zlib_block(std::string_view stream, std::span<char> plain) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  return libdeflate_zlib_decompress(state.get(), stream.data(), stream.size(), plain.data(), plain.size(), nullptr) ==
         LIBDEFLATE_SUCCESS;
}

bool expand_zstd_block(std::string_view stream, std::span<char> plain) {
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!state) throw std::bad_alloc();
  return ZSTD_decompressDCtx(state.get(), plain.data(), plain.size(), stream.data(), stream.size()) == plain.size();
}

bool expand_lzma_block(std::string_view stream, std::span<char> plain) {
  std::uint64_t max_memory = std::uint64_t{128} << 20U;  // twice what the highest preset needs
  std::size_t read = 0, written = 0;
  const lzma_ret code =
      lzma_stream_buffer_decode(&max_memory, 0, nullptr, reinterpret_cast<const std::uint8_t*>(stream.data()), &read,
                                stream.size(), reinterpret_cast<std::uint8_t*>(plain.data()), &written, plain.size());
  if (code == LZMA_MEM_ERROR) throw std::bad_alloc();
  return code == LZMA_OK && written == plain.size();
}

struct BlockMethod {
  std::string_view letters;
  const char* name;
  bool (*expand)(std::string_view stream, std::span<char> plain);
};

constexpr std::array<BlockMethod, 5> block_methods{{{"ZL", "zlib", expand_zlib_block},
                                                    {"ZS", "Zstandard", expand_zstd_block},
                                                    {"XZ", "LZMA", expand_lzma_block},
                                                    {"L4", "LZ4", nullptr},
                                                    {"CS", "ROOT's old", nullptr}}};

/// visit(method, stream, plain size) for each block.
template <class Visit>
void for_each_block(std::string_view blocks, const Visit& visit) {
  ByteReader reader(blocks);
  do {
    const auto header = reader.read<BlockHeader>();
    const auto* method =
        std::ranges::find(block_methods, std::string_view(header.method.data(), 2), &BlockMethod::letters);
    if (method == block_methods.end()) throw FormatError("unknown compression");
    if (method->expand == nullptr) {
      throw Unsupported(std::string(method->name) +
                        " compression is not supported, only zlib, Zstandard, LZMA or none");
    }
    const std::size_t stored = BlockHeader::number(header.stored);
    if (stored > reader.left()) throw FormatError("the compressed size disagrees with the record's size");
    visit(*method, reader.take(stored), BlockHeader::number(header.plain));
  } while (reader.left() > 0);
}

}  // namespace

std::string compress_block(std::string_view plain) {
  uLongf size = compressBound(plain.size());
  std::string stream(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
                plain.size(), Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string block;
  append_value(block, BlockHeader{{'Z', 'L', Z_DEFLATED}, BlockHeader::size(size), BlockHeader::size(plain.size())});
  return block.append(stream, 0, size);
}

std::optional<std::size_t> expanded_size(std::string_view blocks) {
  std::size_t total = 0;
  try {
    for_each_block(blocks, [&](const BlockMethod&, std::string_view, std::size_t size) { total += size; });
  } catch (const FormatError&) {
    return std::nullopt;
  }
  return total;
}

SharedBytes expand_blocks(std::string_view blocks, std::size_t limit) {
  std::size_t total = 0, filled = 0;
  for_each_block(blocks, [&](const BlockMethod&, std::string_view, std::size_t size) { total += size; });
  if (total > limit) throw FormatError("it expands beyond the limit of " + std::to_string(limit >> 20U) + " MiB");
  const auto plain = std::make_shared_for_overwrite<char[]>(total + 1);  // NOLINT(modernize-avoid-c-arrays)
  for_each_block(blocks, [&](const BlockMethod& method, std::string_view stream, std::size_t size) {
    size = std::min(size, total - filled);  // a mapped file may have changed
    if (!method.expand(stream, {plain.get() + filled, size})) {
      throw FormatError(std::string("the ") + method.name + " stream is damaged, or does not hold the stated " +
                        std::to_string(size) + " bytes");
    }
    filled += size;
  });
  return {{plain.get(), filled}, plain};
}

}  // namespace common
