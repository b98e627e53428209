// SPDX-License-Identifier: Apache-2.0
// The particles and labels of a simulation. NAME.truth lies beside NAME.tpc or NAME.csv.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "alice/input_event.hpp"
#include "common/truth_follower.hpp"

namespace alice {

std::string encode_truth_header();
/// Events follow the header, by rising id.
std::string encode_truth(std::uint32_t id, const Clusters& clusters, const Truth& truth);

/// Follows a file of events through its truth, if it has any. Faults go to `on_problem`.
class TruthReader {
 public:
  TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem);

  /// Nothing unless the truth is sound, and was written for these very clusters or the event is damaged.
  std::optional<Truth> take(const Event& event);

 private:
  common::TruthFollower follower_;
};

}  // namespace alice
