// SPDX-License-Identifier: Apache-2.0
// Keeps two commands out of one output folder.
#pragma once

#include <filesystem>
#include <vector>

namespace common {

/// Holds nothing if the folder cannot be made, which its first writer reports, or if the file system has no locks.
class FolderLock {
 public:
  /// Makes the folder, and removes what it made if that stays empty. Throws UsageError if another process holds it.
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  std::vector<std::filesystem::path> made_;  // the folder first, then its parents
  int descriptor_ = -1;
};

}  // namespace common
