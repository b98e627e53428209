// SPDX-License-Identifier: Apache-2.0
// Chunks from files of either kind, with their truth.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "support/formats/mu3e/chunks.hpp"
#include "support/formats/mu3e/input_chunk.hpp"
#include "support/io/errors.hpp"

namespace mu3e {

/// A common::InputFilter.
bool may_hold_frames(const std::filesystem::path& path, bool is_folder);

/// A file's chunks are delivered as they are. The frames of tables are packed into chunks, which may span files.
class Reader {
 public:
  /// `most_frames` is for a chunk that is packed here.
  explicit Reader(std::size_t most_frames, Surveyor survey = nullptr) : max_frames_(most_frames), survey_(survey) {}

  /// Throws InputError, FormatError or NotAnEvent.
  void read(const std::filesystem::path& path, const ChunkSink& on_chunk, const common::ProblemSink& on_problem);
  /// Delivers the frames that still wait for their chunk to fill.
  void flush(const ChunkSink& on_chunk);

 private:
  std::size_t max_frames_;
  Surveyor survey_;
  ChunkFiller filler_;
  std::vector<InputFrame> frames_;  // of filler_
};

}  // namespace mu3e
