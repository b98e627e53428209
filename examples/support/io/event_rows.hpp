// SPDX-License-Identifier: Apache-2.0
// Splits the rows of a table into events, which are parsed on all cores.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "support/io/csv_reader.hpp"
#include "support/io/errors.hpp"
#include "support/io/event_splitter.hpp"

namespace common {

/// Consecutive rows that name no event, after which a table is given up.
inline constexpr std::size_t max_stray_rows = 100'000;

/// Called on any thread. The builder names its own problems to the sink, which outlives it.
using BuilderMaker = std::function<std::unique_ptr<EventBuilder>(const ProblemSink&)>;

/// Reads `table`, which is that of `file`, to its end. An event's rows must follow each other. A table in which no row
/// names an event, because there is no `event_column` or no row, is one event without an id. Each fault goes to
/// `on_problem`. One builder gets the last two events.
void read_event_rows(InputFile& file, CsvReader& table, std::size_t event_column, const BuilderMaker& make_builder,
                     const ProblemSink& on_problem, const EventRowRules& rules = {});

}  // namespace common
