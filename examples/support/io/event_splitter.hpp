// SPDX-License-Identifier: Apache-2.0
// Follows the rows of a table from event to event, on one thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "support/io/csv_reader.hpp"
#include "support/io/errors.hpp"
#include "support/io/parallel.hpp"

namespace common {

/// Hands something on. It is called once, on the reader's own thread.
using Handover = std::function<void()>;

/// Makes one event after the other. A FormatError from `add` or `complete` damages the event, and neither is then
/// called again for it.
class EventBuilder {
 public:
  virtual ~EventBuilder() = default;

  virtual void add(const CsvReader& table) = 0;
  /// After the table's last row, and so before the last `complete`.
  virtual void end_table() {}
  /// After the event's last row.
  virtual void complete() {}
  /// Gives the event away. The handover outlives this object.
  virtual Handover take(std::optional<std::uint64_t> id, bool damaged) = 0;
};

struct EventRowRules {
  const char* noun = "event";  // for messages
  /// `add` is still called for the other rows of a damaged event.
  bool reads_damaged_events = false;
  /// The runs of consecutive ids that are remembered, to find an event whose rows lie apart. Of further ids only the
  /// lowest and highest are, and an id between those is damaged: so a sorted table of any length is valid.
  std::size_t max_id_runs = std::numeric_limits<std::size_t>::max();
  /// Every rank reads so many lines, on one thread.
  std::uint64_t common_lines = 0;
  /// Whether other threads parse a table that no other rank shares. On two cores that costs more than it gains.
  bool is_parallel = file_threads() > 2;
  /// Hands on the events that handovers have held back. It is called where the table passes to another rank.
  std::function<void()> flush = [] {};
};

class SeenIds {
 public:
  enum class Seen : std::uint8_t { no, perhaps, yes };

  explicit SeenIds(std::size_t max_runs) : max_runs_(max_runs) {}

  /// Returns whether it was seen before.
  Seen add(std::uint64_t id);

 private:
  std::size_t max_runs_;
  std::map<std::uint64_t, std::uint64_t> runs_;  // from the first id to the last
  std::uint64_t lowest_other_ = std::numeric_limits<std::uint64_t>::max(), highest_other_ = 0;
};

class EventSplitter {
 public:
  using Sink = std::function<void(Handover&&)>;

  /// The problems that `sink` gets are for `on_problem`, which must outlive them.
  EventSplitter(const std::filesystem::path& file, std::size_t event_column, const EventRowRules& rules,
                const std::function<std::unique_ptr<EventBuilder>(const ProblemSink&)>& make_builder,
                const ProblemSink& on_problem, Sink sink);
  EventSplitter(const EventSplitter&) = delete;
  EventSplitter& operator=(const EventSplitter&) = delete;

  void add(const CsvReader& table);
  void damage(const std::string& cause);
  /// Ends the open event, and the table too if it `is_last`.
  void end_event(bool is_last = false);

  /// Whether the row starts a new event, after one that nothing in this row can damage.
  [[nodiscard]] bool is_at_seam(const CsvReader& table) const;
  [[nodiscard]] bool is_damaged() const { return damaged_; }
  /// The last so many rows have named no event.
  [[nodiscard]] std::size_t stray_rows() const { return stray_rows_; }

  SeenIds seen;
  std::size_t vouched = 0;  // so many of the next events are known to be new, and are in `seen` if they need to be

 private:
  bool follow_event(const CsvReader& table);
  void start(const CsvReader& table, std::uint64_t id);
  void report(const Problem& problem);

  std::filesystem::path file_;
  std::size_t event_column_;
  const EventRowRules* rules_;
  const ProblemSink* on_problem_;
  Sink sink_;
  ProblemSink builder_problems_;
  std::unique_ptr<EventBuilder> builder_;
  std::optional<std::uint64_t> id_;
  bool damaged_ = false;
  std::size_t stray_rows_ = 0, reports_ = 0;
};

}  // namespace common
