// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: hits and true particles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/app/run_log.hpp"
#include "support/formats/mu3e/input_chunk.hpp"

namespace mu3e {

/// Writes nothing without --details. An event's rows depend on that event alone.
class Details {
 public:
  /// `has_tracks` is that of the Score. `log` must outlive this object.
  Details(bool has_tracks, common::RunLog& log);

  /// For a valid chunk, whose first frame is the event `first`. `scored` lists the frames that Score::add has taken.
  void record(std::uint64_t first, const InputChunk& chunk, const ChunkResult& result,
              std::vector<std::size_t> scored) const;

 private:
  bool has_tracks_;
  common::RunLog* log_;
  common::TableId hits_, particles_;
};

}  // namespace mu3e
