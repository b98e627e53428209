// SPDX-License-Identifier: Apache-2.0
// Events from files of any format, with their truth. Only the framing is undone: bank bodies stay as they are.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "support/formats/lhcb/input_event.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/io/errors.hpp"

namespace lhcb {

/// Whether something found in a folder may be, or hold, VELO events, going by its name.
bool may_hold_events(const std::filesystem::path& path, bool is_folder);
/// By its name. False for a pipe.
bool is_file_of_one_event(const std::filesystem::path& path);

/// Hands over the events of one file as they are read, and returns their count. The format follows from the
/// extension, or failing that from the content. Throws as a common::FileReader may.
std::size_t read_event_file(const std::filesystem::path& path, const EventSink& on_event,
                            const common::ProblemSink& on_problem, Prefer prefer = Prefer::retina);

/// All events of a file or folder, with banks as a RawEvent. Problems are appended to `problems`; without it the first
/// throws common::InputError.
std::vector<Event> read_events(const std::filesystem::path& input, std::vector<common::Problem>* problems = nullptr);

}  // namespace lhcb
