// SPDX-License-Identifier: Apache-2.0
#include "support/io/folder_lock.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/io/errors.hpp"

namespace common {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (std::filesystem::path path; const std::filesystem::path& name : folder) {
    path /= name;
    if (std::filesystem::create_directory(path, ignored)) made_.insert(made_.begin(), path);
  }
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) return;
  const bool is_held = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat status {};
  const bool was_removed = fstat(descriptor_, &status) == 0 && status.st_nlink == 0;  // by a holder that just ended
  if (!is_held && !was_removed) return;
  close(descriptor_);
  throw UsageError(folder.string() +
                   ": another task is writing there. Give each its own --output. The tasks of one launcher can "
                   "share a run, with REKO_MPI=1");
}

FolderLock::~FolderLock() {
  for (const std::filesystem::path& path : made_) rmdir(path.c_str());
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace common
