// SPDX-License-Identifier: Apache-2.0
#include "support/results/hdf5_chunk.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <span>
#include <stdexcept>

#include <isa-l/igzip_lib.h>

namespace common {
namespace {

/// Room that a thread keeps from chunk to chunk.
char* room_for_planes(std::size_t size) {
  thread_local std::string room;
  if (room.size() < size) room.resize(size);
  return room.data();
}

/// A zlib stream. zlib and libdeflate are ten times slower on long runs. ISA-L's higher levels do not give the same
/// bytes twice.
std::string deflated(std::span<char> bytes) {
  thread_local std::string room;
  room.resize(std::max(room.size(), bytes.size() + bytes.size() / 8 + 64));
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_ZLIB;
  stream->end_of_stream = 1;
  stream->next_in = reinterpret_cast<std::uint8_t*>(bytes.data());
  stream->avail_in = static_cast<std::uint32_t>(bytes.size());
  stream->next_out = reinterpret_cast<std::uint8_t*>(room.data());
  stream->avail_out = static_cast<std::uint32_t>(room.size());
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::logic_error("a chunk could not be deflated");
  return room.substr(0, stream->total_out);
}

/// Whether four fifths of the bytes, in a sample, repeat those of the cell before.
bool has_runs(const std::vector<std::string_view>& pieces, std::size_t cells, std::size_t width) {
  const std::string_view* piece = pieces.data();
  std::size_t passed = 0, seen = 0, repeated = 0;
  const auto find = [&](std::size_t cell) {
    while (cell * width >= passed + piece->size()) passed += piece++->size();
    return piece->data() + (cell * width - passed);
  };
  for (std::size_t cell = 1; cell < cells; cell += (cells / 256) | 1U) {
    const char *const before = find(cell - 1), *const own = find(cell);
    for (std::size_t i = 0; i < width; ++i, ++seen) repeated += own[i] == before[i] ? 1 : 0;
  }
  return 5 * repeated > 4 * seen;
}

/// HDF5's filter `shuffle`: the first bytes of all cells, then the second, and so on. Each plane is `pitch` long.
template <class Word>
void shuffle_cells(const char* __restrict cells, std::size_t count, char* __restrict planes, std::size_t pitch) {
  constexpr std::size_t stretch = 2048;  // which stays in the cache for all of its bytes
  for (std::size_t first = 0; first < count; first += stretch) {
    const std::size_t end = std::min(first + stretch, count);
    decltype(Word{} | 0U) differing = 0;
    for (std::size_t i = first; i < end; ++i) differing |= number_at<Word>(cells, i) ^ number_at<Word>(cells, first);
    for (std::size_t byte = 0; byte < sizeof(Word); ++byte) {
      char* const plane = planes + byte * pitch;
      if (static_cast<char>(differing >> (8 * byte)) == 0) {
        std::memset(plane + first, cells[first * sizeof(Word) + byte], end - first);
      } else {
        for (std::size_t i = first; i < end; ++i) plane[i] = static_cast<char>(number_at<Word>(cells, i) >> (8 * byte));
      }
    }
  }
}

}  // namespace

Hdf5Chunk chunk_of_numbers(std::vector<std::string_view> pieces, std::size_t width, bool is_first) {
  Hdf5Chunk chunk{.bytes = {}, .width = width};
  for (const std::string_view piece : pieces) chunk.cells += piece.size() / width;
  const std::size_t padded = is_first ? chunk.cells : hdf5_chunk_cells;
  const std::string zeros((padded - chunk.cells) * width, '\0');
  pieces.push_back(zeros);
  chunk.is_filtered = has_runs(pieces, padded, width);
  if (!chunk.is_filtered) {
    chunk.bytes.reserve(padded * width);
    for (const std::string_view piece : pieces) chunk.bytes += piece;
    return chunk;
  }
  constexpr std::array shuffles{&shuffle_cells<std::uint8_t>, &shuffle_cells<std::uint16_t>,
                                &shuffle_cells<std::uint32_t>, &shuffle_cells<std::uint64_t>};
  char* const planes = room_for_planes(padded * width);
  for (char* next = planes; const std::string_view piece : pieces) {
    shuffles.at(std::countr_zero(width))(piece.data(), piece.size() / width, next, padded);
    next += piece.size() / width;
  }
  chunk.bytes = deflated({planes, padded * width});
  return chunk;
}

Hdf5Chunk chunk_of_text(const Cells& cells, std::size_t first, std::size_t end, std::size_t width, bool is_first) {
  if (first == end) return {.bytes = {}, .width = width};
  const std::size_t padded = is_first ? end - first : hdf5_chunk_cells;
  char* const planes = room_for_planes(padded * width);
  std::memset(planes, 0, padded * width);
  const Cells::Run* run = cells.runs_from(first).data();
  for (std::size_t row = first; row < end; row = run++->end) {
    for (std::size_t byte = 0; byte < run->text.size(); ++byte)
      std::memset(planes + byte * padded + (row - first), run->text[byte], std::min(run->end, end) - row);
  }
  return {deflated({planes, padded * width}), end - first, width, true};
}

}  // namespace common
