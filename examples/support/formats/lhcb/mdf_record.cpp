// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/mdf_record.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <span>
#include <stdexcept>
#include <utility>

#include "support/formats/lhcb/input_event.hpp"
#include "support/io/bytes.hpp"
#include "support/io/compression.hpp"

namespace lhcb {
namespace {

using common::FormatError;
using Word = std::uint32_t;

struct Header {
  std::array<Word, 3> sizes;  // of the whole record, three times
  Word checksum;              // 0 for none
  std::uint8_t compression;   // low half: 0 for none
  std::uint8_t layout;        // high half: version; low half: words of sub-header
  std::uint8_t data_type;
  std::uint8_t spare;
};
static_assert(sizeof(Header) == mdf_header_bytes);

struct BankHeader {
  std::uint16_t magic;
  std::uint16_t length;  // with this header, without padding
  std::uint8_t type;
  std::uint8_t version;
  std::uint16_t source;
};

constexpr unsigned header_version = 3;
constexpr std::size_t checksum_start = offsetof(Header, compression);
constexpr std::uint16_t bank_magic = 0xCBCB;
constexpr std::uint8_t vp_type = 63;
constexpr std::uint8_t odin_type = 16;
constexpr std::uint8_t time_alignment_type = 48;
constexpr std::uint8_t first_error_type = 89, last_error_type = 94;
constexpr std::uint8_t odin_version = 6;
constexpr std::size_t size_field_bytes = 3;  // in the header of a compressed body

std::size_t read_size_field(common::ByteReader& reader) {
  Word size = 0;
  std::memcpy(&size, reader.take(size_field_bytes).data(), size_field_bytes);
  return size;
}

void append_size_field(std::string& bytes, std::size_t size) {
  if (size >> (8 * size_field_bytes) != 0) {
    throw std::invalid_argument("the event is too large for an MDF record");
  }
  common::append_value(bytes, static_cast<Word>(size));
  bytes.pop_back();
}

std::string expand(common::ByteReader& reader) {
  const std::string_view method = reader.take(3).substr(0, 2);
  for (const auto& [tag, name] : {std::pair("XZ", "LZMA"), std::pair("L4", "LZ4"), std::pair("ZS", "Zstandard")}) {
    if (method == tag) {
      throw Unsupported(std::string(name) + " compression is not supported, only zlib or none");
    }
  }
  if (method != "ZL") {
    throw FormatError("unknown compression");
  }
  const std::size_t stream_size = read_size_field(reader);
  const std::size_t plain_size = read_size_field(reader);
  if (stream_size != reader.left()) {
    throw FormatError("the compressed size disagrees with the record's size");
  }
  return common::zlib_expand(reader.take(stream_size), plain_size);
}

void add_vp_bank(RawEvent& event, const BankHeader& header, std::string_view body) {
  if (body.size() % sizeof(Word) != 0) {
    throw FormatError("a VP bank is not made of whole words");
  }
  if (event.sources.size() == max_banks_per_event) {
    throw FormatError("more VP banks than the limit of " + std::to_string(max_banks_per_event) + " for an event");
  }
  common::ByteReader(body).read_into(event.words, body.size() / sizeof(Word));
  event.bank_offsets.push_back(static_cast<Word>(event.words.size()));
  event.sources.push_back(header.source);
  event.versions.push_back(header.version);
}

/// Version 7 has the event number in other words, and the low one first.
std::optional<EventId> id_in_odin(std::uint8_t version, std::string_view body) {
  const std::size_t high = version >= 7 ? 9 : 3, low = version >= 7 ? 8 : 4;
  if (body.size() < (std::max(high, low) + 1) * sizeof(Word)) return std::nullopt;
  const auto word = [&](std::size_t i) { return common::value_at<Word>(body, i * sizeof(Word)); };
  return EventId{word(0), std::uint64_t{word(high)} << 32U | word(low)};
}

MdfRecord decode_banks(std::string_view bytes) {
  MdfRecord record;
  common::ByteReader reader(bytes);
  while (reader.left() > 0) {
    const std::size_t start = reader.position();
    const auto header = reader.read<BankHeader>();
    if (header.magic != bank_magic || header.length < sizeof(BankHeader)) {
      throw FormatError("no bank header at byte " + std::to_string(start) + " of the body");
    }
    const std::string_view body = reader.take(header.length - sizeof(BankHeader));
    reader.take(std::min(reader.left(), (sizeof(Word) - body.size() % sizeof(Word)) % sizeof(Word)));
    if (header.type == vp_type) {
      add_vp_bank(record.banks, header, body);
    } else if (header.type == odin_type) {
      record.id = id_in_odin(header.version, body);
    } else if (header.type == time_alignment_type) {
      throw FormatError("a time-alignment record (bank type 48) holds several bunch crossings, and is not read");
    } else if (header.type >= first_error_type && header.type <= last_error_type) {
      ++record.error_banks;
    }
  }
  if (record.banks.sources.empty()) {
    throw FormatError("no VP bank (type 63)");
  }
  return record;
}

void append_bank(std::string& bytes, std::uint8_t type, std::uint8_t version, std::uint16_t source,
                 std::span<const Word> body) {
  const std::size_t length = sizeof(BankHeader) + body.size_bytes();
  if (length > std::numeric_limits<std::uint16_t>::max()) {
    throw std::invalid_argument("a bank is too long for an MDF record");
  }
  common::append_value(bytes, BankHeader{bank_magic, static_cast<std::uint16_t>(length), type, version, source});
  common::append_values(bytes, body);
}

std::string encode_banks(const RawEvent& event, EventId id) {
  const std::array<Word, 10> odin{id.run, 0, 0, static_cast<Word>(id.event >> 32U), static_cast<Word>(id.event)};
  std::string bytes;
  append_bank(bytes, odin_type, odin_version, 0, odin);
  for (std::size_t bank = 0; bank < event.sources.size(); ++bank) {
    const Word begin = event.bank_offsets[bank];
    append_bank(bytes, vp_type, event.versions[bank], event.sources[bank],
                std::span(event.words).subspan(begin, event.bank_offsets[bank + 1] - begin));
  }
  return bytes;
}

}  // namespace

// Jenkins' one-at-a-time hash, with bytes taken as signed.
std::uint32_t mdf_checksum(std::string_view record) {
  Word hash = 0;
  for (const char byte : record.substr(checksum_start)) {
    hash += static_cast<Word>(static_cast<std::int8_t>(byte));
    hash += hash << 10U;
    hash ^= hash >> 6U;
  }
  hash += hash << 3U;
  hash ^= hash >> 11U;
  return hash + (hash << 15U);
}

bool looks_like_mdf(std::string_view bytes) {
  if (bytes.size() < sizeof(Header)) {
    return false;
  }
  const auto header = common::value_at<Header>(bytes, 0);
  return header.sizes[0] >= sizeof(Header) && header.sizes[0] <= max_mdf_record_bytes &&
         header.sizes[0] == header.sizes[1] && header.sizes[0] == header.sizes[2] &&
         header.layout >> 4U == header_version;
}

std::size_t mdf_record_size(std::string_view bytes) {
  std::string whole(bytes.substr(0, sizeof(Header)));
  whole.resize(sizeof(Header));
  const auto header = common::value_at<Header>(whole, 0);
  const auto [first, second, third] = header.sizes;
  const Word size = first == second || first == third ? first : second;
  const auto votes = std::count(header.sizes.begin(), header.sizes.end(), size);
  const bool version_fits = bytes.size() < sizeof(Header) || header.layout >> 4U == header_version;
  const auto faults = (3 - votes) + (version_fits ? 0 : 1) + (size > max_mdf_record_bytes ? 1 : 0);
  return size >= sizeof(Header) && faults <= 1 ? size : 0;
}

MdfRecord decode_mdf_record(std::string_view record) {
  common::ByteReader reader(record);
  const auto header = reader.read<Header>();
  if (std::any_of(header.sizes.begin(), header.sizes.end(), [&](Word size) { return size != record.size(); })) {
    throw FormatError("the three copies of the size disagree");
  }
  if (header.checksum != 0 && header.checksum != mdf_checksum(record)) {
    throw FormatError("wrong checksum");
  }
  if (const unsigned version = header.layout >> 4U; version != header_version) {
    throw FormatError("the header has version " + std::to_string(version) + ", and only 3 is read");
  }
  reader.take((header.layout & 15U) * sizeof(Word));
  return (header.compression & 15U) == 0 ? decode_banks(reader.take(reader.left())) : decode_banks(expand(reader));
}

std::string encode_mdf_record(const RawEvent& event, EventId id, bool compress) {
  std::string body = encode_banks(event, id);
  Header header{};
  if (compress) {
    const std::string stream = common::zlib_compress(body);
    std::string packed = "ZL\x08";
    append_size_field(packed, stream.size());
    append_size_field(packed, body.size());
    packed += stream;
    const std::size_t expansion_hint = std::min<std::size_t>(body.size() / packed.size(), 15);
    header.compression = static_cast<std::uint8_t>(expansion_hint << 4U | 1U);
    body = std::move(packed);
  }
  const std::array<Word, 7> sub_header{~0U, ~0U, ~0U, ~0U, id.run, 0, 0};  // trigger mask, run, orbit, bunch
  header.sizes.fill(static_cast<Word>(sizeof(header) + sizeof(sub_header) + body.size()));
  header.layout = static_cast<std::uint8_t>(header_version << 4U | sub_header.size());
  header.data_type = 1;  // banks

  std::string record;
  common::append_value(record, header);
  common::append_value(record, sub_header);
  record += body;
  header.checksum = mdf_checksum(record);
  std::memcpy(record.data(), &header, sizeof(header));
  return record;
}

}  // namespace lhcb
