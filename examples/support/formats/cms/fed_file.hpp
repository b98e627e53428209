// SPDX-License-Identifier: Apache-2.0
// Files of FED buffers: eight bytes of 0xFF start an event, and each buffer has its size and its FED's id before it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/formats/cms/input_event.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace cms {

inline constexpr std::size_t max_buffers_in_event = 4096;
inline constexpr std::size_t max_fed_event_bytes = 64 * common::mebibyte;

inline constexpr std::string_view fed_event_mark = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";

/// An event that is cut short, over a limit or wrongly framed is delivered as damaged, and reading goes on at the next
/// that can be found. An event's id is its buffers' counter of 24 bits, carried on where that wraps. The events have no
/// conditions yet. Throws InputError if the file does not start with an event. Other threads read pieces of
/// about `piece_bytes`.
void read_fed_file(common::InputFile& file, const EventSink& on_event, const common::ProblemSink& on_problem,
                   std::size_t piece_bytes = 16 * common::mebibyte);

/// For a buffer with valid headers.
bool has_zero_crc(std::string_view buffer);

std::string encode_fed_event(const FedEvent& event);

}  // namespace cms
