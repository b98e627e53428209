// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/truth_file.hpp"

#include <utility>

#include "support/io/bytes.hpp"

namespace cms {
namespace {

constexpr std::uint32_t max_hits = 1U << 24U;

/// That is a record's only field.
std::uint32_t hits_in(std::string_view fields) { return common::value_at<std::uint32_t>(fields, 0); }

std::optional<std::size_t> body_bytes(std::string_view fields) {
  if (hits_in(fields) > max_hits) return std::nullopt;
  return hits_in(fields) * sizeof(TrueHit);
}

constexpr common::TruthFormat format{"reko-cms", "REKOSTRP", 2, sizeof(std::uint32_t), false, body_bytes};

}  // namespace

std::string encode_truth_header() { return format.file_header(); }

std::string encode_truth(std::uint64_t id, const Truth& truth) {
  std::string bytes = format.record_header(id, static_cast<std::uint32_t>(truth.size()));
  common::append_values<TrueHit>(bytes, truth);
  return bytes;
}

TruthReader::TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem)
    : follower_(event_file, format, std::move(on_problem)) {}

std::optional<Truth> TruthReader::take(std::uint64_t id) {
  std::optional<Truth> truth;
  follower_.take(id, [&](std::string_view fields, std::string_view body) {
    common::ByteReader(body).read_into(truth.emplace(), hits_in(fields));
  });
  return truth;
}

}  // namespace cms
