// SPDX-License-Identifier: Apache-2.0
// Splits the rows of a table into events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>

#include "support/io/csv_reader.hpp"
#include "support/io/errors.hpp"

namespace common {

/// Wrong rows with no valid event between them, after which a table is given up.
inline constexpr std::size_t max_faults_in_a_row = 100'000;

/// Makes one event after the other. A FormatError from `add` or `complete` damages the event, and neither is then
/// called again for it.
class EventBuilder {
 public:
  virtual ~EventBuilder() = default;

  virtual void add(const CsvReader& table) = 0;
  /// After the table's last row, and so before the last `complete`.
  virtual void end_table() {}
  /// After the event's last row.
  virtual void complete() {}
  /// Hands the event on, and forgets it.
  virtual void deliver(std::optional<std::uint64_t> id, bool damaged) = 0;
};

struct EventRowRules {
  const char* noun = "event";  // for messages
  /// `add` is still called for the other rows of a damaged event.
  bool reads_damaged_events = false;
  /// The runs of consecutive ids that are remembered, to find an event whose rows lie apart. Of further ids only the
  /// lowest and highest are, and an id between those is damaged: so a sorted table of any length is valid.
  std::size_t max_id_runs = std::numeric_limits<std::size_t>::max();
};

/// Reads to the table's end. An event's rows must follow each other. A table in which no row names an event, because
/// there is no `event_column` or no row, is one event without an id. Each fault goes to `on_problem`.
void read_event_rows(CsvReader& table, std::size_t event_column, EventBuilder& builder,
                     const std::filesystem::path& file, const ProblemSink& on_problem, const EventRowRules& rules = {});

}  // namespace common
