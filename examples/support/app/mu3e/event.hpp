// SPDX-License-Identifier: Apache-2.0
// What the selection reads and returns for one chunk of frames, in host memory. Units are mm and MeV.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <reko/core/table.hpp>
#include <reko/event/momentum.hpp>
#include <reko/vertex/frame_results.hpp>

#include "support/app/reconstructor.hpp"
#include "support/io/shared_bytes.hpp"

namespace mu3e {

struct Chunk {
  common::SharedValues<std::uint32_t> words;  // as reko::ChunkPacker writes them, or broken; at least two
  bool wants_tracks = false;  // a batch in which any chunk does takes a second pass, which lists its tracks
};

/// A flagged chunk has no frames. A frame that is kept for any reason but a vertex has no tracks.
struct ChunkResult {
  std::string status = "ok";  // or the name of the fault
  reko::Table<reko::FrameDecisionFields> frames;
  std::vector<std::uint32_t> repeated_hits;     // in each frame; the selection did not see them
  std::vector<std::uint32_t> track_offsets{0};  // one more than there are frames; all 0 unless it wanted tracks
  reko::Table<reko::FrameTrackFields> tracks;   // their hits are counted in the chunk's order
  reko::Table<reko::MomentumFields> momenta;    // of each track, in MeV

  [[nodiscard]] bool keeps(std::size_t frame) const { return frames.reason.at(frame) != reko::KeepReason::none; }
  friend bool operator==(const ChunkResult&, const ChunkResult&) = default;
};

struct Settings;
using Reconstructor = common::Reconstructor<Chunk, ChunkResult>;

/// A batch's chunks must be of one size.
std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings);

}  // namespace mu3e
