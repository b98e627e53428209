// SPDX-License-Identifier: Apache-2.0
// Digis as a table, each row with its own conditions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/formats/cms/input_event.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/table.hpp"

namespace cms {

inline constexpr std::size_t max_digi_event_rows = std::size_t{1} << 24U;
inline constexpr std::size_t max_digi_event_strips = std::size_t{1} << 26U;  // of the modules that it names

inline constexpr const char* digi_columns = "event,module,strip,adc,noise,gain,good,strips,thickness,format_version";

/// An event's rows follow each other, in any order. An event with a wrong row is delivered as damaged.
void read_digi_file(common::InputFile& file, const EventSink& on_event, const common::ProblemSink& on_problem);

/// To a table with digi_columns.
void write_digi_event(common::TableWriter& table, std::uint64_t id, const DigiEvent& event);

}  // namespace cms
