// SPDX-License-Identifier: Apache-2.0
// Splits the rows of a table into events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "common/csv_reader.hpp"
#include "common/errors.hpp"

namespace common {

/// Makes one event after the other. A FormatError from `add` or `complete` damages the event, and neither is then
/// called again for it.
class EventBuilder {
 public:
  virtual ~EventBuilder() = default;

  virtual void add(const CsvReader& table) = 0;
  /// After the event's last row.
  virtual void complete() {}
  /// Hands the event on, and forgets it.
  virtual void deliver(std::optional<std::uint64_t> id, bool damaged) = 0;
};

/// Reads to the table's end. An event's rows must follow each other. A table in which no row names an event, because
/// there is no `event_column` or no row, is one event without an id. Each fault goes to `on_problem`.
void read_event_rows(CsvReader& table, std::size_t event_column, EventBuilder& builder,
                     const std::filesystem::path& file, const ProblemSink& on_problem);

}  // namespace common
