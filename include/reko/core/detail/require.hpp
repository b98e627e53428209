// SPDX-License-Identifier: Apache-2.0
// Checks on the host, made before any launch.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace reko::detail {

/// Throws std::invalid_argument, naming the public function that was misused.
class Require {
 public:
  explicit Require(std::string_view function) : function_(function) {}

  void that(bool holds, std::string_view rule) const {
    if (!holds) fail(rule);
  }
  void equal(std::string_view what, std::size_t size, std::size_t wanted) const {
    if (size != wanted) fail_size(what, size, "", wanted);
  }
  void at_least(std::string_view what, std::size_t size, std::size_t least) const {
    if (size < least) fail_size(what, size, "at least ", least);
  }
  void at_most(std::string_view what, std::size_t size, std::size_t most) const {
    if (size > most) fail_size(what, size, "at most ", most);
  }
  /// For a Span, Columns or Ragged.
  template <class Data>
  void bound(std::string_view what, const Data& data) const {
    if (!data.is_bound()) fail(what, " has a null pointer, or more than 2^30 rows");
  }
  /// For a Ragged that must have this many segments.
  template <class Data>
  void ragged(std::string_view what, const Data& data, std::size_t segments) const {
    bound(what, data);
    if (data.offsets.size() != segments + 1) {
      fail_size("the number of offsets in " + std::string(what), data.offsets.size(), "", segments + 1);
    }
  }

 private:
  [[noreturn]] void fail(std::string_view cause, std::string_view more = "") const {
    throw std::invalid_argument(std::string("reko::").append(function_).append(": ").append(cause).append(more));
  }
  [[noreturn]] void fail_size(std::string_view what, std::size_t size, const char* bound, std::size_t wanted) const {
    fail(what, " is " + std::to_string(size) + " but must be " + bound + std::to_string(wanted));
  }

  std::string_view function_;
};

}  // namespace reko::detail
