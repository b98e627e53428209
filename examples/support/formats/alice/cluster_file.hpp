// SPDX-License-Identifier: Apache-2.0
// Triggered events in binary form (.tpc). A file is a series of records that each stand alone, so files can be joined.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/formats/alice/input_event.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace alice {

inline constexpr std::string_view cluster_signature = "REKOTPCC";

/// A record that is damaged or holds a wrong value is delivered as a damaged event, and reading goes on at the next.
/// The events' floats are in Clusters::stored.
void read_cluster_file(common::InputFile& file, Choice<int> run, const EventSink& on_event,
                       const common::ProblemSink& on_problem);

/// A record, with the charges and the ITS and TRD hits if there are any.
std::string encode_clusters(std::uint64_t id, int run, float bz, const Clusters& clusters);

/// The CRC-32 of the columns x, y, z, sector and row.
std::uint32_t checksum_of(const Clusters& clusters);

}  // namespace alice
