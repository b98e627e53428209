// SPDX-License-Identifier: Apache-2.0
// Clusters as a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/formats/alice/input_event.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/table.hpp"

namespace alice {

inline constexpr const char* cluster_columns = "event,sector,row,x,y,z,lhc_run,bz_tesla,format_version,charge";

/// A frame that is a table is held whole.
inline constexpr std::size_t max_table_frame_clusters = std::size_t{1} << 26U;

/// With `time` and no `z` the events are frames. An event's rows follow each other, in any order. An event or frame
/// with a wrong row is delivered as a damaged event.
void read_cluster_table(common::InputFile& file, Choice<int> run, const EventSink& on_event, FrameSink& frames,
                        const common::ProblemSink& on_problem);

/// To a table with cluster_columns. `charge` stays empty if there is none.
void write_cluster_rows(common::TableWriter& table, std::uint64_t id, int run, float bz, const Clusters& clusters);

/// The header for frames with `pad`, or else with `x` and `y`.
std::string frame_columns(bool pads);
/// A piece's clusters, to a table with frame_columns. For a piece with none, a row that only names the frame.
void write_frame_rows(common::TableWriter& table, bool pads, const FrameHeader& header, const FramePiece& piece);

}  // namespace alice
