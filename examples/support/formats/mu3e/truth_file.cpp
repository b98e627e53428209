// SPDX-License-Identifier: Apache-2.0
#include "support/formats/mu3e/truth_file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"

namespace mu3e {
namespace {

using common::FormatError;
using common::value_at;

struct TruthHeader {
  std::uint32_t particles, hits;
  std::uint32_t hit_checksum, body_checksum;
};

static_assert(sizeof(TrueParticle) == 28 && sizeof(HitLabel) == 8, "the file holds these as they lie in memory");

std::optional<std::size_t> body_bytes(std::string_view fields) {
  const auto header = value_at<TruthHeader>(fields, 0);
  if (header.particles > max_frame_hits || header.hits > max_frame_hits) return std::nullopt;
  return header.particles * sizeof(TrueParticle) + header.hits * sizeof(HitLabel);
}

constexpr common::TruthFormat truth_format{"reko-mu3e", "REKOMU3T", 2, sizeof(TruthHeader), true, body_bytes};

std::uint32_t hit_checksum(const FrameView& hits) {
  std::uint32_t sum = 0;
  for (const auto& layer : hits) sum = common::checksum_of(layer, sum);
  return sum;
}

bool is_consistent(const Truth& truth) {
  const auto is_sound = [](const TrueParticle& p) {
    return std::isnormal(std::hypot(p.px, p.py, p.pz)) && p.is_signal <= 1 && p.is_reconstructible <= 1;
  };
  const auto is_known = [&](const HitLabel& label) {
    return label.particle == HitLabel::noise || label.particle < truth.particles.size();
  };
  return std::ranges::all_of(truth.particles, is_sound) && std::ranges::all_of(truth.labels, is_known);
}

StoredTruth decode(std::string_view fields, std::string_view body) {
  const auto header = value_at<TruthHeader>(fields, 0);
  if (common::checksum_of(body) != header.body_checksum) throw FormatError("the checksum is wrong");
  Truth truth;
  common::ByteReader reader(body);
  reader.read_into(truth.particles, header.particles);
  reader.read_into(truth.labels, header.hits);
  if (!is_consistent(truth)) throw FormatError("a particle or a label is out of range");
  return {std::move(truth), header.hit_checksum};
}

}  // namespace

std::string encode_truth_header() { return truth_format.file_header(); }

std::string encode_truth(std::uint64_t number, const FrameView& hits, const Truth& truth) {
  std::string body;
  common::append_values<TrueParticle>(body, truth.particles);
  common::append_values<HitLabel>(body, truth.labels);
  const auto count = [](std::size_t size) { return static_cast<std::uint32_t>(size); };
  const TruthHeader header{count(truth.particles.size()), count(truth.labels.size()), hit_checksum(hits),
                           common::checksum_of(body)};
  return truth_format.record_header(number, header) + body;
}

bool is_truth_of(const StoredTruth& stored, const FrameView& hits) {
  return stored.truth.labels.size() == hits_in(hits) && stored.hit_checksum == hit_checksum(hits);
}

TruthReader::TruthReader(const std::filesystem::path& frame_file, bool has_sure_numbers, common::ProblemSink on_problem)
    : follower_(frame_file, truth_format, std::move(on_problem)),
      max_skipped_(has_sure_numbers ? std::numeric_limits<std::uint64_t>::max() : common::TruthFollower::few_events) {}

std::optional<StoredTruth> TruthReader::take(std::uint64_t number) {
  std::optional<StoredTruth> truth;
  const auto store = [&](std::string_view fields, std::string_view body) { truth = decode(fields, body); };
  follower_.take(number, store, max_skipped_);
  return truth;
}

}  // namespace mu3e
