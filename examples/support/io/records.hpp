// SPDX-License-Identifier: Apache-2.0
// Runs a reader of one record on all cores, with the events and problems that it would give on one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/record_work.hpp"

namespace common {

/// No header of a record is longer.
inline constexpr std::size_t record_head_bytes = 128;
inline constexpr std::size_t default_piece_bytes = 4 * mebibyte;

struct RecordSize {
  std::size_t bytes = 0;
  std::uint64_t events = 1;
};

/// read(head), where `head` has the bytes of a header `offset` bytes ahead. Empty if that throws FormatError.
template <class Read>
auto header_at(InputFile& file, std::size_t offset, const Read& read) -> std::optional<decltype(read(file))> {
  const std::string_view bytes = file.peek(offset + record_head_bytes);
  InputFile head({}, {bytes.substr(std::min(offset, bytes.size())), nullptr}, 0);
  try {
    return read(head);
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

/// What a reader has given on another thread, in order.
template <class Event>
struct Findings {
  std::vector<std::variant<Event, Problem>> items;
  std::uint64_t waste = 0;

  std::function<void(Event&&)> event_sink() {
    return [this](Event&& event) { items.emplace_back(std::move(event)); };
  }
  ProblemSink problem_sink() {
    return [this](const Problem& problem) { items.emplace_back(problem); };
  }
  void deliver(const std::function<void(Event&&)>& on_event, const ProblemSink& on_problem) {
    for (auto& item : items) {
      auto* const event = std::get_if<Event>(&item);
      event != nullptr ? on_event(std::move(*event)) : on_problem(std::get<Problem>(item));
    }
  }
};

/// Moves past the next `size.bytes` of the file. Another thread calls `read(part, on_event, on_problem)` until that has
/// passed them too; the part also has the header that follows.
template <class Event, class Read>
void add_piece(RecordWork& work, InputFile& file, RecordSize size, Read read,
               const std::function<void(Event&&)>& on_event, const ProblemSink& on_problem) {
  auto decode = [path = file.path(), bytes = file.share(size.bytes + record_head_bytes), start = file.position(), size,
                 read]() mutable {
    Findings<Event> found;
    const auto keep_event = found.event_sink();
    const ProblemSink keep_problem = found.problem_sink();
    InputFile part(std::move(path), std::move(bytes), start);
    while (part.position() < start + size.bytes) read(part, keep_event, keep_problem);
    found.waste = part.waste();
    return found;
  };
  work.add(size.bytes, size.events, std::move(decode),
           [&on_event, &on_problem](Findings<Event>&& found) { found.deliver(on_event, on_problem); });
  file.skip(size.bytes);
}

/// Reads to the end of a file that is not empty, and returns what the last call of `read` has.
///   measure(head)                             the RecordSize that a header states; throws FormatError if it is damaged
///   read(file, index, on_event, on_problem)   reads the next record, which may be damaged, and moves on; on any thread
/// Only a record between two sound headers goes to another thread.
template <class Event, class Measure, class Read>
auto read_records(InputFile& file, const Measure& measure, const Read& read,
                  const std::function<void(Event&&)>& on_event, const ProblemSink& on_problem) {
  const auto size_at = [&](std::size_t offset) { return header_at(file, offset, measure).value_or(RecordSize{}); };
  RecordWork work(file);
  // Pieces start small, so that ranks can share a short file.
  for (std::uint64_t index = 0, most = 1;;) {
    RecordSize piece{0, 0};
    const std::uint64_t first = index;
    for (RecordSize own = size_at(0); own.bytes > 0 && piece.bytes < most; ++index) {
      const RecordSize next = size_at(piece.bytes + own.bytes);
      if (next.bytes == 0) break;
      piece = {piece.bytes + own.bytes, piece.events + own.events};
      own = next;
    }
    if (piece.bytes > 0) {
      const auto read_next = [&read, next = first](InputFile& part, const auto&... sinks) mutable {
        read(part, next++, sinks...);
      };
      add_piece(work, file, piece, read_next, on_event, on_problem);
      most = std::min<std::uint64_t>(file.position() / 64 + 1, default_piece_bytes);
      continue;
    }
    work.finish_all();
    const auto last = read(file, index++, on_event, on_problem);
    if (file.peek(1).empty()) return last;
  }
}

}  // namespace common
