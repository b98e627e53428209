// SPDX-License-Identifier: Apache-2.0
#include "support/formats/mu3e/kept_files.hpp"

#include <algorithm>
#include <iostream>

#include "support/app/earlier_run.hpp"
#include "support/app/inputs.hpp"
#include "support/formats/mu3e/hit_table.hpp"
#include "support/formats/mu3e/reader.hpp"
#include "support/io/text.hpp"

namespace mu3e {
namespace {

bool is_kept_by_a_run(const std::filesystem::path& file) {
  return file.filename() == kept_name &&
         std::ranges::count(common::find_earlier_run(file.parent_path()).files, file.parent_path() / kept_name) > 0;
}

bool holds_other_frames(const std::filesystem::path& folder) {
  bool found = false;
  const auto filter = [&](const std::filesystem::path& path, bool is_folder) {
    return !found && may_hold_frames(path, is_folder) && !is_kept_by_a_run(path);
  };
  const auto look_into = [&](const std::filesystem::path& file) {
    found = common::plain_extension(file) == ".chunks" || is_hit_table(file);
    return std::size_t{1};
  };
  common::read_input(folder, filter, look_into, [](const common::Problem& /*named when the run meets it*/) {});
  return found;
}

}  // namespace

bool KeptFiles::passes_over(const std::filesystem::path& file) {
  if (!is_kept_by_a_run(file)) return false;
  std::size_t& next = next_input_[file];
  while (next < inputs_.size() && !file.native().starts_with((inputs_[next] / "").native())) ++next;
  const bool is_in_input = next < inputs_.size() && inputs_[next] / kept_name == file;
  if (next < inputs_.size()) ++next;
  if (is_in_input && !holds_other_frames(file.parent_path())) return false;
  std::cerr << "warning: " + common::printable(file.string()) +
                   " is passed over: an earlier run wrote it. Name it as an input to read it\n";
  return true;
}

}  // namespace mu3e
