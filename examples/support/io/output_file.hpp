// SPDX-License-Identifier: Apache-2.0
// Files that appear whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "support/io/part_file.hpp"

namespace common {

/// Writes to a PartFile, which is removed unless `commit` is reached. Every member throws
/// std::runtime_error, with the file's name and the cause, if the system refuses.
class OutputFile {
 public:
  /// Makes the folder if needed.
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;

  void write(std::string_view bytes);
  /// Ends the writing. The closed files of a folder are a set: close all before committing any, and a full disk
  /// replaces none.
  void close();
  /// Closes, and gives the file its name. First the earlier files of its whole set go, that of the last made first, so
  /// old and new ones never lie side by side.
  void commit();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// For a library that opens the file itself, in place of `write`. It must be done before `close`.
  [[nodiscard]] const std::filesystem::path& part_path() const { return part_->path(); }
  /// Throws, for a value of errno.
  [[noreturn]] void fail(int error) const;

 private:
  std::filesystem::path path_;
  std::optional<PartFile> part_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace common
