// SPDX-License-Identifier: Apache-2.0
#include "alice/formats/truth_file.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "alice/formats/cluster_file.hpp"
#include "common/bytes.hpp"
#include "common/checksum.hpp"

namespace alice {
namespace {

using common::FormatError;
using common::value_at;

constexpr std::size_t max_particles = std::size_t{1} << 22U;
constexpr std::size_t max_labels = 4 * max_event_clusters;

/// It is followed by its own checksum.
struct TruthHeader {
  std::uint32_t id, particles, clusters, labels;
  std::uint32_t cluster_checksum, body_checksum;
};

constexpr std::size_t truth_header_bytes = sizeof(TruthHeader) + sizeof(std::uint32_t);
static_assert(sizeof(TrueParticle) == 36, "the file holds particles as they lie in memory");

std::optional<std::size_t> record_bytes(std::string_view bytes) {
  const auto header = value_at<TruthHeader>(bytes, 0);
  if (common::checksum_of(bytes.substr(0, sizeof(TruthHeader))) !=
          value_at<std::uint32_t>(bytes, sizeof(TruthHeader)) ||
      header.particles > max_particles || header.clusters > max_event_clusters || header.labels > max_labels) {
    return std::nullopt;
  }
  return truth_header_bytes + header.particles * sizeof(TrueParticle) +
         (header.clusters + header.labels) * sizeof(std::uint32_t);
}

constexpr common::TruthFormat format{"reko-alice", "REKOTPCT", 1, truth_header_bytes, record_bytes};

bool is_consistent(const Truth& truth) {
  const auto is_sound = [](const TrueParticle& particle) {
    return std::isfinite(particle.pt) && particle.species <= Species::muon && particle.origin <= Origin::spiral;
  };
  return std::ranges::all_of(truth.particles, is_sound) && std::ranges::is_sorted(truth.label_offsets) &&
         truth.label_offsets.back() == truth.labels.size() &&
         std::ranges::all_of(truth.labels, [&](std::uint32_t label) { return label < truth.particles.size(); });
}

Truth decode(std::string_view record, const Event& event) {
  const auto header = value_at<TruthHeader>(record, 0);
  const std::string_view body = record.substr(truth_header_bytes);
  if (common::checksum_of(body) != header.body_checksum) throw FormatError("the checksum is wrong");
  if (!event.damaged &&
      (header.clusters != event.data.x.size() || header.cluster_checksum != checksum_of(event.data))) {
    throw FormatError("the clusters, or their order, are not those that this truth was written for");
  }
  Truth truth;
  common::ByteReader reader(body);
  reader.read_into(truth.particles, header.particles);
  reader.read_into(truth.label_offsets, header.clusters);
  reader.read_into(truth.labels, header.labels);
  if (!is_consistent(truth)) throw FormatError("a particle or a label is out of range");
  return truth;
}

}  // namespace

std::string encode_truth_header() { return format.file_header(); }

std::string encode_truth(std::uint32_t id, const Clusters& clusters, const Truth& truth) {
  std::string body;
  common::append_values<TrueParticle>(body, truth.particles);
  common::append_values(body, std::span(truth.label_offsets).subspan(1));
  common::append_values<std::uint32_t>(body, truth.labels);
  const auto count = [](std::size_t size) { return static_cast<std::uint32_t>(size); };
  std::string bytes;
  common::append_value(
      bytes, TruthHeader{id, count(truth.particles.size()), count(truth.clusters()), count(truth.labels.size()),
                         checksum_of(clusters), common::checksum_of(body)});
  common::append_value(bytes, common::checksum_of(bytes));
  return bytes + body;
}

TruthReader::TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem)
    : follower_(event_file, format, std::move(on_problem)) {}

std::optional<Truth> TruthReader::take(const Event& event) {
  std::optional<Truth> truth;
  if (event.id) follower_.take(*event.id, [&](std::string_view record) { truth = decode(record, event); });
  return truth;
}

}  // namespace alice
