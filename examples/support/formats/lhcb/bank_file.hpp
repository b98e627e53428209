// SPDX-License-Identifier: Apache-2.0
// Allen's VP/*.bin: the VP banks of one event, behind a table of offsets.
#pragma once

#include <string>
#include <string_view>

#include "support/app/lhcb/event.hpp"
#include "support/io/errors.hpp"

namespace lhcb {

/// The bytes end before the format says that they should.
class Truncated : public common::FormatError {
 public:
  using FormatError::FormatError;
};

/// Whether the first bytes are those of a bank file, even a damaged one.
bool looks_like_bank_file(std::string_view bytes);

/// The file does not state the banks' version; they are given 2. Throws Truncated or common::FormatError.
RawEvent decode_bank_file(std::string_view bytes);

/// Throws std::invalid_argument unless every bank has version 2 or 3.
std::string encode_bank_file(const RawEvent& event);

}  // namespace lhcb
