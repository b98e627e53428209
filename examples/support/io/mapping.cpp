// SPDX-License-Identifier: Apache-2.0
#include "support/io/mapping.hpp"

#include <csignal>
#include <map>
#include <mutex>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

#include "support/io/errors.hpp"
#include "support/io/part_file.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

struct Mapped {
  const char* first;
  std::string last_words;
};

/// The handler may lock the mutex, since a thread that holds it touches no mapped byte.
struct Mappings {
  std::mutex mutex;
  std::map<const char*, Mapped> by_end;
  struct sigaction earlier {};
} mappings;

void end_at_lost_page(int signal, siginfo_t* fault, void* /*context*/) {
  const std::lock_guard lock(mappings.mutex);
  const auto* const address = static_cast<const char*>(fault->si_addr);
  const auto found = mappings.by_end.upper_bound(address);
  if (found == mappings.by_end.end() || address < found->second.first) {
    sigaction(signal, &mappings.earlier, nullptr);  // which meets the fault when the instruction is tried again
    return;
  }
  const std::string& words = found->second.last_words;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, words.data(), words.size());
  remove_parts();
  _exit(exit_failure);
}

}  // namespace

SharedBytes map_file(int descriptor, const std::filesystem::path& path, std::uint64_t offset, std::size_t count) {
  [[maybe_unused]] static const int handled = [] {
    struct sigaction action {};
    action.sa_sigaction = end_at_lost_page;
    action.sa_flags = SA_SIGINFO;
    return sigaction(SIGBUS, &action, &mappings.earlier);
  }();
  const std::size_t lead = offset % static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)), size = lead + count;
  void* const address = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, static_cast<off_t>(offset - lead));
  if (address == MAP_FAILED) return {};  // NOLINT(performance-no-int-to-ptr)
  const auto* const first = static_cast<const char*>(address);
  const std::shared_ptr<const void> owner(address, [first, size](void* mapped) {
    if (const std::lock_guard lock(mappings.mutex); true) mappings.by_end.erase(first + size);
    munmap(mapped, size);
  });
  const std::lock_guard lock(mappings.mutex);
  mappings.by_end[first + size] = {first, "error: " + printable(path.string()) + ": after byte " + number_text(offset) +
                                              ": the file became shorter, or its disk failed, while it was read\n"};
  return {{first + lead, count}, owner};
}

}  // namespace common
