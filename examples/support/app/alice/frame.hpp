// SPDX-License-Identifier: Apache-2.0
// A time frame, whole or in pieces. Times are us.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/app/alice/event.hpp"

namespace alice {

inline constexpr double max_frame_time = 1e12;  // either side of 0
inline constexpr float max_piece_time = 2048;
/// Of clusters, of ITS hits and of TRD hits, each.
inline constexpr std::uint64_t max_frame_hits = no_point;

/// The nearest multiple of 2^-13 us, which is 3 um of drift. A float holds such a time exactly in any piece or slice
/// that starts at a whole us, so where a frame is cut changes no time.
inline double on_time_grid(double time) { return std::nearbyint(time * 0x1p13) * 0x1p-13; }

/// What a file states about a frame.
struct FrameHeader {
  std::uint64_t id = 0;
  int run = 1;               // of the LHC
  float bz = 0;              // tesla
  float drift_velocity = 0;  // cm/us
};

/// Where some hits stand in their frame's input: as listed, or else one after another from `first`.
struct Positions {
  std::uint32_t first = 0;
  std::vector<std::uint32_t> listed{};

  std::uint32_t operator[](std::size_t i) const {
    return listed.empty() ? first + static_cast<std::uint32_t>(i) : listed[i];
  }
};

struct FramePositions {
  Positions clusters, its, trd;
};

/// Some hits of a frame, in any order, with times from 0 to max_piece_time after `origin`. A frame's pieces come by
/// rising origin, and may overlap in time. All of them that have clusters have the same columns.
struct FramePiece {
  double origin = 0;
  Clusters hits;
  std::optional<FramePositions> positions{};  // by default its hits follow those of the piece before
};

/// A whole frame, in any order. These times stand in for those of `hits`.
struct Frame {
  Clusters hits;
  std::vector<double> time, its_time, trd_time;
};

/// The pieces list their positions in `frame`.
std::vector<FramePiece> cut_into_pieces(const Frame& frame);

}  // namespace alice
