// SPDX-License-Identifier: Apache-2.0
// The files that a command has read, so that it replaces none of them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <utility>

namespace common {

/// A file's device and inode, which all its names and links share.
using FileId = std::pair<std::uint64_t, std::uint64_t>;

/// Empty unless the path leads to a regular file.
std::optional<FileId> id_of(const std::filesystem::path& path);

/// While one lives, it lists each file that an InputFile opens. The main thread makes and ends it.
class FilesRead {
 public:
  FilesRead();
  ~FilesRead();
  FilesRead(const FilesRead&) = delete;
  FilesRead& operator=(const FilesRead&) = delete;

  // Without a living list these do nothing, and no file has been read.
  static void add(const std::filesystem::path& path);
  /// Returns read(). If that throws NotAnEvent, then opening the file has not made it an input.
  static std::size_t try_reading(const std::filesystem::path& path, const std::function<std::size_t()>& read);
  static bool has(const std::optional<FileId>& id);

 private:
  std::set<FileId> ids_;
};

}  // namespace common
