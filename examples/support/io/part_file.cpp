// SPDX-License-Identifier: Apache-2.0
#include "support/io/part_file.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <iterator>
#include <mutex>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "support/io/text.hpp"

namespace common {
namespace {

namespace fs = std::filesystem;

/// A name in storage that a signal handler may read at any time.
struct SignalSlot {
  std::atomic<bool> is_taken;
  std::array<char, PATH_MAX> path;
};

std::array<SignalSlot, 64> signal_slots;  // further parts are left to the next program

struct LiveParts {
  std::mutex mutex;
  std::vector<PartFile*> parts;  // the oldest first
  std::set<fs::path> swept_folders;
} live_parts;

void remove_parts_and_end(int signal) {
  remove_parts();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_unless_taken(int signal, void (*handler)(int)) {
  struct sigaction present {};
  if (sigaction(signal, nullptr, &present) == 0 && present.sa_handler == SIG_DFL) std::signal(signal, handler);
}

void handle_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXCPU})
    handle_unless_taken(signal, remove_parts_and_end);
  handle_unless_taken(SIGXFSZ, SIG_IGN);  // so that the write fails, with a message
}

/// signal_slots.size() if there is none.
std::size_t take_signal_slot(const std::string& path) {
  for (std::size_t i = 0; i < signal_slots.size() && path.size() < PATH_MAX; ++i) {
    if (signal_slots[i].is_taken) continue;
    std::copy_n(path.c_str(), path.size() + 1, signal_slots[i].path.begin());
    signal_slots[i].is_taken = true;
    return i;
  }
  return signal_slots.size();
}

bool is_part_of_another_program(const fs::path& name) {
  if (!name.string().starts_with('.') || name.extension() != ".part" || !name.stem().has_extension()) return false;
  const auto process = parse_number<pid_t>(name.stem().extension().string().substr(1));
  return process && *process != getpid();
}

void remove_abandoned_parts(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!is_part_of_another_program(entry->path().filename())) continue;
    const int descriptor = open(entry->path().c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(entry->path().c_str());
    close(descriptor);
  }
}

[[noreturn]] void throw_system_error(int error) { throw std::system_error(error, std::generic_category()); }

}  // namespace

void remove_parts() {
  for (const SignalSlot& slot : signal_slots) {
    if (slot.is_taken) unlink(slot.path.data());
  }
}

PartFile::PartFile(fs::path target)
    : target_(std::move(target)),
      path_(target_.parent_path() / ('.' + target_.filename().string() + '.' + number_text(getpid()) + ".part")) {
  const std::lock_guard lock(live_parts.mutex);
  if (live_parts.swept_folders.empty()) handle_signals();
  if (live_parts.swept_folders.insert(target_.parent_path()).second) remove_abandoned_parts(target_.parent_path());
  create_locked();
  signal_slot_ = take_signal_slot(path_.string());
  live_parts.parts.push_back(this);
}

void PartFile::create_locked() {
  while (true) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw_system_error(errno);
    // Where there are no locks nothing is swept. Elsewhere a sweep may have come between these two calls.
    if (flock(descriptor_, LOCK_EX) != 0 || access(path_.c_str(), F_OK) == 0) return;
    close(descriptor_);
  }
}

PartFile::~PartFile() {
  const std::lock_guard lock(live_parts.mutex);
  if (!has_name_) unlink(path_.c_str());
  close(descriptor_);
  if (signal_slot_ < signal_slots.size()) signal_slots[signal_slot_].is_taken = false;
  std::erase(live_parts.parts, this);
}

std::FILE* PartFile::open_stream() const {
  const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) throw_system_error(errno);
  if (std::FILE* stream = fdopen(copy, "wb")) return stream;
  close(copy);
  throw_system_error(ENOMEM);
}

void PartFile::mark_complete() {
  const std::lock_guard lock(live_parts.mutex);
  is_complete_ = true;
}

void PartFile::take_name() {
  const std::lock_guard lock(live_parts.mutex);
  if (!is_complete_) throw_system_error(EIO);
  std::vector<const PartFile*> set;
  std::copy_if(live_parts.parts.rbegin(), live_parts.parts.rend(), std::back_inserter(set), [&](const PartFile* part) {
    return part->is_complete_ && !part->has_name_ && part->target_.parent_path() == target_.parent_path();
  });
  if (set.size() > 1) {
    for (const PartFile* part : set) unlink(part->target_.c_str());
  }
  fs::rename(path_, target_);
  has_name_ = true;
}

}  // namespace common
