// SPDX-License-Identifier: Apache-2.0
// Time frames in binary form (.tpc). A file is a series of small blocks that each stand alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/formats/alice/hit_columns.hpp"
#include "support/formats/alice/input_event.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace alice {

inline constexpr std::string_view frame_signature = "REKOTPCF";
/// Of clusters, of ITS hits and of TRD hits, each.
inline constexpr std::uint32_t max_block_hits = 1U << 16U;

/// A block that is damaged, missing or holds a wrong value is a loss to its frame, and reading goes on at the next.
void read_frame_file(common::InputFile& file, Choice<int> run, const EventSink& on_event, FrameSink& frames,
                     const common::ProblemSink& on_problem);

/// Makes the bytes of one frame: those of each piece, then those of its end. Frames can follow each other in a file.
class FrameEncoder {
 public:
  explicit FrameEncoder(const FrameHeader& header) : header_(header) {}

  /// Hits take their positions from the order in which they are encoded. Throws std::invalid_argument if the origin is
  /// before the last one, or the frame grows beyond max_frame_hits.
  std::string encode(const FramePiece& piece);
  std::string encode_end();

 private:
  void append_block(std::string& bytes, const Clusters& hits, bool is_last);

  FrameHeader header_;
  std::uint32_t blocks_ = 0;
  HitCounts written_;
  double origin_ = -max_frame_time, latest_time_ = -max_frame_time;
};

}  // namespace alice
