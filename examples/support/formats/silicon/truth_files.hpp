// SPDX-License-Identifier: Apache-2.0
// TrackML's tables of particles and of the hits' labels. For NAME-hits.csv they are NAME-particles.csv, and
// NAME-truth.csv or else NAME-labels.csv. docs/silicon-files.md has the columns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "support/io/errors.hpp"
#include "support/scoring/silicon/truth.hpp"

namespace silicon {

/// For the hits of that file, which have these ids. Nothing if there are no labels, or if the truth is wrong; the
/// latter goes to `on_problem`.
std::optional<Truth> find_truth(const std::filesystem::path& hit_file, std::span<const std::int64_t> hit_ids,
                                const common::ProblemSink& on_problem);

/// For a file that write_hits() writes, whose name ends with "hits.csv".
void write_truth(const std::filesystem::path& hit_file, const Truth& truth);

}  // namespace silicon
