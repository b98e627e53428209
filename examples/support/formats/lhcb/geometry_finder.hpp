// SPDX-License-Identifier: Apache-2.0
// Which geometry belongs to which raw file.
#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>

#include "lhcb/detector.hpp"

namespace lhcb {

class GeometryFinder {
 public:
  struct Entry {
    std::filesystem::path file;
    Geometry geometry;
  };

  /// If `chosen` is not empty it is read at once and serves every input. Throws common::InputError.
  explicit GeometryFinder(const std::filesystem::path& chosen);

  /// An index into `entries`: the chosen geometry, or else the one near `raw_file`. Throws common::InputError.
  std::size_t index_for(const std::filesystem::path& raw_file);

  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

 private:
  bool is_chosen_;
  std::deque<Entry> entries_;
};

}  // namespace lhcb
