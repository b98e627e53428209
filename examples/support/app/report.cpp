// SPDX-License-Identifier: Apache-2.0
#include "support/app/report.hpp"

#include <nlohmann/json.hpp>

namespace common {

std::string Report::text_at(std::string_view place) const {
  std::string found;
  for (const auto& [own_place, value] : values_) {
    if (const auto* words = std::get_if<std::string>(&value); words != nullptr && own_place == place) found = *words;
  }
  return found;
}

std::string Report::text() const {
  using Json = nlohmann::ordered_json;
  const auto to_json = [](const auto& value) {
    if constexpr (std::is_same_v<decltype(value), const EmptyList&>) {
      return Json::array();
    } else {
      return Json(value);
    }
  };
  Json root = Json::object();
  for (const auto& [place, value] : values_) {
    root[Json::json_pointer(place)] = std::visit(to_json, value);
  }
  return root.dump(2) + "\n";
}

}  // namespace common
