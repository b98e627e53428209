// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/bank_file.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>

#include "lhcb/detector.hpp"
#include "support/formats/lhcb/input_event.hpp"
#include "support/io/bytes.hpp"

namespace lhcb {
namespace {

using Word = std::uint32_t;
constexpr std::size_t word_bytes = sizeof(Word);

void require_bytes(std::string_view bytes, std::size_t needed) {
  if (bytes.size() < needed) {
    throw Truncated("the file ends at byte " + std::to_string(bytes.size()) + " of " + std::to_string(needed));
  }
}

std::vector<Word> read_offsets(std::string_view bytes, common::ByteReader& reader) {
  require_bytes(bytes, word_bytes);
  const std::size_t banks = reader.read<Word>();
  if (banks > max_banks_per_event) {
    throw common::FormatError(std::to_string(banks) + " banks are more than the limit of " +
                              std::to_string(max_banks_per_event) + " for an event");
  }
  require_bytes(bytes, (banks + 2) * word_bytes);
  std::vector<Word> offsets;
  reader.read_into(offsets, banks + 1);
  for (std::size_t i = 0; i <= banks; ++i) {
    if (i == 0 ? offsets[0] != 0 : offsets[i] <= offsets[i - 1] || offsets[i] % word_bytes != 0) {
      throw common::FormatError("at byte " + std::to_string((i + 1) * word_bytes) +
                                ": the bank offsets do not rise from 0 in whole words");
    }
  }
  return offsets;
}

}  // namespace

bool looks_like_bank_file(std::string_view bytes) {
  const auto word = [&](std::size_t i) { return common::value_at<Word>(bytes, i * word_bytes); };
  if (bytes.size() < 3 * word_bytes) {
    return (bytes.size() >= word_bytes && word(0) == sensor_count) ||
           (bytes.size() == 2 * word_bytes && word(0) == 0 && word(1) == 0);
  }
  constexpr Word largest_bank = 1U << 18U;
  return word(0) == sensor_count ||
         (word(1) == 0 && word(2) > 0 && word(2) % word_bytes == 0 && word(2) < largest_bank);
}

RawEvent decode_bank_file(std::string_view bytes) {
  common::ByteReader reader(bytes);
  const std::vector<Word> offsets = read_offsets(bytes, reader);
  require_bytes(bytes, reader.position() + offsets.back());
  if (reader.left() > offsets.back()) {
    throw common::FormatError(std::to_string(reader.left() - offsets.back()) + " bytes follow the last bank");
  }
  RawEvent event;
  event.words.reserve(reader.left() / word_bytes);
  for (std::size_t bank = 0; bank + 1 < offsets.size(); ++bank) {
    // Saturates, so that a source that is too large stays invalid.
    const Word source = std::min<Word>(reader.read<Word>(), std::numeric_limits<std::uint16_t>::max());
    reader.read_into(event.words, (offsets[bank + 1] - offsets[bank]) / word_bytes - 1);
    event.bank_offsets.push_back(static_cast<Word>(event.words.size()));
    event.sources.push_back(static_cast<std::uint16_t>(source));
    event.versions.push_back(2);
  }
  return event;
}

std::string encode_bank_file(const RawEvent& event) {
  if (std::any_of(event.versions.begin(), event.versions.end(), [](int v) { return v != 2 && v != 3; })) {
    throw std::invalid_argument("a .bin file can only hold banks of version 2 or 3");
  }
  const std::size_t banks = event.sources.size();
  std::string bytes;
  common::append_value(bytes, static_cast<Word>(banks));
  for (std::size_t bank = 0; bank <= banks; ++bank) {
    common::append_value(bytes, static_cast<Word>((event.bank_offsets[bank] + bank) * word_bytes));
  }
  for (std::size_t bank = 0; bank < banks; ++bank) {
    const Word begin = event.bank_offsets[bank];
    common::append_value<Word>(bytes, event.sources[bank]);
    common::append_values(bytes, std::span(event.words).subspan(begin, event.bank_offsets[bank + 1] - begin));
  }
  return bytes;
}

}  // namespace lhcb
