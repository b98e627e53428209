// SPDX-License-Identifier: Apache-2.0
// From the INPUT arguments to event files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/io/errors.hpp"

namespace common {

/// Whether to read a file, or enter a subfolder, that was found in a folder.
using InputFilter = std::function<bool(const std::filesystem::path& path, bool is_folder)>;

/// Reads one file and returns how many events it gave. May throw InputError, FormatError or NotAnEvent.
using FileReader = std::function<std::size_t(const std::filesystem::path& file)>;

/// Reads the file `input`, or the files below the folder `input` that are not hidden and pass `filter`, in natural
/// order. A file that cannot be read and a folder with no events go to `on_problem`.
void read_input(const std::filesystem::path& input, const InputFilter& filter, const FileReader& read,
                const ProblemSink& on_problem);

/// The files that read_input would read.
std::vector<std::filesystem::path> list_files(std::span<const std::filesystem::path> inputs, const InputFilter& filter);

/// One step of read_input. Returns whether the file gave an event or a problem.
bool read_input_file(const std::filesystem::path& file, bool named_by_user, const FileReader& read,
                     const ProblemSink& on_problem);

/// What read_input says of a folder in which no file did.
Problem barren_folder(const std::filesystem::path& folder);

/// The file's name without a last ".gz", ".zst" or ".xz".
std::filesystem::path plain_name(const std::filesystem::path& file);

/// The extension of plain_name, in lower case: ".json" for "A.JSON.gz".
std::string plain_extension(const std::filesystem::path& file);

/// `file` if it exists, or else its compressed twin.
std::optional<std::filesystem::path> find_plain_or_packed(const std::filesystem::path& file);

/// `relative`, or its compressed twin, in the folder of `file` or else in that folder's parent.
std::optional<std::filesystem::path> find_near(const std::filesystem::path& file,
                                               const std::filesystem::path& relative);

}  // namespace common
