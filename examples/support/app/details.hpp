// SPDX-License-Identifier: Apache-2.0
// What the drivers share of `run --details`, which adds the tables that scripts/plot draws.
#pragma once

#include <string>
#include <string_view>

#include "support/app/command_line.hpp"
#include "support/app/run_log.hpp"
#include "support/io/errors.hpp"

namespace common {

inline Option details_option(bool& is_wanted) {
  return {"--details", "", "Also write the tables that pictures need, such as hits and matched truth; needs --output",
          &is_wanted};
}

/// Null unless it is wanted. Throws UsageError if it is, and there is no --output.
inline Table* add_detail_table(bool is_wanted, RunLog& log, const std::string& file_name, std::string_view header) {
  if (!is_wanted) return nullptr;
  Table* table = log.add_table(file_name, header);
  if (table == nullptr) throw UsageError("--details needs --output");
  return table;
}

/// Tells readers whose tables lie beside the report, since an earlier run may have left others.
inline void describe_tables(Report& report, std::string_view driver, bool has_details) {
  report.set("/driver", driver);
  report.set("/details", has_details);
}

}  // namespace common
