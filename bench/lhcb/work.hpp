// SPDX-License-Identifier: Apache-2.0
// The least bytes and the nominal flops of each VELO stage. docs/benchmarks.md has the formulae.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "harness/measure.hpp"
#include "support/app/lhcb/event.hpp"

namespace bench {

/// What a finder of vertices reads of a track: eight floats and the status.
inline constexpr std::size_t vertex_track_bytes = 33;

/// Enough, on a GPU, for the streams' copies and kernels to overlap.
inline int velo_passes(std::size_t events) { return !on_device() ? 1 : events > 60000 ? 2 : 10; }

/// Fewer on a CPU, where a round takes seconds.
inline int velo_rounds(std::size_t events) { return on_device() ? 5 : events > 4000 ? 1 : 3; }

/// Each has the events as its items.
struct VeloWork {
  Work decode, cluster, sort, search, fit, tracking;
  Work beamline_seeds, vertex_fit;
  std::size_t clusters = 0, vertices = 0;

  /// `results` are those of `events`, which start again if there are too few.
  VeloWork(const std::vector<lhcb::EventData>& events, std::span<const lhcb::EventResult> results,
           lhcb::Finder finder = lhcb::Finder::beamline);
};

}  // namespace bench
