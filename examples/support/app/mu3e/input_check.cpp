// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/input_check.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

namespace mu3e {
namespace {

void stop_at_fault(const std::string& place, const std::string& fault) {
  if (!fault.empty()) throw std::runtime_error(place + ": " + fault);
}

/// Whether a frame can hold a track, and is not so full that it would be a sample by itself.
bool is_usable(const ValidChunk& chunk, std::size_t frame) {
  constexpr std::size_t max_hits = 2048;
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
    if (chunk.first_hit(frame, layer) == chunk.first_hit(frame, layer + 1)) return false;
  }
  return chunk.hits(frame) <= max_hits;
}

}  // namespace

ChunkSurvey survey_chunk(std::span<const std::uint32_t> words) {
  ChunkSurvey survey;
  survey.is_valid = !words.empty() && chunk_fault(words).empty();
  if (!survey.is_valid) return survey;
  const ValidChunk chunk(words);
  for (std::uint32_t frame = 0; frame < words.back(); ++frame) {
    if (is_misplaced(chunk, frame)) {
      survey.misplaced.push_back(frame);
    } else if (is_usable(chunk, frame)) {
      survey.usable_hits += chunk.hits(frame);
    }
  }
  return survey;
}

void InputCheck::add(InputChunk& chunk) {
  const ChunkSurvey& survey = chunk.survey ? *chunk.survey : chunk.survey.emplace(survey_chunk(chunk.data.words));
  if (chunk.damaged || !survey.is_valid || chunk.frames.empty()) return;
  for (const std::uint32_t frame : survey.misplaced) chunk.frames.at(frame).is_misplaced = true;
  const bool has_sample = checks_field_ && file_.hits + survey.usable_hits > file_.sample_from;
  if (chunk.frames.back().source == file_.source && file_.layers.is_full() && !has_sample) {
    file_.hits += survey.usable_hits;
    return;
  }
  const ValidChunk words(chunk.data.words);
  for (std::size_t frame = 0; frame < chunk.frames.size(); ++frame) {
    const InputFrame& input = chunk.frames[frame];
    if (input.source != file_.source) {
      end_file();
      file_.source = input.source;
    }
    if (!file_.layers.is_full()) {
      file_.layers.add(words, frame);
      if (file_.layers.is_full()) stop_at_fault(file_.source->string(), file_.layers.fault());
    }
    if (checks_field_ && !input.is_misplaced && is_usable(words, frame)) sample(words, frame, input.number);
  }
}

void InputCheck::sample(const ValidChunk& chunk, std::size_t frame, std::uint64_t number) {
  constexpr std::size_t sample_hits = 16'384, sample_frames = 48;
  constexpr std::uint64_t spacing = 16;  // a sample starts this many times as far into the file as the last one ended
  file_.hits += chunk.hits(frame);
  if (file_.hits <= file_.sample_from) return;
  if (file_.sample.frames() == 0) file_.first_sampled = number;
  Frame hits;
  chunk.copy(frame, hits);
  file_.sample.add(hits.spans());
  if (file_.hits < file_.sample_from + sample_hits || file_.sample.frames() < sample_frames) return;
  judge_sample();
  file_.sample_from = spacing * file_.hits;
}

InputCheck::Sightings InputCheck::judge_sample() {
  Sightings sightings = sightings_in(probe_({file_.sample.take_chunk(), true}));
  stop_at_fault(file_.source->string() + ", from frame " + common::number_text(file_.first_sampled),
                field_fault(sightings, bz_));
  return sightings;
}

void InputCheck::end_file() {
  if (!file_.source) return;
  stop_at_fault(file_.source->string(), file_.layers.fault());
  if (file_.sample.frames() > 0) {
    Sightings sightings = judge_sample();
    if (file_.sample_from == 0) keep_short_file(file_.source->string(), std::move(sightings));
  }
  file_ = {};
}

void InputCheck::keep_short_file(const std::string& name, Sightings sightings) {
  constexpr std::size_t max_files = 512;
  short_files_[name] = std::move(sightings);
  if (short_files_.size() > max_files) short_files_.erase(std::prev(short_files_.end()));
}

void InputCheck::merge(common::Merger& merger) {
  std::vector<std::pair<std::string, Sightings>> files(short_files_.begin(), short_files_.end());
  merger.append(files);
  for (auto& [name, sightings] : files) keep_short_file(name, std::move(sightings));
}

void InputCheck::end_run() const {
  if (short_files_.size() < 2) return;
  Sightings all;
  for (const auto& [name, sightings] : short_files_) std::ranges::copy(sightings, std::back_inserter(all));
  stop_at_fault(common::number_text(short_files_.size()) + " files, from " + short_files_.begin()->first,
                field_fault(all, bz_));
}

}  // namespace mu3e
