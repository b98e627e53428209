// SPDX-License-Identifier: Apache-2.0
#include "support/io/event_splitter.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/io/text.hpp"

namespace common {

SeenIds::Seen SeenIds::add(std::uint64_t id) {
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

EventSplitter::EventSplitter(const std::filesystem::path& file, std::size_t event_column, const EventRowRules& rules,
                             const std::function<std::unique_ptr<EventBuilder>(const ProblemSink&)>& make_builder,
                             const ProblemSink& on_problem, Sink sink)
    : seen(rules.max_id_runs),
      file_(file),
      event_column_(event_column),
      rules_(&rules),
      on_problem_(&on_problem),
      sink_(std::move(sink)),
      builder_problems_([this](const Problem& problem) { report(problem); }),
      builder_(make_builder(builder_problems_)) {}

void EventSplitter::add(const CsvReader& table) {
  reports_ = 0;
  if (!table.has_column(event_column_) || follow_event(table)) {
    try {
      if (!damaged_ || rules_->reads_damaged_events) builder_->add(table);
    } catch (const FormatError& error) {
      damage(error.what());
    }
  }
  if (damaged_) table.count_as_waste(reports_ * damaged_record_waste);
}

void EventSplitter::damage(const std::string& cause) {
  report({Problem::Kind::unreadable, file_, cause});
  damaged_ = true;
}

void EventSplitter::end_event(bool is_last) {
  if (is_last) builder_->end_table();
  try {
    if (!damaged_) builder_->complete();
  } catch (const FormatError& error) {
    damage(error.what());
  }
  sink_(builder_->take(id_, damaged_));
  id_.reset();
  damaged_ = false;
}

bool EventSplitter::is_at_seam(const CsvReader& table) const {
  if (!id_ || stray_rows_ > 0) return false;
  const std::int64_t id = table.plain_whole(event_column_);
  return id >= 0 && static_cast<std::uint64_t>(id) != id_;
}

/// False if the row does not say which event it is of.
bool EventSplitter::follow_event(const CsvReader& table) {
  std::uint64_t id = 0;
  try {
    id = static_cast<std::uint64_t>(table.whole(event_column_));
  } catch (const FormatError& error) {
    // The row may be the last of this event or the first of the next, so neither can be trusted.
    if (stray_rows_++ == 0) damage(error.what());
    return false;
  }
  if (id != id_) start(table, id);
  stray_rows_ = 0;
  return true;
}

void EventSplitter::start(const CsvReader& table, std::uint64_t id) {
  if (id_) end_event();
  id_ = id;
  damaged_ = stray_rows_ > 0;
  if (vouched > 0) {
    --vouched;
  } else if (const auto before = seen.add(id); before != SeenIds::Seen::no) {
    damage("line " + number_text(table.line()) + ": " + rules_->noun + " " + number_text(id) +
           (before == SeenIds::Seen::yes ? " has" : " may have") +
           " earlier rows, which were taken as all of it; sort the table by " + rules_->noun);
  }
}

void EventSplitter::report(const Problem& problem) {
  ++reports_;
  sink_([on_problem = on_problem_, problem] { (*on_problem)(problem); });
}

}  // namespace common
