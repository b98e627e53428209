// SPDX-License-Identifier: Apache-2.0
// An MDF file: records end to end.
#pragma once

#include <functional>
#include <optional>

#include "support/formats/lhcb/mdf_record.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace lhcb {

/// Calls `on_record` for each record, with nothing for a damaged one, holding one record in memory at a time. Goes on
/// at the next header after damage. Throws common::InputError if the file is no MDF, or the rest cannot be read.
void read_mdf_file(common::InputFile& file, const std::function<void(std::optional<MdfRecord>)>& on_record,
                   const common::ProblemSink& on_problem);

}  // namespace lhcb
