// SPDX-License-Identifier: Apache-2.0
#include "support/io/files_read.hpp"

#include <mutex>

#include <sys/stat.h>

#include "support/io/errors.hpp"

namespace common {
namespace {

FilesRead* living_list = nullptr;
std::mutex list_mutex;

}  // namespace

std::optional<FileId> id_of(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

FilesRead::FilesRead() { living_list = this; }

FilesRead::~FilesRead() { living_list = nullptr; }

void FilesRead::add(const std::filesystem::path& path) {
  if (living_list == nullptr) return;
  const std::lock_guard lock(list_mutex);
  if (const auto id = id_of(path)) living_list->ids_.insert(*id);
}

std::size_t FilesRead::try_reading(const std::filesystem::path& path, const std::function<std::size_t()>& read) {
  const std::optional<FileId> id = id_of(path);
  const bool was_read = has(id);
  try {
    return read();
  } catch (const NotAnEvent&) {
    const std::lock_guard lock(list_mutex);
    if (living_list != nullptr && id && !was_read) living_list->ids_.erase(*id);
    throw;
  }
}

bool FilesRead::has(const std::optional<FileId>& id) {
  const std::lock_guard lock(list_mutex);
  return living_list != nullptr && id && living_list->ids_.contains(*id);
}

}  // namespace common
