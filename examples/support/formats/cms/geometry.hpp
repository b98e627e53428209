// SPDX-License-Identifier: Apache-2.0
// Where the modules are. Lengths are in cm.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cms/detector.hpp"

namespace cms {

/// As reko::StripSensorFields.
struct Sensor {
  std::array<float, 3> centre, across, along;
  float pitch, length, apex;
  float lorentz_shift;  ///< in strips
  int strips;           ///< half of which lie on each side of the centre; 0 for those of the module
};

/// From the layer, ring and slot in its id, to a few cm, in a field of 3.8 T. This is not CMS's geometry.
std::optional<Sensor> approximate_sensor(ModuleId id);

class Geometry {
 public:
  static constexpr const char* approximate_name = "approximate";

  /// Reads a table, or for approximate_name takes approximate_sensor(). Throws InputError.
  explicit Geometry(const std::filesystem::path& file);

  [[nodiscard]] std::optional<Sensor> sensor(ModuleId id) const;
  [[nodiscard]] bool is_approximate() const { return file_ == approximate_name; }
  [[nodiscard]] std::string name() const { return file_.string(); }

 private:
  std::filesystem::path file_;
  std::map<ModuleId, Sensor> sensors_;
};

/// As a table that Geometry reads.
void write_approximate_geometry(const std::filesystem::path& file,
                                const std::vector<ModuleId>& modules = all_modules());

}  // namespace cms
