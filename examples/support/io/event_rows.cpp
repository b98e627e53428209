// SPDX-License-Identifier: Apache-2.0
#include "support/io/event_rows.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>

#include "support/io/text.hpp"

namespace common {
namespace {

class SeenIds {
 public:
  enum class Seen : std::uint8_t { no, perhaps, yes };

  explicit SeenIds(std::size_t max_runs) : max_runs_(max_runs) {}

  /// Returns whether it was seen before.
  Seen add(std::uint64_t id) {
    const auto after = runs_.upper_bound(id);
    std::uint64_t* last_before = after == runs_.begin() ? nullptr : &std::prev(after)->second;
    if (last_before != nullptr && id <= *last_before) return Seen::yes;
    if (id >= lowest_other_ && id <= highest_other_) return Seen::perhaps;
    if (last_before != nullptr && id == *last_before + 1) {
      *last_before = id;
    } else if (runs_.size() < max_runs_) {
      runs_.emplace_hint(after, id, id);
    } else {
      lowest_other_ = std::min(lowest_other_, id);
      highest_other_ = std::max(highest_other_, id);
    }
    return Seen::no;
  }

 private:
  std::size_t max_runs_;
  std::map<std::uint64_t, std::uint64_t> runs_;  // from the first id to the last
  std::uint64_t lowest_other_ = std::numeric_limits<std::uint64_t>::max(), highest_other_ = 0;
};

class EventSplitter {
 public:
  EventSplitter(std::size_t event_column, EventBuilder& builder, std::filesystem::path file,
                const ProblemSink& on_problem, const EventRowRules& rules)
      : event_column_(event_column),
        builder_(&builder),
        file_(std::move(file)),
        on_problem_(&on_problem),
        rules_(rules),
        seen_(rules.max_id_runs) {}

  void add(const CsvReader& table) {
    if (table.has_column(event_column_) && !follow_event(table)) return;
    try {
      if (!damaged_ || rules_.reads_damaged_events) builder_->add(table);
    } catch (const FormatError& error) {
      damage(error.what());
    }
  }

  void damage(const std::string& cause) {
    report(cause);
    damaged_ = true;
    ++faults_in_a_row_;
  }

  void deliver() {
    try {
      if (!damaged_) builder_->complete();
    } catch (const FormatError& error) {
      damage(error.what());
    }
    if (!damaged_) faults_in_a_row_ = 0;
    builder_->deliver(id_, damaged_);
  }

  [[nodiscard]] bool is_damaged() const { return damaged_; }
  [[nodiscard]] std::size_t faults_in_a_row() const { return faults_in_a_row_; }

 private:
  /// False if the row does not say which event it is of.
  bool follow_event(const CsvReader& table) {
    std::uint64_t id = 0;
    try {
      id = static_cast<std::uint64_t>(table.whole(event_column_));
    } catch (const FormatError& error) {
      // The row may be the last of this event or the first of the next, so neither can be trusted.
      if (!std::exchange(stray_row_, true)) report(error.what());
      damaged_ = true;
      ++faults_in_a_row_;
      return false;
    }
    if (id != id_) start(table, id);
    stray_row_ = false;
    return true;
  }

  void start(const CsvReader& table, std::uint64_t id) {
    if (id_) deliver();
    id_ = id;
    damaged_ = stray_row_;
    if (const auto seen = seen_.add(id); seen != SeenIds::Seen::no) {
      damage("line " + number_text(table.line()) + ": " + rules_.noun + " " + number_text(id) +
             (seen == SeenIds::Seen::yes ? " has" : " may have") +
             " earlier rows, which were taken as all of it; sort the table by " + rules_.noun);
    }
  }

  void report(const std::string& cause) const { (*on_problem_)({Problem::Kind::unreadable, file_, cause}); }

  std::size_t event_column_;
  EventBuilder* builder_;
  std::filesystem::path file_;
  const ProblemSink* on_problem_;
  EventRowRules rules_;
  SeenIds seen_;
  std::optional<std::uint64_t> id_;
  bool damaged_ = false;
  bool stray_row_ = false;
  std::size_t faults_in_a_row_ = 0;  // since the last valid event
};

}  // namespace

void read_event_rows(CsvReader& table, std::size_t event_column, EventBuilder& builder,
                     const std::filesystem::path& file, const ProblemSink& on_problem, const EventRowRules& rules) {
  EventSplitter splitter(event_column, builder, file, on_problem, rules);
  const auto next = [&] {
    try {
      return table.next();
    } catch (const InputError& error) {
      splitter.damage(error.cause());
      return false;
    }
  };
  bool has_rows = false;
  while (next()) {
    has_rows = true;
    if (splitter.faults_in_a_row() >= max_faults_in_a_row) {
      splitter.damage("line " + number_text(table.line()) + ": " + number_text(max_faults_in_a_row) +
                      " rows were wrong with no sound " + rules.noun +
                      " between them; the rest of the file is given up");
      break;
    }
    splitter.add(table);
    if (splitter.is_damaged()) table.count_as_waste();
  }
  if (!has_rows && !splitter.is_damaged() && table.has_column(event_column)) table.warn("the table has no rows");
  builder.end_table();
  splitter.deliver();
}

}  // namespace common
