// SPDX-License-Identifier: Apache-2.0
#include "common/event_rows.hpp"

#include <set>
#include <string>
#include <utility>

#include "common/text.hpp"

namespace common {
namespace {

class EventSplitter {
 public:
  EventSplitter(std::size_t event_column, EventBuilder& builder, std::filesystem::path file,
                const ProblemSink& on_problem)
      : event_column_(event_column), builder_(&builder), file_(std::move(file)), on_problem_(&on_problem) {}

  void add(const CsvReader& table) {
    if (table.has_column(event_column_) && !follow_event(table)) return;
    try {
      if (!damaged_) builder_->add(table);
    } catch (const FormatError& error) {
      damage(error.what());
    }
  }

  void damage(const std::string& cause) {
    report(cause);
    damaged_ = true;
  }

  void deliver() {
    try {
      if (!damaged_) builder_->complete();
    } catch (const FormatError& error) {
      damage(error.what());
    }
    builder_->deliver(id_, damaged_);
  }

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
    if (!seen_.insert(id).second) {
      damage("line " + number_text(table.line()) + ": event " + number_text(id) +
             " has earlier rows, which were taken as all of it; sort the table by event");
    }
  }

  void report(const std::string& cause) const { (*on_problem_)({Problem::Kind::unreadable, file_, cause}); }

  std::size_t event_column_;
  EventBuilder* builder_;
  std::filesystem::path file_;
  const ProblemSink* on_problem_;
  std::set<std::uint64_t> seen_;
  std::optional<std::uint64_t> id_;
  bool damaged_ = false;
  bool stray_row_ = false;
};

}  // namespace

void read_event_rows(CsvReader& table, std::size_t event_column, EventBuilder& builder,
                     const std::filesystem::path& file, const ProblemSink& on_problem) {
  EventSplitter splitter(event_column, builder, file, on_problem);
  const auto next = [&] {
    try {
      return table.next();
    } catch (const InputError& error) {
      splitter.damage(error.cause());
      return false;
    }
  };
  while (next()) splitter.add(table);
  splitter.deliver();
}

}  // namespace common
