// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/cluster_file.hpp"

#include <algorithm>
#include <utility>

#include "support/formats/alice/hit_columns.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/io/records.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

using common::FormatError;
using common::InputFile;
using common::number_text;
using common::value_at;

constexpr std::uint32_t file_version = 3;

/// It follows the signature. The checksum of all before it ends a record's header.
struct Header {
  std::uint32_t version, id_low;
  std::int32_t run;
  float bz;
  std::uint32_t clusters, column_checksum;
};

/// It follows the Header.
struct MoreColumns {
  std::uint32_t charges = 0;  // 1 if there are any
  std::uint32_t its = 0, trd = 0;
};

/// From version 3 on the upper half of the event's number follows those.
using IdHigh = std::uint32_t;

struct RecordHead {
  Header header;
  std::uint64_t id;
  ClusterForm form;
  HitCounts counts;
  std::size_t header_bytes;

  [[nodiscard]] std::size_t record_bytes() const { return header_bytes + hit_column_bytes(form, counts); }
};

/// Throws FormatError.
RecordHead peek_record_head(InputFile& file) {
  constexpr std::size_t shared_bytes = cluster_signature.size() + sizeof(Header);
  const auto header = value_at<Header>(peek_whole(file, shared_bytes, "event"), cluster_signature.size());
  const bool has_signature = file.peek(cluster_signature.size()) == cluster_signature;
  if (has_signature && (header.version < 2 || header.version > file_version)) {
    throw UnreadableRecord::of_version(header.version);
  }
  const std::size_t checked_bytes = shared_bytes + sizeof(MoreColumns) + (header.version > 2 ? sizeof(IdHigh) : 0);
  const std::size_t header_bytes = checked_bytes + sizeof(std::uint32_t);
  const std::string_view bytes = peek_whole(file, header_bytes, "event");
  if (!has_signature ||
      common::checksum_of(bytes.substr(0, checked_bytes)) != value_at<std::uint32_t>(bytes, checked_bytes)) {
    throw FormatError("the event's header is damaged");
  }
  const auto more = value_at<MoreColumns>(bytes, shared_bytes);
  if (std::max({header.clusters, more.its, more.trd}) > max_event_clusters) {
    throw FormatError("the event has more than 2^24 clusters, ITS hits or TRD hits");
  }
  check_run_and_field(header.run, header.bz);
  const std::uint64_t id_high = header.version > 2 ? value_at<IdHigh>(bytes, shared_bytes + sizeof(MoreColumns)) : 0;
  return {header,
          id_high << 32U | header.id_low,
          {.charges = more.charges != 0},
          {header.clusters, more.its, more.trd},
          header_bytes};
}

/// Fills `event` and `stated` as far as it gets, and moves on only if the record is valid. Throws FormatError.
void read_record(InputFile& file, Choice<int> run, Event& event, HitCounts& stated) {
  const RecordHead head = peek_record_head(file);
  event.id = head.id;
  stated = head.counts;
  event.run = head.header.run;
  event.bz = head.header.bz;
  common::SharedBytes columns = share_whole(file, head.record_bytes(), "event");
  columns.view.remove_prefix(head.header_bytes);
  if (common::checksum_of(columns.view) != head.header.column_checksum)
    throw FormatError("the clusters' checksum is wrong");
  event.data = read_hit_columns(columns, head.form, stated, layout_of_run(run.given(event.run)));
  file.skip(head.record_bytes());
}

/// Returns whether it has named the file's fault.
bool read_event(InputFile& file, std::uint64_t index, Choice<int> run, const EventSink& on_event,
                const common::ProblemSink& on_problem) {
  bool fault_is_named = false;
  Event event;
  event.source = file.path();
  HitCounts stated;
  try {
    read_record(file, run, event, stated);
  } catch (const FormatError& error) {
    const bool is_foreign = index == 0 && file.peek(cluster_signature.size()) != cluster_signature;
    const std::string cause =
        is_foreign ? "the file does not start with " + std::string(cluster_signature) : error.what();
    on_problem({is_foreign ? common::Problem::Kind::unreadable : kind_of(error), file.path(),
                "event " + number_text(index) + ", at byte " + number_text(file.position()) + ": " + cause});
    fault_is_named = cause == file.fault();
    event.data = {};
    event.damaged = true;
    event.dropped = damaged_records(1, stated);
    file.skip_to_next(cluster_signature);  // so that a damaged header there is counted as an event too
  }
  on_event(std::move(event));
  return fault_is_named;
}

}  // namespace

void read_cluster_file(InputFile& file, Choice<int> run, const EventSink& on_event,
                       const common::ProblemSink& on_problem) {
  if (file.peek(1).empty()) {
    file.require_intact();
    throw FormatError("the file is empty");
  }
  const auto measure = [](InputFile& head) { return common::RecordSize{peek_record_head(head).record_bytes()}; };
  const auto read = [run](InputFile& own, std::uint64_t index, const auto&... sinks) {
    return read_event(own, index, run, sinks...);
  };
  if (!common::read_records(file, measure, read, on_event, on_problem)) file.require_intact();
}

std::string encode_clusters(std::uint64_t id, int run, float bz, const Clusters& clusters) {
  std::string columns;
  append_hit_columns(columns, clusters);
  const HitCounts counts = HitCounts::of(clusters);
  std::string bytes(cluster_signature);
  common::append_value(bytes, Header{file_version, static_cast<std::uint32_t>(id), run, bz, counts.clusters,
                                     common::checksum_of(columns)});
  common::append_value(bytes, MoreColumns{clusters.charge.empty() ? 0U : 1U, counts.its, counts.trd});
  common::append_value(bytes, static_cast<IdHigh>(id >> 32U));
  common::append_value(bytes, common::checksum_of(bytes));
  return bytes + columns;
}

std::uint32_t checksum_of(const Clusters& clusters) {
  std::uint32_t sum = 0;
  for (const auto* column : {&clusters.x, &clusters.y, &clusters.z}) sum = common::checksum_of(*column, sum);
  return common::checksum_of(clusters.row, common::checksum_of(clusters.sector, sum));
}

}  // namespace alice
