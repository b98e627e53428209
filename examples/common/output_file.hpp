// SPDX-License-Identifier: Apache-2.0
// Files that appear whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace common {

/// Writes under a hidden temporary name, which is removed unless `commit` is reached. Every member throws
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
  /// Ends the writing. Close all files of a set before committing any, and a full disk replaces none.
  void close();
  /// Closes, and gives the file its name.
  void commit();

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace common
