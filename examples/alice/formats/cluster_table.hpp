// SPDX-License-Identifier: Apache-2.0
// Clusters as a table.
#pragma once

#include <cstdint>

#include "alice/input_event.hpp"
#include "common/errors.hpp"
#include "common/input_file.hpp"
#include "common/table.hpp"

namespace alice {

inline constexpr const char* cluster_columns = "event,sector,row,x,y,z,lhc_run,bz_tesla,format_version";

/// An event's rows follow each other, in any order. An event with a wrong row is delivered as damaged.
void read_cluster_table(common::InputFile& file, Choice<int> run, const EventSink& on_event,
                        const common::ProblemSink& on_problem);

/// To a table with cluster_columns.
void write_cluster_rows(common::Table& table, std::uint64_t id, int run, float bz, const Clusters& clusters);

}  // namespace alice
