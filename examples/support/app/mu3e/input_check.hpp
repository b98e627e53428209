// SPDX-License-Identifier: Apache-2.0
// Stops a run whose hits contradict the detector or the field. A verdict rests on frames that their place in their file
// chooses, so the batch and threads do not change it. Ranks share a file's first chunk, and then sample their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "support/app/merger.hpp"
#include "support/app/mu3e/field_check.hpp"
#include "support/app/mu3e/layer_check.hpp"
#include "support/formats/mu3e/input_chunk.hpp"

namespace mu3e {

/// Any thread may call it. With its result, `InputCheck::add` looks at no frame of most chunks.
ChunkSurvey survey_chunk(std::span<const std::uint32_t> words);

/// `add`, `end_file` and `end_run` throw std::runtime_error with the file and the cause.
class InputCheck {
 public:
  /// Selects a chunk with field_probe_settings().
  using Probe = std::function<ChunkResult(const Chunk&)>;

  InputCheck(const Settings& settings, Probe probe)
      : bz_(settings.bz), checks_field_(settings.check_field), probe_(std::move(probe)) {}

  /// For each chunk in turn, as it is read. Marks its misplaced frames, and surveys it if the reader has not.
  void add(InputChunk& chunk);
  /// After a file's last chunk, unless another file's follows.
  void end_file();
  void merge(common::Merger& merger);
  /// Judges together the files that are too short for a whole sample.
  void end_run() const;

 private:
  using Sightings = std::vector<FieldSighting>;

  struct File {
    Source source;
    LayerCheck layers{};
    std::uint64_t hits = 0;           // so far, in frames that can hold a track
    std::uint64_t sample_from = 0;    // in those hits
    std::uint64_t first_sampled = 0;  // a frame's number
    ChunkFiller sample{};
  };

  void sample(const ValidChunk& chunk, std::size_t frame, std::uint64_t number);
  Sightings judge_sample();
  void keep_short_file(const std::string& name, Sightings sightings);

  float bz_;
  bool checks_field_;
  Probe probe_;
  File file_;
  std::map<std::string, Sightings> short_files_;  // the first by name
};

}  // namespace mu3e
