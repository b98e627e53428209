// SPDX-License-Identifier: Apache-2.0
// Cuts a time frame, piece by piece, into the slices that a reko::SlicePlanner gives.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "support/app/alice/slice.hpp"
#include "support/app/settings.hpp"
#include "support/formats/alice/columns.hpp"

namespace alice {

struct SliceLimits {
  static constexpr int max_clusters = 1 << 26;
  static constexpr int min_core = reko::SliceConfig{}.min_core;  // us

  int clusters = 1 << 24;
  int core = 1000;  // us; max_slice_time may allow less
};

void register_settings(common::Settings& registry, SliceLimits& limits);
/// Throws std::invalid_argument for a value out of range.
reko::SliceConfig slice_config(const SliceLimits& limits, float drift_velocity);

using SliceSink = std::function<void(Slice&&)>;

/// For one frame. Each slice goes to the sink as soon as no later piece can reach into it, and only the pieces that
/// later slices need are kept. The slices do not depend on how the frame was cut into pieces, and their hits are in the
/// order of the frame's input.
class Slicer {
 public:
  /// Throws as slice_config does.
  Slicer(const SliceLimits& limits, float drift_velocity, SliceSink on_slice);

  /// Throws std::invalid_argument for a piece that breaks FramePiece's rules.
  void add(FramePiece piece);
  /// Hits between these times are missing, so the slices that reach them are bad_input. `from` must not be before the
  /// last piece's origin.
  void lose(double from, double until) { planner_.lose(from, until); }
  /// Cuts the last slices.
  FrameTotals finish();

 private:
  struct Held {
    FramePiece piece;  // with a whole origin, times on the grid, and positions
    double latest;
  };

  void cut();
  [[nodiscard]] Slice fill(const reko::SliceBounds& bounds);

  reko::SlicePlanner planner_;
  SliceSink on_slice_;
  std::vector<Held> held_;
  std::optional<ClusterForm> form_;
  FramePositions next_positions_;
  double last_origin_ = -max_frame_time;
  double earliest_ = max_frame_time + max_piece_time, latest_ = -max_frame_time;  // of the clusters
  std::uint64_t clusters_ = 0;
  std::uint64_t unused_its_ = 0, unused_trd_ = 0;
  double last_points_end_ = -max_frame_time;  // of the last slice that was filled
};

}  // namespace alice
