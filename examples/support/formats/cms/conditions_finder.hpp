// SPDX-License-Identifier: Apache-2.0
// Which conditions go with a file of FED buffers.
#pragma once

#include <bitset>
#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cms/settings.hpp"
#include "support/app/cms/event.hpp"

namespace cms {

/// Holds one set at a time; events keep theirs alive.
class ConditionsFinder {
 public:
  /// `chosen` serves all files, and is read now; if it is empty each file's conditions are looked for near it.
  /// `geometry` may be null, and must outlive this object. Throws InputError.
  ConditionsFinder(const std::filesystem::path& chosen, const Geometry* geometry, float thickness);

  /// Throws InputError, naming `fed_file`.
  const std::shared_ptr<const SharedConditions>& find(const std::filesystem::path& fed_file);

  struct Loaded {
    std::filesystem::path file;
    std::size_t modules = 0, bad_strips = 0;
    bool has_gains = false;  // other than 1
    std::bitset<reko::fed_count> cabled_feds;
  };
  /// In the order of loading. The last is that of the last find().
  [[nodiscard]] const std::vector<Loaded>& loaded() const { return loaded_; }

 private:
  void load(const std::filesystem::path& file);

  bool is_chosen_;
  const Geometry* geometry_;
  float thickness_;
  std::vector<Loaded> loaded_;
  std::map<std::filesystem::path, std::string> refused_;  // with the cause, so that each is read once
  std::shared_ptr<const SharedConditions> current_;
};

/// One for each module. Throws FormatError if the geometry lacks one.
std::vector<Sensor> sensors_of(const std::vector<Module>& modules, const Geometry& geometry);

}  // namespace cms
