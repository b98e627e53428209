// SPDX-License-Identifier: Apache-2.0
#include "alice/formats/cluster_file.hpp"

#include <cmath>
#include <utility>

#include "alice/detector.hpp"
#include "common/bytes.hpp"
#include "common/checksum.hpp"
#include "common/text.hpp"

namespace alice {
namespace {

using common::FormatError;
using common::InputFile;
using common::number_text;
using common::value_at;

constexpr std::uint32_t file_version = 1;

/// It follows the signature, and is followed by the checksum of both.
struct Header {
  std::uint32_t version, id;
  std::int32_t run;
  float bz;
  std::uint32_t clusters, cluster_checksum;
};

constexpr std::size_t checked_bytes = cluster_signature.size() + sizeof(Header);
constexpr std::size_t header_bytes = checked_bytes + sizeof(std::uint32_t);
constexpr std::size_t cluster_bytes = 3 * sizeof(float) + 2;

template <class AnyClusters, class Visit>
void for_each_column(AnyClusters& clusters, const Visit& visit) {
  visit(clusters.x);
  visit(clusters.y);
  visit(clusters.z);
  visit(clusters.sector);
  visit(clusters.row);
}

bool is_sound_header(std::string_view bytes) {
  return bytes.size() == header_bytes && bytes.starts_with(cluster_signature) &&
         common::checksum_of(bytes.substr(0, checked_bytes)) == value_at<std::uint32_t>(bytes, checked_bytes);
}

std::string_view peek_all(InputFile& file, std::size_t count) {
  const std::string_view bytes = file.peek(count);
  if (bytes.size() < count) throw FormatError(file.fault().empty() ? "the file ends within the event" : file.fault());
  return bytes;
}

Header peek_header(InputFile& file) {
  const std::string_view bytes = peek_all(file, header_bytes);
  const auto header = value_at<Header>(bytes, cluster_signature.size());
  if (bytes.starts_with(cluster_signature) && header.version != file_version) {
    throw FormatError("format version " + number_text(header.version) + " is not known to this release");
  }
  if (!is_sound_header(bytes)) throw FormatError("the event's header is damaged");
  if (header.clusters > max_event_clusters) throw FormatError("the event has more than 2^24 clusters");
  if (header.run < 1 || header.run > 3) throw FormatError("the run must be 1, 2 or 3");
  if (!(std::abs(header.bz) <= max_bz)) throw FormatError("bz must be within " + number_text(max_bz) + " T of 0");
  return header;
}

void check_values(const Clusters& clusters, int rows) {
  for (std::size_t i = 0; i < clusters.x.size(); ++i) {
    const auto fail = [&](const char* name, auto value, const std::string& rule) {
      throw FormatError("cluster " + number_text(i) + ": " + name + " is " + number_text(value) + " but must be " +
                        rule);
    };
    if (clusters.sector[i] >= sector_count)
      fail("sector", int{clusters.sector[i]}, "below " + number_text(sector_count));
    if (clusters.row[i] >= rows) fail("row", int{clusters.row[i]}, "below " + number_text(rows));
    for (const auto& [name, value] : {std::pair{"x", clusters.x[i]}, {"y", clusters.y[i]}, {"z", clusters.z[i]}}) {
      if (!(std::abs(value) <= max_coordinate)) fail(name, value, "within " + number_text(max_coordinate) + " cm of 0");
    }
  }
}

/// Fills `event` as far as it gets, and moves on only if the record is sound. Throws FormatError.
void read_record(InputFile& file, Choice<int> run, Event& event) {
  const Header header = peek_header(file);
  event.id = header.id;
  event.run = header.run;
  event.bz = header.bz;
  const std::size_t size = header_bytes + header.clusters * cluster_bytes;
  const std::string_view columns = peek_all(file, size).substr(header_bytes);
  if (common::checksum_of(columns) != header.cluster_checksum) throw FormatError("the clusters' checksum is wrong");
  common::ByteReader reader(columns);
  for_each_column(event.data, [&](auto& column) { reader.read_into(column, header.clusters); });
  check_values(event.data, layout_of_run(run.given(event.run)).rows());
  file.skip(size);
}

}  // namespace

void read_cluster_file(InputFile& file, Choice<int> run, const EventSink& on_event,
                       const common::ProblemSink& on_problem) {
  if (file.peek(1).empty()) {
    file.require_intact();
    throw FormatError("the file is empty");
  }
  bool damaged = false;
  for (std::uint64_t index = 0; !file.peek(1).empty(); ++index) {
    Event event;
    event.source = file.path();
    try {
      read_record(file, run, event);
    } catch (const FormatError& error) {
      const bool is_foreign = index == 0 && file.peek(cluster_signature.size()) != cluster_signature;
      const std::string cause =
          is_foreign ? "the file does not start with " + std::string(cluster_signature) : error.what();
      on_problem({common::Problem::Kind::unreadable, file.path(),
                  "event " + number_text(index) + ", at byte " + number_text(file.position()) + ": " + cause});
      event.data = {};
      event.damaged = true;
      file.skip_to_next(cluster_signature);  // so that a damaged header there is counted as an event too
    }
    damaged = event.damaged;
    on_event(std::move(event));
  }
  if (!damaged) file.require_intact();
}

std::string encode_clusters(std::uint32_t id, int run, float bz, const Clusters& clusters) {
  std::string bytes(cluster_signature);
  common::append_value(
      bytes, Header{file_version, id, run, bz, static_cast<std::uint32_t>(clusters.x.size()), checksum_of(clusters)});
  common::append_value(bytes, common::checksum_of(bytes));
  for_each_column(clusters, [&](const auto& column) { common::append_values(bytes, std::span(column)); });
  return bytes;
}

std::uint32_t checksum_of(const Clusters& clusters) {
  std::uint32_t sum = 0;
  for_each_column(clusters, [&](const auto& column) { sum = common::checksum_of(column, sum); });
  return sum;
}

}  // namespace alice
