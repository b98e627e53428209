// SPDX-License-Identifier: Apache-2.0
// The true hits of a simulation. NAME.truth lies beside NAME.fed or NAME.csv.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "support/io/errors.hpp"
#include "support/io/truth_follower.hpp"
#include "support/scoring/cms/truth.hpp"

namespace cms {

std::string encode_truth_header();
/// Events follow the header, by rising id.
std::string encode_truth(std::uint64_t id, const Truth& truth);

/// Follows a file of events through its truth, if it has any. A fault ends the truth, and goes to `on_problem`.
class TruthReader {
 public:
  TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem);

  /// Nothing unless the file has this event next, or after the next few.
  std::optional<Truth> take(std::uint64_t id);

 private:
  common::TruthFollower follower_;
};

}  // namespace cms
