// SPDX-License-Identifier: Apache-2.0
#include "support/formats/silicon/detector_finder.hpp"

#include <algorithm>
#include <string>

#include "support/app/inputs.hpp"

namespace silicon {

DetectorFinder::DetectorFinder(std::span<const std::filesystem::path> inputs, const std::filesystem::path& chosen,
                               const FieldChoice& field, const Pipe& pipe)
    : is_chosen_(!chosen.empty()) {
  if (is_chosen_) {
    load(chosen, field, pipe);
    return;
  }
  const auto filter = [](const std::filesystem::path& path, bool is_folder) {
    return is_folder || may_hold_hits(path);
  };
  for (const std::filesystem::path& hit_file : common::list_files(inputs, filter)) {
    const auto [folder, is_new] = by_folder_.try_emplace(hit_file.parent_path());
    if (const auto file = is_new ? common::find_near(hit_file, detector_file_name) : std::nullopt)
      folder->second = load(*file, field, pipe);
  }
}

std::size_t DetectorFinder::load(const std::filesystem::path& file, const FieldChoice& field, const Pipe& pipe) {
  const std::size_t index = std::ranges::find(detectors_, file, &LoadedDetector::file) - detectors_.begin();
  if (index == detectors_.size())
    readers_.emplace_back(detectors_.emplace_back(load_detector(file, field, pipe)).detector);
  return index;
}

std::size_t DetectorFinder::index_for(const std::filesystem::path& hit_file) const {
  if (is_chosen_) return 0;
  const auto folder = by_folder_.find(hit_file.parent_path());
  if (const auto index = folder != by_folder_.end() ? folder->second : std::nullopt) return *index;
  require_hit_table(hit_file);
  throw common::InputError(hit_file, std::string("hits need a table of modules: give --detector FILE, or put ") +
                                         detector_file_name + " in this file's folder or the one above");
}

}  // namespace silicon
