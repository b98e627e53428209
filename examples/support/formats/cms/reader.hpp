// SPDX-License-Identifier: Apache-2.0
// Events from files of either kind, with their truth.
#pragma once

#include <cstddef>
#include <filesystem>

#include "support/formats/cms/input_event.hpp"
#include "support/io/errors.hpp"

namespace cms {

/// A common::InputFilter.
bool may_hold_events(const std::filesystem::path& path, bool is_folder);

/// Returns how many events it gave. Throws InputError, FormatError or NotAnEvent.
std::size_t read_event_file(const std::filesystem::path& path, const EventSink& on_event,
                            const common::ProblemSink& on_problem);

}  // namespace cms
