// SPDX-License-Identifier: Apache-2.0
// The particles and labels of a simulation. NAME.truth lies beside NAME.tpc or NAME.csv.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "support/formats/alice/input_event.hpp"
#include "support/io/truth_follower.hpp"

namespace alice {

// Of one event or frame, whose truth is held whole.
inline constexpr std::size_t max_truth_clusters = std::size_t{1} << 27U;
inline constexpr std::size_t max_truth_particles = std::size_t{1} << 22U;

/// Ties truth to the hits that it was written for, and to their order.
struct HitDigest {
  struct Part {
    std::uint64_t count = 0;
    std::uint32_t checksum = 0;

    friend bool operator==(const Part&, const Part&) = default;
  };
  /// Positions in the frame, or none for hits that follow those of the piece before.
  struct Listed {
    std::span<const std::uint32_t> clusters, its, trd;
  };

  Part clusters, its, trd;

  static HitDigest of_event(const Clusters& hits);
  /// Of a frame. How it is cut into pieces does not matter, and nor do times and charges.
  void add_piece(const Clusters& hits, const Listed& positions = {});
};

std::string encode_truth_header();
/// Events or frames follow the header, by rising id.
std::string encode_truth(std::uint64_t id, const HitDigest& hits, const Truth& truth);
inline std::string encode_truth(std::uint64_t id, const Clusters& event, const Truth& truth) {
  return encode_truth(id, HitDigest::of_event(event), truth);
}

/// Follows a file of events through its truth, if it has any. Faults go to `on_problem`.
class TruthReader {
 public:
  TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem);

  /// Nothing unless the truth is valid, and was written for these very clusters or the event is damaged.
  std::optional<Truth> take(const Event& event);
  /// Likewise for a frame, at its end. `hits` are those of all its pieces, or nothing if some could not be read.
  std::optional<Truth> take(std::uint64_t id, const std::optional<HitDigest>& hits);
  [[nodiscard]] bool has_file() const { return follower_.has_file(); }

 private:
  common::TruthFollower follower_;
};

}  // namespace alice
