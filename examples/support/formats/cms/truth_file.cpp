// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/truth_file.hpp"

#include <limits>
#include <utility>

#include "support/io/bytes.hpp"

namespace cms {
namespace {

constexpr std::size_t header_bytes = 8;  // an event's id and its number of hits
constexpr std::uint32_t max_hits = 1U << 24U;

std::uint32_t hits_in(std::string_view record) { return common::value_at<std::uint32_t>(record, 4); }

std::optional<std::size_t> record_bytes(std::string_view header) {
  if (hits_in(header) > max_hits) return std::nullopt;
  return header_bytes + hits_in(header) * sizeof(TrueHit);
}

constexpr common::TruthFormat format{"reko-cms", "REKOSTRP", 1, header_bytes, record_bytes};

}  // namespace

std::string encode_truth_header() { return format.file_header(); }

std::string encode_truth(std::uint32_t id, const Truth& truth) {
  std::string bytes;
  common::append_value(bytes, id);
  common::append_value(bytes, static_cast<std::uint32_t>(truth.size()));
  common::append_values<TrueHit>(bytes, truth);
  return bytes;
}

TruthReader::TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem)
    : follower_(event_file, format, std::move(on_problem)) {}

std::optional<Truth> TruthReader::take(std::uint64_t id) {
  std::optional<Truth> truth;
  if (id > std::numeric_limits<std::uint32_t>::max()) return truth;
  follower_.take(id, [&](std::string_view record) {
    common::ByteReader(record.substr(header_bytes)).read_into(truth.emplace(), hits_in(record));
  });
  return truth;
}

}  // namespace cms
