// SPDX-License-Identifier: Apache-2.0
// The particles and labels of a simulation. NAME.truth lies beside NAME.chunks or NAME.csv.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "support/app/mu3e/frame.hpp"
#include "support/formats/mu3e/input_chunk.hpp"
#include "support/io/truth_follower.hpp"

namespace mu3e {

std::string encode_truth_header();
/// Frames follow the header, by rising number.
std::string encode_truth(std::uint64_t number, const FrameView& hits, const Truth& truth);

/// Whether the truth was written for these very hits, in this order.
bool is_truth_of(const StoredTruth& stored, const FrameView& hits);

/// Follows a file of frames through its truth, if it has any. Faults go to `on_problem`.
class TruthReader {
 public:
  /// `has_sure_numbers` says that a checksum guards the frames' numbers, which may then leap.
  TruthReader(const std::filesystem::path& frame_file, bool has_sure_numbers, common::ProblemSink on_problem);

  [[nodiscard]] bool has_file() const { return follower_.has_file(); }
  std::optional<StoredTruth> take(std::uint64_t number);

 private:
  common::TruthFollower follower_;
  std::uint64_t max_skipped_;
};

}  // namespace mu3e
