// SPDX-License-Identifier: Apache-2.0
// A chunk of frames as the reader delivers it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/app/mu3e/event.hpp"
#include "support/scoring/mu3e/truth.hpp"

namespace mu3e {

using Source = std::shared_ptr<const std::filesystem::path>;

struct StoredTruth {
  Truth truth;
  std::uint32_t hit_checksum = 0;  // of the frame that it was written for
};

/// What is known of a frame beside its hits.
struct InputFrame {
  Source source;
  std::uint64_t number = 0;         // in its file; below 2^63
  bool is_incomplete = false;       // some of its hits could not be read, so it must be kept
  bool has_wild_value = false;      // one that is not finite or beyond 1 km, which the reader has named
  std::vector<std::uint32_t> rows;  // each hit's position in the input; empty if that is its position in the chunk
  std::optional<StoredTruth> truth;
  bool is_misplaced = false;                            // its hits lie off their layers, so it must be kept
  std::uint64_t unreadable_rows = 0, surplus_rows = 0;  // of a table; the second are those beyond max_frame_hits
};

/// What InputCheck needs to know of every frame in a chunk.
struct ChunkSurvey {
  bool is_valid = false;                 // or else the rest is empty
  std::vector<std::uint32_t> misplaced;  // the places of such frames, rising
  std::uint64_t usable_hits = 0;         // in the other frames, if they could be sampled
};

using Surveyor = ChunkSurvey (*)(std::span<const std::uint32_t> words);

struct InputChunk {
  Chunk data;
  std::size_t event_count = 0;     // its frames; 1 if even their number is unknown
  bool damaged = false;            // it could not be read whole, and `data` and `frames` are empty
  std::vector<InputFrame> frames;  // event_count of them
  Source source;                   // of its first frame
  std::string place;               // "chunk 2, at byte 532480", if it lay in a file
  std::optional<ChunkSurvey> survey{};
  bool has_truth = false;
  std::size_t side_bytes = 0;  // of its frames' rows and truth
};

using ChunkSink = std::function<void(InputChunk&&)>;

}  // namespace mu3e
