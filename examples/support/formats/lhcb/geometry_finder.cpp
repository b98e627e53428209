// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/geometry_finder.hpp"

#include <string>

#include "support/app/inputs.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/io/errors.hpp"

namespace lhcb {

GeometryFinder::GeometryFinder(const std::filesystem::path& chosen) : is_chosen_(!chosen.empty()) {
  if (is_chosen_) {
    entries_.push_back({chosen, read_geometry(chosen)});
  }
}

std::size_t GeometryFinder::index_for(const std::filesystem::path& raw_file) {
  if (is_chosen_) {
    return 0;
  }
  const auto file = common::find_near(raw_file, geometry_file_name);
  if (!file) {
    throw common::InputError(raw_file, std::string("raw banks need a geometry: give --geometry FILE, or put ") +
                                           geometry_file_name + " in this file's folder or the one above");
  }
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    if (entries_[index].file == *file) {
      return index;
    }
  }
  try {
    entries_.push_back({*file, read_geometry(*file)});
  } catch (const common::InputError& error) {
    throw common::InputError(raw_file, std::string("its geometry cannot be used: ") + error.what());
  }
  return entries_.size() - 1;
}

}  // namespace lhcb
