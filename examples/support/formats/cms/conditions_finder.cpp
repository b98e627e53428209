// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/conditions_finder.hpp"

#include <algorithm>

#include "support/app/inputs.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/io/errors.hpp"
#include "support/io/text.hpp"

namespace cms {

using common::InputError;

ConditionsFinder::ConditionsFinder(const std::filesystem::path& chosen, const Geometry* geometry, float thickness)
    : is_chosen_(!chosen.empty()), geometry_(geometry), thickness_(thickness) {
  if (is_chosen_) load(chosen);
}

const std::shared_ptr<const SharedConditions>& ConditionsFinder::find(const std::filesystem::path& fed_file) {
  if (is_chosen_) return current_;
  const auto file = common::find_near(fed_file, conditions_file_name);
  if (!file) {
    throw InputError(fed_file, std::string("FED buffers need conditions: give --conditions FILE, or put ") +
                                   conditions_file_name + " in this file's folder or the one above");
  }
  try {
    if (!refused_.contains(*file) && (loaded_.empty() || loaded_.back().file != *file)) load(*file);
  } catch (const InputError& error) {
    refused_[*file] = error.what();
  }
  if (refused_.contains(*file)) throw InputError(fed_file, "its conditions cannot be used: " + refused_[*file]);
  return current_;
}

void ConditionsFinder::load(const std::filesystem::path& file) {
  const Conditions conditions = read_conditions(file);
  try {
    const auto sensors = geometry_ != nullptr ? sensors_of(conditions.modules, *geometry_) : std::vector<Sensor>();
    current_ = share_conditions(conditions, sensors, thickness_);
  } catch (const common::FormatError& error) {
    throw InputError(file, error.what());
  }
  Loaded& loaded = loaded_.emplace_back();
  loaded.file = file;
  loaded.modules = conditions.modules.size();
  for (const std::uint16_t strip : conditions.strips) loaded.bad_strips += strip / reko::bad_strip;
  loaded.has_gains = std::ranges::any_of(conditions.gains, [](float gain) { return gain != 1; });
  for (const std::uint16_t number : conditions.cabling) {
    if (number != reko::no_fed_channel) loaded.cabled_feds.set(number / reko::channels_in_fed);
  }
}

std::vector<Sensor> sensors_of(const std::vector<Module>& modules, const Geometry& geometry) {
  std::vector<Sensor> sensors;
  sensors.reserve(modules.size());
  for (const Module& module : modules) {
    const std::optional<Sensor> sensor = geometry.sensor(module.id);
    if (!sensor) {
      throw common::FormatError("module " + common::number_text(module.id) + " is not in the geometry '" +
                                geometry.name() + "'");
    }
    sensors.push_back(*sensor);
  }
  return sensors;
}

}  // namespace cms
