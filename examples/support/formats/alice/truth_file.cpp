// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/truth_file.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <utility>

#include "support/formats/alice/cluster_file.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/toys/random.hpp"

namespace alice {
namespace {

using common::FormatError;
using common::value_at;

constexpr std::size_t max_labels = 2 * max_truth_clusters;

struct TruthHeader {
  std::uint32_t particles, clusters, labels;
  std::uint32_t cluster_checksum, body_checksum;
  std::uint32_t collisions, its, trd;
  std::uint32_t its_checksum, trd_checksum;
};

static_assert(sizeof(TrueParticle) == 44 && sizeof(TrueCollision) == 16, "the file holds them as they lie in memory");

std::optional<std::size_t> truth_body_bytes(std::string_view fields) {
  const auto header = value_at<TruthHeader>(fields, 0);
  if (std::max(header.particles, header.collisions) > max_truth_particles ||
      std::max({header.clusters, header.its, header.trd}) > max_truth_clusters || header.labels > max_labels) {
    return std::nullopt;
  }
  return header.particles * sizeof(TrueParticle) + header.collisions * sizeof(TrueCollision) +
         (header.clusters + header.labels + header.its + header.trd) * sizeof(std::uint32_t);
}

constexpr common::TruthFormat truth_format{"reko-alice", "REKOTPCT", 3, sizeof(TruthHeader), true, truth_body_bytes};

bool is_consistent(const Truth& truth) {
  const auto is_sound = [&](const TrueParticle& particle) {
    return std::isfinite(particle.pt) && particle.species <= Species::muon && particle.origin <= Origin::spiral &&
           particle.collision < std::max<std::size_t>(truth.collisions.size(), 1);
  };
  const auto is_particle = [&](std::uint32_t label) { return label < truth.particles.size(); };
  const auto is_particle_or_none = [&](std::uint32_t label) { return label == no_particle || is_particle(label); };
  return std::ranges::all_of(truth.particles, is_sound) && std::ranges::is_sorted(truth.label_offsets) &&
         truth.label_offsets.back() == truth.labels.size() && std::ranges::all_of(truth.labels, is_particle) &&
         std::ranges::all_of(truth.its_labels, is_particle_or_none) &&
         std::ranges::all_of(truth.trd_labels, is_particle_or_none) &&
         std::ranges::all_of(truth.collisions, [](const TrueCollision& own) { return std::isfinite(own.time); });
}

/// ITS or TRD hits that the input lacks altogether, or the truth, are not scored, and that is no fault.
void check_points(const char* name, HitDigest::Part written, HitDigest::Part read, std::vector<std::uint32_t>& labels) {
  if (read.count == 0) labels.clear();
  if (!labels.empty() && read != written) {
    throw FormatError(std::string("the ") + name +
                      " hits, or their order, are not those that this truth was written for");
  }
}

/// `hits` are those that were read, if they could be.
Truth decode_truth(std::string_view fields, std::string_view body, const std::optional<HitDigest>& hits) {
  const auto header = value_at<TruthHeader>(fields, 0);
  if (common::checksum_of(body) != header.body_checksum) throw FormatError("the checksum is wrong");
  if (hits && hits->clusters != HitDigest::Part{header.clusters, header.cluster_checksum}) {
    throw FormatError("the clusters, or their order, are not those that this truth was written for");
  }
  Truth truth;
  common::ByteReader reader(body);
  reader.read_into(truth.particles, header.particles);
  reader.read_into(truth.label_offsets, header.clusters);
  reader.read_into(truth.labels, header.labels);
  reader.read_into(truth.collisions, header.collisions);
  reader.read_into(truth.its_labels, header.its);
  reader.read_into(truth.trd_labels, header.trd);
  if (!is_consistent(truth)) throw FormatError("a particle or a label is out of range");
  if (hits) {
    check_points("ITS", {header.its, header.its_checksum}, hits->its, truth.its_labels);
    check_points("TRD", {header.trd, header.trd_checksum}, hits->trd, truth.trd_labels);
  }
  return truth;
}

/// A zero counts the same with either sign, which a table need not keep.
std::uint64_t bits_of(float value) { return value == 0 ? 0 : std::bit_cast<std::uint32_t>(value); }

void add_hit(HitDigest::Part& part, std::uint64_t position, std::uint64_t value) {
  ++part.count;
  part.checksum += static_cast<std::uint32_t>(common::Random(position, value).bits());
}

/// Hits that are not listed follow the earlier ones.
std::uint64_t position_of(const HitDigest::Part& part, std::span<const std::uint32_t> listed, std::size_t i) {
  return listed.empty() ? part.count : listed[i];
}

void add_points(HitDigest::Part& part, const Points& points, std::span<const std::uint32_t> listed) {
  for (std::size_t i = 0; i < points.layer.size(); ++i) {
    add_hit(part, position_of(part, listed, i), (bits_of(points.x[i]) << 32U) + bits_of(points.z[i]) + points.layer[i]);
  }
}

}  // namespace

HitDigest HitDigest::of_event(const Clusters& hits) {
  HitDigest digest{{hits.row.size(), checksum_of(hits)}, {}, {}};
  add_points(digest.its, hits.its, {});
  add_points(digest.trd, hits.trd, {});
  return digest;
}

void HitDigest::add_piece(const Clusters& hits, const Listed& positions) {
  const std::vector<float>& across = hits.pad.empty() ? hits.y : hits.pad;
  for (std::size_t i = 0; i < hits.row.size(); ++i) {
    add_hit(clusters, position_of(clusters, positions.clusters, i),
            (bits_of(across[i]) << 16U) + 256U * hits.sector[i] + hits.row[i]);
  }
  add_points(its, hits.its, positions.its);
  add_points(trd, hits.trd, positions.trd);
}

std::string encode_truth_header() { return truth_format.file_header(); }

std::string encode_truth(std::uint64_t id, const HitDigest& hits, const Truth& truth) {
  const std::size_t header_bytes = truth_format.record_header(id, TruthHeader{}).size();
  std::string bytes(header_bytes, 0);
  common::append_values<TrueParticle>(bytes, truth.particles);
  common::append_values(bytes, std::span(truth.label_offsets).subspan(1));
  common::append_values<std::uint32_t>(bytes, truth.labels);
  common::append_values<TrueCollision>(bytes, truth.collisions);
  common::append_values<std::uint32_t>(bytes, truth.its_labels);
  common::append_values<std::uint32_t>(bytes, truth.trd_labels);
  const auto count = [](std::size_t size) { return static_cast<std::uint32_t>(size); };
  const TruthHeader header{count(truth.particles.size()),
                           count(truth.clusters()),
                           count(truth.labels.size()),
                           hits.clusters.checksum,
                           common::checksum_of(std::string_view(bytes).substr(header_bytes)),
                           count(truth.collisions.size()),
                           count(truth.its_labels.size()),
                           count(truth.trd_labels.size()),
                           hits.its.checksum,
                           hits.trd.checksum};
  std::ranges::copy(truth_format.record_header(id, header), bytes.begin());
  return bytes;
}

TruthReader::TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem)
    : follower_(event_file, truth_format, std::move(on_problem)) {}

std::optional<Truth> TruthReader::take(const Event& event) {
  if (!event.id || !has_file()) return std::nullopt;
  return take(*event.id, event.damaged ? std::nullopt : std::optional(HitDigest::of_event(event.data)));
}

std::optional<Truth> TruthReader::take(std::uint64_t id, const std::optional<HitDigest>& hits) {
  std::optional<Truth> truth;
  follower_.take(id, [&](std::string_view fields, std::string_view body) { truth = decode_truth(fields, body, hits); });
  return truth;
}

}  // namespace alice
