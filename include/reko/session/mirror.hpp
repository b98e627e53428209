// SPDX-License-Identifier: Apache-2.0
// Columns that the host fills and the device reads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include <reko/core/workspace.hpp>
#include <reko/session/allocator.hpp>
#include <reko/session/detail/arena.hpp>
#include <reko/session/detail/rebase.hpp>

namespace reko {

/// Owns the same layout on the host and on the device. A Session has one for each batch's input. Use one of your own
/// for constants, such as a geometry, and keep it until the stream has passed the work that reads them.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Mirror {
 public:
  using Host = HostMemoryOf<Exec>;
  using Memory = MemoryOf<Exec>;

  explicit Mirror(const Allocator& allocator = {}) : allocator_(allocator) {}

  /// Returns carve(Carver<Host>&), which is called twice: to measure, and to cut. Earlier cuts stay where they are. The
  /// columns are uninitialised. Throws OutOfMemory.
  template <class Carve>
  auto cut(const Carve& carve) {
    Carver<Host> carver;
    carve(carver);
    const std::size_t bytes = carver.bytes();
    if (parts_.empty() || (parts_.back().used > 0 && parts_.back().used + bytes > parts_.back().device.bytes())) {
      parts_.push_back({{"reko::Mirror::host", allocator_.host}, {"reko::Mirror::device", allocator_.device}});
    }
    Part& part = parts_.back();
    if (part.used == 0) {
      const std::size_t wanted = parts_.size() == 1 ? std::max(bytes, most_used_) : bytes;
      part.host.reserve(wanted);
      part.device.reserve(wanted);
    }
    carver = Carver<Host>({part.host.data() + part.used, bytes});
    part.used += bytes;
    auto columns = carve(carver);
    detail::Require("Mirror::cut").that(carver.fits(), "the function must ask for the same columns each time");
    return columns;
  }

  /// Enqueues the copy to the device: one, unless the memory had to grow between two cuts.
  void upload(const Exec& exec) const {
    for (const Part& part : parts_) copy(exec, part.device.first(part.used), part.host.first(part.used));
  }

  /// The device's side of what cut() gave: a Span, Columns or Ragged, or a tuple or aggregate of them, which must be a
  /// template of the memory space with up to 16 members and no arrays. Other values are copied. Throws
  /// std::invalid_argument for pinned columns that are not this object's.
  template <class Value>
  [[nodiscard]] auto on_device(const Value& value) const {
    return detail::rebase<Host, Memory>(value, [this](void* address, std::size_t /*bytes*/) -> void* {
      bool is_foreign = true;
      for (const Part& part : parts_) {
        if (part.host.holds(address, part.used))
          return part.device.data() + (static_cast<std::byte*>(address) - part.host.data());
        is_foreign = is_foreign && !part.host.holds(address, part.host.bytes());
      }
      detail::Require("Mirror").that(std::is_same_v<Host, Memory> && is_foreign,
                                     "a column on the host is not one of its cuts; a Session's input serves one batch");
      return address;
    });
  }

  /// For constants: frees the host's side, once the stream has passed upload(). What on_device() gave stays valid.
  void free_host() {
    for (Part& part : parts_) kept_.push_back(std::move(part.device));
    parts_.clear();
  }

  /// Ends all cuts. The next ones, if they need no more, lie in one block.
  void clear() {
    most_used_ = std::max(most_used_, bytes());
    kept_.clear();
    if (parts_.size() > 1) parts_.clear();
    for (Part& part : parts_) part.used = 0;
  }

  /// What upload() moves.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const Part& part : parts_) total += part.used;
    return total;
  }

 private:
  struct Part {
    detail::Arena<Host> host;
    detail::Arena<Memory> device;
    std::size_t used = 0;
  };

  Allocator allocator_;
  std::vector<Part> parts_;
  std::vector<detail::Arena<Memory>> kept_;  // by free_host()
  std::size_t most_used_ = 0;
};

}  // namespace reko
