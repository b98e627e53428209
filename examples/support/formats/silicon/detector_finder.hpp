// SPDX-License-Identifier: Apache-2.0
// Which detector each file of hits belongs to.
#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include "support/formats/silicon/detector_file.hpp"
#include "support/formats/silicon/hit_file.hpp"

namespace silicon {

/// All its detectors are read at the start, so that any thread may use it.
class DetectorFinder {
 public:
  /// If none is `chosen`, a file's detector is the detectors.csv in its folder or in the one above. Throws as
  /// load_detector() does.
  DetectorFinder(std::span<const std::filesystem::path> inputs, const std::filesystem::path& chosen,
                 const FieldChoice& field, const Pipe& pipe);
  DetectorFinder(const DetectorFinder&) = delete;
  DetectorFinder& operator=(const DetectorFinder&) = delete;

  /// In the order of the inputs.
  [[nodiscard]] const std::deque<LoadedDetector>& detectors() const { return detectors_; }
  /// Throws InputError if a table of hits has no detector, and as require_hit_table() does.
  [[nodiscard]] std::size_t index_for(const std::filesystem::path& hit_file) const;
  [[nodiscard]] const HitReader& reader(std::size_t index) const { return readers_.at(index); }

 private:
  std::size_t load(const std::filesystem::path& file, const FieldChoice& field, const Pipe& pipe);

  bool is_chosen_;
  std::deque<LoadedDetector> detectors_;
  std::deque<HitReader> readers_;  // one for each of those
  std::map<std::filesystem::path, std::optional<std::size_t>> by_folder_;
};

}  // namespace silicon
