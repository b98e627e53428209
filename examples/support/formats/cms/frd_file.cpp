// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/frd_file.hpp"

#include <algorithm>
#include <utility>

#include "support/formats/cms/fed_file.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/io/records.hpp"
#include "support/io/text.hpp"

namespace cms {
namespace {

using common::FormatError;
using common::InputFile;
using common::number_text;
using common::value_at;

constexpr std::string_view frd_signature = "RAW_";

struct FrdHeader {
  std::uint16_t version, flags;
  std::uint32_t run, lumi_section, event, payload_bytes, crc;
};

/// Each buffer starts with a word whose highest four bits are 5.
bool starts_frd_event(std::string_view bytes) {
  if (bytes.size() < sizeof(FrdHeader)) return false;
  const auto header = value_at<FrdHeader>(bytes, 0);
  const bool has_word = bytes.size() >= sizeof(FrdHeader) + 8;
  return (header.version == 6 || (header.version == 5 && header.flags == 0)) && header.payload_bytes % 8 == 0 &&
         header.payload_bytes > 0 && header.payload_bytes <= max_frd_event_bytes &&
         (!has_word || value_at<std::uint64_t>(bytes, sizeof(FrdHeader)) >> 60U == 5);
}

std::string_view peek_frd_head(InputFile& file) { return file.peek(sizeof(FrdHeader) + 8); }

common::RecordSize measure_frd_event(InputFile& file) {
  if (!starts_frd_event(peek_frd_head(file))) throw FormatError("the event's header is damaged");
  return {sizeof(FrdHeader) + value_at<FrdHeader>(peek_frd_head(file), 0).payload_bytes};
}

/// Moves past a file's header, if there is one, and returns the position at which it says that the file ends.
std::uint64_t pass_frd_file_header(InputFile& file) {
  const std::string_view bytes = file.peek(32);
  if (!bytes.starts_with(frd_signature)) return 0;
  const std::string_view version = bytes.substr(frd_signature.size(), 4);
  if (version != "0001" && version != "0002")
    throw FormatError("FRD files of version " + common::printable(version) + " are not read, only 0001 and 0002");
  const std::size_t least = version == "0001" ? 24 : 32;
  const std::size_t size = bytes.size() < least ? 0 : value_at<std::uint16_t>(bytes, 8);
  const std::uint64_t end = size < least ? 0 : file.position() + value_at<std::uint64_t>(bytes, least - 8);
  if (size < least || file.peek(size).size() < size)
    throw FormatError("at byte " + number_text(file.position()) + ": the FRD file's header is cut short or damaged");
  file.skip(size);
  return end;
}

/// There is no index: each buffer's last word has its length, and its first the FED's id.
std::vector<FedBuffer> strip_buffers_in(std::string_view payload) {
  std::vector<FedBuffer> buffers;
  for (std::size_t end = payload.size(), kept = 0; end > 0;) {
    const auto trailer = value_at<std::uint64_t>(payload, end - 8);
    const std::size_t bytes = 8 * (trailer >> 32U & 0xFFFFFFU);
    if (trailer >> 60U != 0xA || bytes < 16 || bytes > end || value_at<std::uint64_t>(payload, end - bytes) >> 60U != 5)
      throw FormatError("no FED buffer ends at byte " + number_text(end) + " of its payload");
    end -= bytes;
    const auto fed_id = static_cast<std::uint32_t>(value_at<std::uint64_t>(payload, end) >> 8U & 0xFFFU);
    if (fed_id - reko::first_fed_id >= reko::fed_count) continue;
    kept += bytes;
    if (buffers.size() == max_buffers_in_event || kept > max_fed_event_bytes)
      throw FormatError("the strip tracker has more than 4096 buffers or 64 MiB in it");
    buffers.push_back(
        {static_cast<std::int32_t>(fed_id), static_cast<std::uint32_t>(end), static_cast<std::uint32_t>(bytes)});
  }
  std::ranges::reverse(buffers);
  return buffers;
}

/// Returns whether the file ends within the event.
bool read_frd_event(InputFile& file, std::uint64_t index, const EventSink& on_event,
                    const common::ProblemSink& on_problem) {
  Event event{FedEvent{}, file.path(), std::nullopt, std::nullopt};
  const std::uint64_t start = file.position();
  std::size_t size = sizeof(FrdHeader);
  bool is_cut = false;
  try {
    if (file.peek(size).size() == size) size = measure_frd_event(file).bytes;
    is_cut = file.peek(size).size() < size;
    if (is_cut) throw FormatError(file.fault().empty() ? "the file ends within the event" : file.fault());
    common::SharedBytes payload = file.share(size);
    const auto header = value_at<FrdHeader>(payload.view, 0);
    payload.view.remove_prefix(sizeof(header));
    event.id = header.event;
    if (header.crc != 0 && header.crc != common::castagnoli_checksum(payload.view))
      throw FormatError("its CRC-32C is wrong");
    event.data = FedEvent{strip_buffers_in(payload.view), common::SharedValues<char>(payload), nullptr};
    if (std::get<FedEvent>(event.data).buffers.empty()) file.count_waste(common::damaged_record_waste + size);
    file.skip(size);
  } catch (const FormatError& error) {
    const auto starts_record = [&](std::size_t offset) {
      const std::string_view bytes = file.peek(offset + common::record_head_bytes).substr(offset);
      return bytes.empty() || bytes.starts_with("RAW_000") || starts_frd_event(bytes);
    };
    // Strips' data can look like a header, but then no trailer stands where it says.
    const auto lacks_trailer = [&] {
      if (!starts_frd_event(peek_frd_head(file))) return false;
      const std::size_t stated = measure_frd_event(file).bytes;
      return file.peek(stated).size() < stated || value_at<std::uint64_t>(file.peek(stated), stated - 8) >> 60U != 0xA;
    };
    const bool is_whole = !is_cut && event.id && starts_record(size);
    file.skip(is_whole ? size : 1);
    file.count_waste(common::damaged_record_waste + file.position() - start);
    for (; !is_whole && (!starts_record(0) || lacks_trailer()); file.count_waste(1)) file.skip(1);
    using Kind = common::Problem::Kind;
    on_problem({is_whole ? Kind::damaged_event : Kind::unreadable, file.path(),
                "event " + number_text(index) + ", at byte " + number_text(start) + ": " + error.what()});
    event.damaged = true;
  }
  on_event(std::move(event));
  return is_cut;
}

}  // namespace

bool looks_like_frd(InputFile& file) {
  return peek_frd_head(file).starts_with("RAW_000") || starts_frd_event(peek_frd_head(file));
}

void read_frd_file(InputFile& file, const EventSink& on_event, const common::ProblemSink& on_problem) {
  const bool has_header = file.peek(frd_signature.size()) == frd_signature;
  std::uint64_t stated_end = pass_frd_file_header(file);
  const std::string_view start = peek_frd_head(file);
  if (const auto version = start.size() < 4 ? 0 : value_at<std::uint32_t>(start, 0); version >= 2 && version <= 4)
    throw FormatError("FRD events of version " + number_text(version) + " are not read, only 5 and 6");
  if (!has_header && !starts_frd_event(start)) {
    file.require_intact();
    throw FormatError(start.empty() ? "the file is empty"
                                    : "not an FRD file: it starts with no header of a file or an event");
  }
  const auto shortfall = [&] {
    return "the file ends at byte " + number_text(file.position()) + ", but its header states " +
           number_text(stated_end);
  };
  bool is_cut = false;
  const auto read = [&](InputFile& own, std::uint64_t index, const EventSink& events,
                        const common::ProblemSink& problems) {
    if (&own != &file) return read_frd_event(own, index, events, problems);
    while (file.peek(frd_signature.size()) == frd_signature) {  // files that were joined
      if (file.position() < stated_end && !is_cut)
        problems({common::Problem::Kind::unreadable, file.path(), shortfall()});
      stated_end = pass_frd_file_header(file);
    }
    return is_cut = !file.peek(1).empty() && read_frd_event(file, index, events, problems);
  };
  if (!start.empty() && common::read_records(file, measure_frd_event, read, on_event, on_problem)) return;
  file.require_intact();
  if (file.position() < stated_end) throw FormatError(shortfall());
}

std::string encode_frd_event(const FedEvent& event, std::uint32_t run, std::uint32_t number) {
  std::string payload, bytes;
  for (const FedBuffer& buffer : event.buffers) payload += event.bytes(buffer);
  common::append_value(bytes, FrdHeader{6, 0, run, 1, number, static_cast<std::uint32_t>(payload.size()),
                                        common::castagnoli_checksum(payload)});
  return bytes + payload;
}

}  // namespace cms
