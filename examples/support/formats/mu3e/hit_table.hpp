// SPDX-License-Identifier: Apache-2.0
// Hits as CSV.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "support/app/mu3e/frame.hpp"
#include "support/formats/mu3e/input_chunk.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/table.hpp"

namespace mu3e {

inline constexpr const char* hit_columns = "frame,layer,x,y,z,format_version";

using FrameSink = std::function<void(InputFrame&&, const FrameView&)>;

/// Hits keep their order within a layer. A frame with a wrong row is delivered as incomplete, with its other rows.
/// Throws InputError, FormatError or NotAnEvent if the header is wrong.
/// `flush` is that of EventRowRules.
void read_hit_table(
    common::InputFile& file, const FrameSink& on_frame, const common::ProblemSink& on_problem,
    const std::function<void()>& flush = [] {});

/// Whether the file starts with the header of one.
bool is_hit_table(const std::filesystem::path& path);

void write_hit_rows(common::TableWriter& table, std::uint64_t number, const FrameView& frame);

}  // namespace mu3e
