// SPDX-License-Identifier: Apache-2.0
// An MDF file: records end to end.
#pragma once

#include <cstddef>

#include "support/formats/lhcb/input_event.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace lhcb {

/// Hands over the events in order, with their truth, and returns the count of records. They are decoded on all cores.
/// A damaged record gives one damaged event, and reading goes on at the next header. Throws common::InputError if the
/// file is no MDF, or the rest cannot be read.
std::size_t read_mdf_file(common::InputFile& file, Prefer prefer, const EventSink& on_event,
                          const common::ProblemSink& on_problem);

}  // namespace lhcb
