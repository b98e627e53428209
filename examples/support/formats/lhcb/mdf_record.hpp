// SPDX-License-Identifier: Apache-2.0
// One record of LHCb's MDF: a header, then the banks of one event, compressed or not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/app/lhcb/event.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace lhcb {

/// The part of the header that every record has; a sub-header follows.
inline constexpr std::size_t mdf_header_bytes = 20;

inline constexpr std::size_t max_mdf_record_bytes = 16 * common::mebibyte;

struct MdfRecord {
  RawEvent banks;
  std::optional<EventId> id;      // from the ODIN bank
  std::uint32_t error_banks = 0;  // which the DAQ put in place of missing ones, of any detector
};

/// The record is valid, but uses a feature that is not implemented.
class Unsupported : public common::FormatError {
 public:
  using FormatError::FormatError;
};

/// The checksum of a whole record, as its header should state it.
std::uint32_t mdf_checksum(std::string_view record);

/// Whether the bytes start with an undamaged header of version 3, for a record within the limit.
bool looks_like_mdf(std::string_view bytes);

/// The record size stated by the header that `bytes` start with, even if that is cut short or has one damaged field;
/// 0 if there is no header.
std::size_t mdf_record_size(std::string_view bytes);

/// Keeps the VP banks. Throws Unsupported or common::FormatError.
MdfRecord decode_mdf_record(std::string_view record);

/// An ODIN bank and the VP banks, with a checksum. Throws std::invalid_argument if a bank is too long for the format.
std::string encode_mdf_record(const RawEvent& event, EventId id, bool compress);

}  // namespace lhcb
