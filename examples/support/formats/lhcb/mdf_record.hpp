// SPDX-License-Identifier: Apache-2.0
// One record of LHCb's MDF: a header, then the banks of one event or of several crossings, compressed or not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/app/lhcb/event.hpp"
#include "support/io/input_file.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb {

/// The part of the header that every record has; a sub-header follows.
inline constexpr std::size_t mdf_header_bytes = 20;

/// Stored or expanded.
inline constexpr std::size_t max_mdf_record_bytes = 16 * common::mebibyte;
inline constexpr std::size_t max_crossings_per_record = 256;

/// Which banks to take from a record that has both kinds.
enum class Prefer : std::uint8_t { retina, super_pixels };

struct MdfEvent {
  RecordBanks banks;
  std::optional<EventId> id;      // from the ODIN bank
  std::uint32_t error_banks = 0;  // which the DAQ put in place of missing ones, of any detector
  std::optional<Truth> truth;
  std::string truth_fault;  // why truth that is there could not be read
  std::string fault;        // why this crossing of a time-alignment record could not be read
};

/// The checksum of a whole record, as its header should state it.
std::uint32_t mdf_checksum(std::string_view record);
/// The same for each record, several times as fast. One whose header states no checksum gets 0.
std::vector<std::uint32_t> mdf_checksums(std::span<const std::string_view> records);

/// Whether the bytes start with an undamaged header of version 3, for a record within the limit.
bool looks_like_mdf(std::string_view bytes);

/// The record size stated by the header that `bytes` start with, even if that is cut short or has one damaged field;
/// 0 if there is no header.
std::size_t mdf_record_size(std::string_view bytes);

/// What the body of a whole record says that it expands to: 0 if it is plain, and nothing if it cannot be expanded.
std::optional<std::size_t> mdf_expanded_size(std::string_view record);

/// The record's event, or one for each crossing. `checksum` is from mdf_checksums. Throws common::Unsupported or
/// common::FormatError.
std::vector<MdfEvent> decode_mdf_record(const common::SharedBytes& record, std::uint32_t checksum, Prefer prefer);

/// Fills a value of the first three columns for each bank, and the words. `offsets` count from `first_word`.
void copy_banks(const RecordBanks& banks, std::uint16_t* sources, std::uint8_t* versions, std::uint32_t* offsets,
                std::uint32_t* words, std::uint32_t first_word);
/// Turns RecordBanks into a RawEvent, and leaves other data alone.
void own_banks(EventData& data);

/// A bank with its header and padding. Throws std::invalid_argument if it is too long for the format.
std::string encode_bank(std::uint8_t type, std::uint8_t version, std::uint16_t source, std::string_view body);
/// An ODIN bank and the VP banks. Throws likewise.
std::string encode_banks(const RawEvent& event, EventId id);
/// A record with a checksum, around a body that is compressed unless `compression` is 0.
std::string frame_mdf_record(std::string_view body, std::uint32_t run, std::uint8_t compression = 0);
std::string encode_mdf_record(const RawEvent& event, EventId id, bool compress);

}  // namespace lhcb
