// SPDX-License-Identifier: Apache-2.0
#include "support/results/hdf5_chunk.hpp"

#include <algorithm>
#include <utility>

#include "support/results/run_deflate.hpp"

namespace common {
namespace {

/// Room that a thread keeps from chunk to chunk.
char* room_for_planes(std::size_t size) {
  thread_local std::string room;
  if (room.size() < size) room.resize(size);
  return room.data();
}

/// Whether a fifth of the bytes, in a sample, repeat those of the cell before.
bool has_runs(std::string_view numbers, std::size_t width) {
  const std::size_t step = (numbers.size() / width / 256) | 1U;
  std::size_t seen = 0, repeated = 0;
  for (std::size_t cell = width; cell < numbers.size(); cell += step * width) {
    for (std::size_t i = cell; i < cell + width; ++i, ++seen) repeated += numbers[i] == numbers[i - width] ? 1 : 0;
  }
  return 5 * repeated > seen;
}

/// HDF5's filter `shuffle`: the first bytes of all cells, then the second, and so on.
template <class Word>
void shuffle_cells(const char* __restrict cells, std::size_t count, char* __restrict planes) {
  constexpr std::size_t stretch = 2048;  // which stays in the cache for all of its bytes
  for (std::size_t first = 0; first < count; first += stretch) {
    const std::size_t end = std::min(first + stretch, count);
    decltype(Word{} | 0U) differing = 0;
    for (std::size_t i = first; i < end; ++i) differing |= number_at<Word>(cells, i) ^ number_at<Word>(cells, first);
    for (std::size_t byte = 0; byte < sizeof(Word); ++byte) {
      char* const plane = planes + byte * count;
      if (static_cast<char>(differing >> (8 * byte)) == 0) {
        std::memset(plane + first, cells[first * sizeof(Word) + byte], end - first);
      } else {
        for (std::size_t i = first; i < end; ++i) plane[i] = static_cast<char>(number_at<Word>(cells, i) >> (8 * byte));
      }
    }
  }
}

}  // namespace

Hdf5Chunk chunk_of_numbers(std::string numbers, std::size_t width, bool is_first) {
  const std::size_t cells = numbers.size() / width, padded = is_first ? cells : hdf5_chunk_cells;
  numbers.resize(padded * width);
  if (!has_runs(numbers, width)) return {std::move(numbers), cells, width, false};
  char* const planes = width == 1 ? numbers.data() : room_for_planes(numbers.size());
  if (width == 2) shuffle_cells<std::uint16_t>(numbers.data(), padded, planes);
  if (width == 4) shuffle_cells<std::uint32_t>(numbers.data(), padded, planes);
  if (width == 8) shuffle_cells<std::uint64_t>(numbers.data(), padded, planes);
  return {deflate_runs({planes, numbers.size()}), cells, width, true};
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
  return {deflate_runs({planes, padded * width}), end - first, width, true};
}

}  // namespace common
