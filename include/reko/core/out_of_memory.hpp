// SPDX-License-Identifier: Apache-2.0
// The exception for a host or a GPU whose memory is full. Needs no Kokkos.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace reko {

/// Thrown by a Block or Buffer that cannot be allocated, and by a launcher if the GPU has no room for a kernel's code
/// or stack. Nothing is damaged: free some memory, and run the batch again from its start.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message) : message_(message) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // a string that is copied without allocating
};

}  // namespace reko
