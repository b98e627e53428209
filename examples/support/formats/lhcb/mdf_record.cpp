// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/mdf_record.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <utility>

#include "support/formats/lhcb/input_event.hpp"
#include "support/formats/lhcb/truth_files.hpp"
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
constexpr std::uint8_t super_pixel_type = 63, retina_type = 73;
constexpr std::uint8_t particle_type = 32, vertex_type = 33;
constexpr std::uint8_t odin_type = 16;
constexpr std::uint8_t time_alignment_type = 48;
constexpr std::uint8_t first_error_type = 89, last_error_type = 94;
constexpr std::uint8_t odin_version = 6;

constexpr std::size_t padded(std::size_t bytes) { return (bytes + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word); }

struct Bank {
  BankHeader header;
  std::string_view body;
};

[[noreturn]] void refuse_bank(std::size_t start) {
  throw FormatError("no bank header at byte " + std::to_string(start) + " of the body, or its bank passes the end");
}

/// Moves `at` past the bank. A record can have a thousand, so this does without a ByteReader.
inline Bank read_bank(std::string_view body, std::size_t& at) {
  BankHeader header{};
  const std::size_t start = at, left = body.size() - start;
  if (left >= sizeof(header)) std::memcpy(&header, body.data() + start, sizeof(header));
  if (header.magic != bank_magic || header.length < sizeof(header) || header.length > left) refuse_bank(start);
  at += std::min(padded(header.length), left);
  return {header, {body.data() + start + sizeof(header), header.length - sizeof(header)}};
}

/// The banks of one type, and the stretch of the body from the first of them to the last.
struct VpBanks {
  BankCounts counts;
  std::size_t begin = 0, end = 0;
  bool has_broken_word = false;

  void add(const Bank& bank, std::size_t start) {
    if (counts.banks++ == 0) begin = start;
    end = start + bank.header.length;
    counts.words += static_cast<Word>(bank.body.size() / sizeof(Word));
    counts.sensors += bank.header.version == 4 ? 2 : 1;
    has_broken_word = has_broken_word || bank.body.size() % sizeof(Word) != 0;
  }

  /// Banks that are the lesser part of a record are copied, so that they do not keep all of it in memory.
  [[nodiscard]] RecordBanks keep(std::string_view body, const common::SharedBytes& record) const {
    if (counts.banks == 0) throw FormatError("no VP bank (type 63 or 73)");
    if (has_broken_word) throw FormatError("a VP bank is not made of whole words");
    if (counts.banks > max_banks_per_event) {
      throw FormatError("more VP banks than the limit of " + std::to_string(max_banks_per_event) + " for an event");
    }
    const std::string_view stretch = body.substr(begin, end - begin);
    if (record.owner && 2 * stretch.size() >= record.view.size()) return {{stretch, record.owner}, counts};
    return {common::SharedBytes::of(std::string(stretch)), counts};
  }
};

/// The bodies of a list that is spread over several banks.
std::string joined(std::vector<Bank>& banks) {
  std::ranges::sort(banks, {}, [](const Bank& bank) { return std::pair(bank.header.source, bank.body.data()); });
  std::string bytes;
  for (const Bank& bank : banks) bytes += bank.body;
  return bytes;
}

void add_truth(std::vector<Bank>& particles, std::vector<Bank>& vertices, MdfEvent& event) {
  try {
    event.truth = Truth{decode_particle_banks(joined(particles), particles[0].header.version), {}};
    if (!vertices.empty()) event.truth->vertices = decode_vertices(joined(vertices));
  } catch (const FormatError& error) {
    event.truth_fault = std::string(event.truth ? "its true vertices: " : "its true particles: ") + error.what();
  }
}

/// Version 7 has the event number in other words, and the low one first.
std::optional<EventId> id_in_odin(std::uint8_t version, std::string_view body) {
  const std::size_t high = version >= 7 ? 9 : 3, low = version >= 7 ? 8 : 4;
  if (body.size() < (std::max(high, low) + 1) * sizeof(Word)) return std::nullopt;
  const auto word = [&](std::size_t i) { return common::value_at<Word>(body, i * sizeof(Word)); };
  return EventId{word(0), std::uint64_t{word(high)} << 32U | word(low)};
}

/// `body` lies in `record`.
MdfEvent decode_banks(std::string_view body, const common::SharedBytes& record, Prefer prefer) {
  MdfEvent event;
  VpBanks super_pixels, retina{.counts = {.retina = true}};
  std::vector<Bank> particles, vertices;
  for (std::size_t at = 0; at < body.size();) {
    const std::size_t start = at;
    const Bank bank = read_bank(body, at);
    const std::uint8_t type = bank.header.type;
    if (type == super_pixel_type) {
      super_pixels.add(bank, start);
    } else if (type == retina_type) {
      retina.add(bank, start);
    } else if (type == odin_type) {
      event.id = id_in_odin(bank.header.version, bank.body);
    } else if (type == particle_type || type == vertex_type) {
      (type == particle_type ? particles : vertices).push_back(bank);
    } else if (type == time_alignment_type) {
      throw FormatError("a time-alignment bank (type 48) is not at the start of its record");
    } else if (type >= first_error_type && type <= last_error_type) {
      ++event.error_banks;
    }
  }
  const bool has_retina = retina.counts.banks > 0;
  const bool takes_retina = has_retina && (prefer == Prefer::retina || super_pixels.counts.banks == 0);
  event.banks = (takes_retina ? retina : super_pixels).keep(body, record);
  // Beside Retina banks, the truth names their clusters and not those of the super-pixels.
  if (!particles.empty() && takes_retina == has_retina) add_truth(particles, vertices, event);
  return event;
}

/// `table` has the crossings' places in `rest`.
std::vector<MdfEvent> decode_crossings(std::string_view table, std::string_view rest, const common::SharedBytes& record,
                                       Prefer prefer) {
  struct Crossing {
    std::int32_t number;
    Word offset, size;
  };
  if (table.empty() || table.size() % sizeof(Crossing) != 0 ||
      table.size() / sizeof(Crossing) > max_crossings_per_record) {
    throw FormatError("its time-alignment bank must list 1 to " + std::to_string(max_crossings_per_record) +
                      " crossings, in 12 bytes each");
  }
  std::vector<MdfEvent> events;
  std::size_t unclaimed = rest.size();
  for (common::ByteReader reader(table); reader.left() > 0;) {
    const auto crossing = reader.read<Crossing>();
    try {
      if (crossing.size > unclaimed || crossing.offset > rest.size() - crossing.size)
        throw FormatError("its banks do not fit in the record");
      unclaimed -= crossing.size;
      events.push_back(decode_banks(rest.substr(crossing.offset, crossing.size), record, prefer));
    } catch (const FormatError& error) {
      events.emplace_back().fault = "time-alignment crossing " + std::to_string(crossing.number) + ": " + error.what();
    }
  }
  return events;
}

std::vector<MdfEvent> decode_body(std::string_view body, const common::SharedBytes& record, Prefer prefer) {
  for (std::size_t i = 0, at = 0; i < 2 && at < body.size(); ++i) {  // the DAQ's status may come first
    const Bank bank = read_bank(body, at);
    if (bank.header.type == time_alignment_type) return decode_crossings(bank.body, body.substr(at), record, prefer);
  }
  std::vector<MdfEvent> events;
  events.push_back(decode_banks(body, record, prefer));
  return events;
}

std::size_t body_start(const Header& header) { return sizeof(Header) + (header.layout & 15U) * sizeof(Word); }
bool is_compressed(const Header& header) { return (header.compression & 15U) != 0; }

// The checksum is Jenkins' one-at-a-time hash, with bytes taken as signed.
template <class Hash>
void hash_byte(Hash& hash, Hash byte) {
  hash += byte;
  hash += hash << 10U;
  hash ^= hash >> 6U;
}

Word finish_hash(Word hash, std::string_view rest) {
  for (const char byte : rest) hash_byte(hash, static_cast<Word>(static_cast<std::int8_t>(byte)));
  hash += hash << 3U;
  hash ^= hash >> 11U;
  return hash + (hash << 15U);
}

/// Each step of a hash waits for the one before, so a core is busy only with many hashes under way.
struct HashLanes {
  static constexpr std::size_t width = 4, vectors = 4, count = width * vectors;
  using Vector = Word __attribute__((vector_size(width * sizeof(Word))));
  using Signed = std::int32_t __attribute__((vector_size(width * sizeof(Word))));

  std::array<Word, count> hashes{};
  std::array<std::string_view, count> rests{};
  std::array<std::size_t, count> records{};
  std::size_t busy = 0;  // the first so many lanes

  /// Until a busy lane has less than a word left.
  void advance() {
    std::fill(rests.begin() + static_cast<std::ptrdiff_t>(busy), rests.end(), rests[0]);
    const std::size_t bytes = std::ranges::min(rests, {}, &std::string_view::size).size() / sizeof(Word) * sizeof(Word);
    Vector own[vectors];
    std::memcpy(own, hashes.data(), sizeof(own));
    for (std::size_t at = 0; at < bytes; at += sizeof(Word)) {
      const auto word = [&](std::size_t lane) {
        Word value = 0;
        std::memcpy(&value, rests[lane].data() + at, sizeof(value));
        return value;
      };
#pragma GCC unroll 4
      for (std::size_t v = 0; v < vectors; ++v) {
        const Vector words{word(width * v), word(width * v + 1), word(width * v + 2), word(width * v + 3)};
#pragma GCC unroll 4
        for (unsigned byte = 0; byte < sizeof(Word); ++byte) {
          hash_byte(own[v],
                    __builtin_convertvector(__builtin_convertvector(words << (24 - 8 * byte), Signed) >> 24, Vector));
        }
      }
    }
    std::memcpy(hashes.data(), own, sizeof(own));
    for (std::string_view& rest : rests) rest.remove_prefix(bytes);
  }
};

}  // namespace

std::uint32_t mdf_checksum(std::string_view record) { return finish_hash(0, record.substr(checksum_start)); }

std::vector<std::uint32_t> mdf_checksums(std::span<const std::string_view> records) {
  constexpr std::size_t fewest_lanes = 3;  // fewer are faster one by one
  std::vector<std::size_t> waiting;        // the longest are last and start first, so that all end at about one time
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (common::value_at<Header>(records[i], 0).checksum != 0) waiting.push_back(i);
  }
  std::ranges::sort(waiting, {}, [&](std::size_t i) { return records[i].size(); });
  std::vector<Word> checksums(records.size());
  for (HashLanes lanes; lanes.busy > 0 || !waiting.empty();) {
    for (; lanes.busy < HashLanes::count && !waiting.empty(); waiting.pop_back(), ++lanes.busy) {
      lanes.hashes[lanes.busy] = 0;
      lanes.rests[lanes.busy] = records[waiting.back()].substr(checksum_start);
      lanes.records[lanes.busy] = waiting.back();
    }
    const bool is_worthwhile = lanes.busy >= fewest_lanes;
    if (is_worthwhile) lanes.advance();
    for (std::size_t lane = lanes.busy; lane-- > 0;) {
      if (is_worthwhile && lanes.rests[lane].size() >= sizeof(Word)) continue;
      checksums[lanes.records[lane]] = finish_hash(lanes.hashes[lane], lanes.rests[lane]);
      --lanes.busy;
      lanes.hashes[lane] = lanes.hashes[lanes.busy];
      lanes.rests[lane] = lanes.rests[lanes.busy];
      lanes.records[lane] = lanes.records[lanes.busy];
    }
  }
  return checksums;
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
  std::array<char, sizeof(Header)> whole{};
  bytes.copy(whole.data(), whole.size());
  const auto header = std::bit_cast<Header>(whole);
  const auto [first, second, third] = header.sizes;
  const Word size = first == second || first == third ? first : second;
  const auto votes = std::count(header.sizes.begin(), header.sizes.end(), size);
  const bool version_fits = bytes.size() < sizeof(Header) || header.layout >> 4U == header_version;
  const auto faults = (3 - votes) + (version_fits ? 0 : 1) + (size > max_mdf_record_bytes ? 1 : 0);
  return size >= sizeof(Header) && faults <= 1 ? size : 0;
}

std::optional<std::size_t> mdf_expanded_size(std::string_view record) {
  const auto header = common::value_at<Header>(record, 0);
  return is_compressed(header) ? common::expanded_size(record.substr(std::min(body_start(header), record.size()))) : 0;
}

std::vector<MdfEvent> decode_mdf_record(const common::SharedBytes& record, std::uint32_t checksum, Prefer prefer) {
  const auto header = common::value_at<Header>(record.view, 0);
  if (std::ranges::any_of(header.sizes, [&](Word size) { return size != record.view.size(); })) {
    throw FormatError("the three copies of the size disagree");
  }
  if (header.checksum != checksum) throw FormatError("wrong checksum");
  if (const unsigned version = header.layout >> 4U; version != header_version) {
    const std::string cause = "the header has version " + std::to_string(version) + ", and only 3 is read";
    if (checksum != 0) throw common::Unsupported(cause);  // so this is not damage
    throw FormatError(cause);
  }
  common::ByteReader reader(record.view);
  reader.take(body_start(header));
  const std::string_view body = reader.take(reader.left());
  if (!is_compressed(header)) return decode_body(body, record, prefer);
  const common::SharedBytes plain = common::expand_blocks(body, max_mdf_record_bytes);
  return decode_body(plain.view, plain, prefer);
}

// The bytes were checked. But they may be a mapping of a file that has changed since, so nothing here relies on that.
void copy_banks(const RecordBanks& banks, std::uint16_t* sources, std::uint8_t* versions, std::uint32_t* offsets,
                std::uint32_t* words, std::uint32_t first_word) {
  const std::string_view bytes = banks.bytes.view;
  const BankCounts counts = banks.counts;
  const std::uint8_t type = counts.retina ? retina_type : super_pixel_type;
  std::size_t at = 0, filled = 0;
  for (Word bank = 0; bank < counts.banks;) {
    BankHeader header{.magic = 0, .length = 0, .type = type, .version = 0, .source = 0};  // the kernels flag version 0
    std::string_view body;
    if (at + sizeof(header) <= bytes.size()) {
      std::memcpy(&header, bytes.data() + at, sizeof(header));
      const std::size_t length = std::max<std::size_t>(header.length, sizeof(header));
      body = bytes.substr(at + sizeof(header), length - sizeof(header));
      at += padded(length);
    }
    if (header.type != type) continue;
    sources[bank] = header.source;
    versions[bank] = header.version;
    offsets[bank++] = first_word + static_cast<Word>(filled);
    const std::size_t size = std::min(body.size() / sizeof(Word), counts.words - filled);
    if (size > 0) std::memcpy(words + filled, body.data(), size * sizeof(Word));
    filled += size;
  }
}

void own_banks(EventData& data) {
  const auto* banks = std::get_if<RecordBanks>(&data);
  if (banks == nullptr) return;
  const BankCounts counts = banks->counts;
  RawEvent raw{std::vector<Word>(counts.words), std::vector<Word>(counts.banks + 1, counts.words),
               std::vector<std::uint16_t>(counts.banks), std::vector<std::uint8_t>(counts.banks), counts.retina};
  copy_banks(*banks, raw.sources.data(), raw.versions.data(), raw.bank_offsets.data(), raw.words.data(), 0);
  data = std::move(raw);
}

std::string encode_bank(std::uint8_t type, std::uint8_t version, std::uint16_t source, std::string_view body) {
  const std::size_t length = sizeof(BankHeader) + body.size();
  if (length > std::numeric_limits<std::uint16_t>::max()) {
    throw std::invalid_argument("a bank is too long for an MDF record");
  }
  std::string bytes;
  common::append_value(bytes, BankHeader{bank_magic, static_cast<std::uint16_t>(length), type, version, source});
  bytes.append(body).resize(padded(length));
  return bytes;
}

std::string encode_banks(const RawEvent& event, EventId id) {
  const auto bytes_of = [](std::span<const Word> words) {
    return std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  };
  const std::array<Word, 10> odin{id.run, 0, 0, static_cast<Word>(id.event >> 32U), static_cast<Word>(id.event)};
  std::string bytes = encode_bank(odin_type, odin_version, 0, bytes_of(odin));
  for (std::size_t bank = 0; bank < event.sources.size(); ++bank) {
    const Word begin = event.bank_offsets[bank];
    bytes += encode_bank(event.retina ? retina_type : super_pixel_type, event.versions[bank], event.sources[bank],
                         bytes_of(std::span(event.words).subspan(begin, event.bank_offsets[bank + 1] - begin)));
  }
  return bytes;
}

std::string frame_mdf_record(std::string_view body, std::uint32_t run, std::uint8_t compression) {
  const std::array<Word, 7> sub_header{~0U, ~0U, ~0U, ~0U, run, 0, 0};  // trigger mask, run, orbit, bunch
  Header header{};
  header.sizes.fill(static_cast<Word>(sizeof(header) + sizeof(sub_header) + body.size()));
  header.compression = compression;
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

std::string encode_mdf_record(const RawEvent& event, EventId id, bool compress) {
  const std::string body = encode_banks(event, id);
  if (!compress) return frame_mdf_record(body, id.run);
  const std::string block = common::compress_block(body);
  const std::size_t expansion_hint = std::min<std::size_t>(body.size() / block.size(), 15);
  return frame_mdf_record(block, id.run, static_cast<std::uint8_t>(expansion_hint << 4U | 1U));
}

}  // namespace lhcb
