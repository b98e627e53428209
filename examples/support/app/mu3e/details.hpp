// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: hits and true particles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/app/run_log.hpp"
#include "support/formats/mu3e/input_chunk.hpp"

namespace mu3e {

/// Writes nothing without --details. An event's rows depend on that event alone.
class Details {
 public:
  /// `has_tracks` is that of the Score. `log` must outlive this object.
  Details(bool has_tracks, common::RunLog& log);

  /// `chunk` is valid, and `frame` counts within it.
  void add_hits(std::uint64_t number, const InputChunk& chunk, std::size_t frame);
  /// Takes what Score::add does.
  void add_particles(std::uint64_t number, const Truth& truth, const ChunkResult& result, std::size_t frame);

 private:
  bool has_tracks_;
  common::TableWriter* hits_;
  common::TableWriter* particles_;
};

}  // namespace mu3e
