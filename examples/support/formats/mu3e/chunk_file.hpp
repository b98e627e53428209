// SPDX-License-Identifier: Apache-2.0
// Chunks in a file (.chunks). Each record stands alone, so files can be joined.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/formats/mu3e/chunks.hpp"
#include "support/formats/mu3e/input_chunk.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/output_file.hpp"

namespace mu3e {

inline constexpr std::string_view chunk_signature = "REKOMU3C";

/// Does not look at a chunk's offsets. A damaged record is delivered as such, and reading goes on at the next.
/// The threads that check the chunks also `survey` them.
void read_chunk_file(common::InputFile& file, const ChunkSink& on_chunk, const common::ProblemSink& on_problem,
                     Surveyor survey = nullptr);

/// A tag is a frame's number, with the highest bit set if the frame is incomplete.
std::string encode_chunk(std::span<const std::uint32_t> words, std::span<const std::uint64_t> tags, bool is_last);

class ChunkWriter {
 public:
  /// `file` must outlive this object.
  explicit ChunkWriter(common::OutputFile& file) : file_(&file) {}

  void add(std::uint64_t number, const FrameView& frame, bool is_incomplete = false);
  /// Writes the last chunk, which has no frames if there were none.
  void finish() { write_chunk(true); }

 private:
  void write_chunk(bool is_last);

  common::OutputFile* file_;
  ChunkFiller filler_;
  std::vector<std::uint64_t> tags_;
};

}  // namespace mu3e
