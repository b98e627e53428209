// SPDX-License-Identifier: Apache-2.0
// The hidden file behind an OutputFile, and how it is kept from outliving its program.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>

namespace common {

/// .NAME.PID.part, beside NAME. The destructor removes it, and so does a signal that ends the program and has no other
/// handler. It is locked while it is in use, and a program's first part in a folder removes the unlocked ones that
/// killed programs left there. Members throw std::system_error.
class PartFile {
 public:
  explicit PartFile(std::filesystem::path target);
  ~PartFile();
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// For the caller to close.
  [[nodiscard]] std::FILE* open_stream() const;
  void mark_complete();
  /// Needs mark_complete(). If other parts in the folder are complete too, the targets of all are removed first.
  void take_name();

 private:
  void create_locked();

  std::filesystem::path target_, path_;
  int descriptor_ = -1;  // holds the lock
  std::size_t signal_slot_ = 0;
  bool is_complete_ = false, has_name_ = false;
};

/// Of all living PartFiles, for a signal's handler that ends the program.
void remove_parts();

}  // namespace common
