// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/fed_file.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/io/bytes.hpp"
#include "support/io/records.hpp"
#include "support/io/text.hpp"

namespace cms {
namespace {

using common::InputFile;
using common::number_text;
using common::value_at;

constexpr std::size_t record_header_bytes = 12;
constexpr std::size_t event_start_bytes = 28;  // the mark, a record's header and a word of its buffer
constexpr std::uint64_t counter_period = std::uint64_t{1} << 24U;

/// The file ends within an event.
class CutShort : public common::FormatError {
 public:
  using FormatError::FormatError;
};

/// The upper half of a buffer's first or last word, or else the lower, in either word order. It has at least 16 bytes.
std::uint32_t half_word(std::string_view buffer, std::size_t word_place, bool upper) {
  const bool swapped = buffer[15] != '\xED' && buffer[15] != '\xC5';
  return value_at<std::uint32_t>(buffer, word_place + (swapped == upper ? 0 : 4));
}

/// Of the upper half of the last word, the four highest bits are 0xA and the 24 lowest count the words.
bool trailer_confirms_size(std::string_view buffer) {
  if (buffer.size() < 24 || buffer.size() % 8 != 0) return false;
  return (half_word(buffer, buffer.size() - 8, true) & 0xF0FFFFFFU) == (0xA0000000U | buffer.size() / 8);
}

/// Whether the first eight bytes stand where a mark would: before a buffer whose header repeats its FED's id.
bool precedes_buffer(std::string_view bytes) {
  if (bytes.size() < event_start_bytes || value_at<std::uint64_t>(bytes, 8) > max_fed_event_bytes) return false;
  const auto fed_id = value_at<std::uint32_t>(bytes, 16);
  const auto names_it = [&](std::size_t place) {
    return (value_at<std::uint32_t>(bytes, place) >> 8U & 0xFFFU) == fed_id;
  };
  return fed_id - reko::first_fed_id < reko::fed_count && (names_it(20) || names_it(24));
}

/// Status bits hold the mark too, so it does not count alone.
bool starts_event(std::string_view bytes) { return bytes.starts_with(fed_event_mark) && precedes_buffer(bytes); }

/// What follows status bits is neither a size nor another mark.
bool may_be_mark(std::string_view bytes) {
  return bytes.size() < 16 || value_at<std::uint64_t>(bytes, 8) <= max_fed_event_bytes ||
         bytes.substr(8, 8) == fed_event_mark;
}

bool holds_event_start(std::string_view bytes) {
  for (auto place = bytes.find(fed_event_mark); place < bytes.size(); place = bytes.find(fed_event_mark, place + 1)) {
    if (starts_event(bytes.substr(place))) return true;
  }
  return false;
}

/// From one event's mark to the next. Throws FormatError.
FedEvent read_buffers(InputFile& file) {
  std::size_t passed = 0, words = 0;
  const auto here = [&] {
    file.skip(passed);
    return "at byte " + number_text(file.position()) + ": ";
  };
  const auto fail = [&](const std::string& cause) { throw common::FormatError(here() + cause); };
  const auto cut_short = [&] {
    throw CutShort(here() + (file.fault().empty() ? "the file ends within the event" : file.fault()));
  };
  if (file.peek(fed_event_mark.size()).size() < fed_event_mark.size()) cut_short();
  if (file.peek(fed_event_mark.size()) != fed_event_mark) fail("the mark that starts the event is damaged");
  passed = fed_event_mark.size();
  const auto peek = [&](std::size_t count) { return file.peek(passed + count).substr(passed); };
  FedEvent event;
  for (bool in_step = true;;) {
    const std::string_view header = peek(event_start_bytes);
    const bool at_mark = (header.starts_with(fed_event_mark) && (in_step || may_be_mark(header))) ||
                         precedes_buffer(header) || (header.size() > 1 && fed_event_mark.starts_with(header));
    if (at_mark || (header.empty() && file.fault().empty())) break;
    if (header.size() < record_header_bytes) cut_short();
    const auto size = value_at<std::uint64_t>(header, 0);
    const auto fed_id = value_at<std::int32_t>(header, 8);
    if (size > max_fed_event_bytes - 8 * words) {
      fail("a buffer of " + number_text(size) + " bytes takes its event over the limit of 64 MiB");
    }
    if (event.buffers.size() == max_buffers_in_event) fail("the event has more than 4096 buffers");
    const std::string_view record = peek(record_header_bytes + size + event_start_bytes - 1);
    const std::string_view buffer = record.substr(record_header_bytes, size);
    in_step = buffer.size() == size && trailer_confirms_size(buffer);
    if (!in_step && holds_event_start(record)) {
      fail("a buffer of " + number_text(size) + " bytes runs into a later event");
    }
    if (buffer.size() < size) cut_short();
    passed += record_header_bytes;
    event.buffers.push_back({fed_id, static_cast<std::uint32_t>(passed), static_cast<std::uint32_t>(size)});
    words += event.buffers.back().words();
    passed += size;
  }
  event.stored = common::SharedValues<char>(file.share(passed));
  file.skip(passed);
  return event;
}

void skip_to_next_event(InputFile& file) {
  for (auto bytes = file.peek(event_start_bytes); !bytes.empty(); bytes = file.peek(event_start_bytes)) {
    if (starts_event(bytes)) return;
    file.skip_to_next(fed_event_mark);
  }
}

/// The median over the buffers, so that a damaged one does not give the event another's number.
std::optional<std::uint32_t> event_counter(const FedEvent& event) {
  std::vector<std::uint32_t> counters;
  for (const FedBuffer& buffer : event.buffers) {
    if (buffer.bytes >= 16) counters.push_back(half_word(event.bytes(buffer), 0, true) & 0xFFFFFFU);
  }
  if (counters.empty()) return std::nullopt;
  const auto middle = counters.begin() + (std::ssize(counters) - 1) / 2;
  std::ranges::nth_element(counters, middle);
  return *middle;
}

/// The number with these low bits in the turn of `last`, or across a wrap if it then lies near `last`.
std::uint64_t event_number(std::uint32_t counter, std::uint64_t last) {
  constexpr std::uint64_t near = counter_period / 16;
  const std::uint64_t own = last - last % counter_period + counter;
  if (own + counter_period - last <= near) return own + counter_period;
  return own >= counter_period && last + counter_period - own <= near ? own - counter_period : own;
}

bool has_only_the_first(const FedEvent& event, const std::vector<FedBuffer>& earlier) {
  const auto same_fed = [](const FedBuffer& a, const FedBuffer& b) { return a.fed_id == b.fed_id; };
  return event.buffers.size() < earlier.size() &&
         std::equal(event.buffers.begin(), event.buffers.end(), earlier.begin(), same_fed);
}

/// Reads events one after another.
struct FedEventReader {
  std::optional<std::uint64_t> index = 0;  // of the next, unless part of the file before it is read elsewhere
  std::uint64_t last_number = 0;
  std::vector<FedBuffer> last_buffers{};
  bool fault_is_named = false;

  void read(InputFile& file, const EventSink& on_event, const common::ProblemSink& on_problem) {
    Event event{FedEvent{}, file.path(), std::nullopt, std::nullopt};
    try {
      FedEvent buffers = read_buffers(file);
      if (buffers.buffers.empty()) file.count_waste(common::damaged_record_waste);
      if (const auto counter = event_counter(buffers)) event.id = last_number = event_number(*counter, last_number);
      event.ends_early = file.peek(1).empty() && has_only_the_first(buffers, last_buffers);
      last_buffers = buffers.buffers;
      event.data = std::move(buffers);
    } catch (const common::FormatError& error) {
      using Kind = common::Problem::Kind;
      on_problem({dynamic_cast<const CutShort*>(&error) != nullptr ? Kind::unreadable : Kind::damaged_event,
                  file.path(), (index ? "event " + number_text(*index) + ", " : "") + error.what()});
      fault_is_named = !file.fault().empty() && std::string_view(error.what()).ends_with(file.fault());
      event.damaged = true;
      skip_to_next_event(file);
    }
    if (index) ++*index;
    on_event(std::move(event));
  }
};

/// Where the first event after `least` bytes starts, as its first buffer's trailer confirms. 0 unless that is within
/// as many bytes again, and as many follow.
std::size_t find_cut(InputFile& file, std::size_t least) {
  const std::string_view bytes = file.peek(3 * least);
  if (bytes.size() < 3 * least) return 0;
  for (auto place = bytes.find(fed_event_mark, least); place < 2 * least;
       place = bytes.find(fed_event_mark, place + 1)) {
    const std::string_view event = bytes.substr(place);
    if (starts_event(event) && trailer_confirms_size(event.substr(20, value_at<std::uint64_t>(event, 8)))) return place;
  }
  return 0;
}

}  // namespace

void read_fed_file(InputFile& file, const EventSink& on_event, const common::ProblemSink& on_problem,
                   std::size_t piece_bytes) {
  if (const std::string_view start = file.peek(event_start_bytes);
      !start.starts_with(fed_event_mark) && !precedes_buffer(start)) {
    file.require_intact();
    throw common::InputError(
        file.path(),
        start.empty() ? "the file is empty" : "not a file of FED buffers: it does not start with eight bytes of 0xFF");
  }
  // An event states no size, so the file is cut by searching. Its end is left to this thread, which compares the
  // last two events.
  FedEventReader reader;
  common::RecordWork work(file);
  while (!file.peek(1).empty()) {
    const std::size_t cut = file.may_be_bomb() ? 0 : find_cut(file, piece_bytes);
    if (cut == 0) {
      work.finish_all();
      for (const std::uint64_t end = file.position() + piece_bytes; file.position() < end && !file.peek(1).empty();)
        reader.read(file, on_event, on_problem);
      continue;
    }
    const auto read = [reader](auto&&... arguments) mutable { reader.read(arguments...); };
    common::add_piece(work, file, {cut}, read, on_event, on_problem);
    const std::uint32_t counter = half_word(file.peek(20 + 16).substr(20), 0, true) & 0xFFFFFFU;
    reader = {std::nullopt, event_number(counter, reader.last_number)};
  }
  if (!reader.fault_is_named) file.require_intact();
}

bool has_zero_crc(std::string_view buffer) { return half_word(buffer, buffer.size() - 8, false) >> 16U == 0; }

std::string encode_fed_event(const FedEvent& event) {
  std::string bytes(fed_event_mark);
  for (const FedBuffer& buffer : event.buffers) {
    common::append_value<std::uint64_t>(bytes, buffer.bytes);
    common::append_value(bytes, buffer.fed_id);
    bytes += event.bytes(buffer);
  }
  return bytes;
}

}  // namespace cms
