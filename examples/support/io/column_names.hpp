// SPDX-License-Identifier: Apache-2.0
// How a table's headings are compared with the names of its columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace common {

/// True for "Det ID" as "det_id", and false for "DetId".
bool has_spelling(std::string_view heading, std::string_view name);

/// "detid" for "det_id", "Det ID" and "# DetId".
std::string column_key(std::string_view heading);

/// "x " for "x [mm]".
std::string_view without_unit(std::string_view heading);

/// Whether a heading may have been meant as `name`: it adds a unit or more words, has a slip, is cut short, leaves out
/// letters as "evt_id" does, or is one of the name's two words. To a name of under four letters it may only add a unit.
bool is_near(std::string_view heading, std::string_view name);

/// Tells this process the names of its settings, which no table may use for a column that is not read.
void set_setting_names(const std::vector<std::string>& names);

bool is_setting_name(std::string_view heading);

}  // namespace common
