// SPDX-License-Identifier: Apache-2.0
// The .raw files of CMS's data acquisition (FRD), which hold the FED buffers of all detectors.
#pragma once

#include <cstdint>
#include <string>

#include "support/formats/cms/input_event.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace cms {

inline constexpr std::size_t max_frd_event_bytes = 256 * common::mebibyte;

/// Whether a file's header, or an event of version 5 or 6, starts here.
bool looks_like_frd(common::InputFile& file);

/// Keeps the strip tracker's buffers. An event whose size, CRC or chain of buffers is wrong is delivered as damaged,
/// and reading goes on at the next that can be found. The events have no conditions yet. Throws FormatError for another
/// version or format.
void read_frd_file(common::InputFile& file, const EventSink& on_event, const common::ProblemSink& on_problem);

/// An event of version 6, whose buffers must have their usual word order.
std::string encode_frd_event(const FedEvent& event, std::uint32_t run, std::uint32_t number);

}  // namespace cms
