// SPDX-License-Identifier: Apache-2.0
// Events from files of either kind, with their truth.
#pragma once

#include <cstddef>
#include <filesystem>

#include "alice/input_event.hpp"
#include "common/errors.hpp"

namespace alice {

/// A common::InputFilter.
bool may_hold_events(const std::filesystem::path& path, bool is_folder);

/// `run` decides which rows and pads there are. Returns how many events it gave. Throws InputError, FormatError or
/// NotAnEvent.
std::size_t read_event_file(const std::filesystem::path& path, Choice<int> run, const EventSink& on_event,
                            const common::ProblemSink& on_problem);

/// The clusters of a file that holds one sound event, by default of Run 1. Throws for any other file.
Clusters read_clusters(const std::filesystem::path& path);

}  // namespace alice
