// SPDX-License-Identifier: Apache-2.0
// The reader's thread skims plain rows for their events' numbers, and leaves whole events to other threads or ranks. It
// parses the first event, the last two, and those around any other row.
#include "support/io/event_rows.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "support/io/records.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

class TableReader {
 public:
  TableReader(InputFile& file, CsvReader& table, std::size_t event_column, const BuilderMaker& make_builder,
              const ProblemSink& on_problem, const EventRowRules& rules)
      : file_(file),
        table_(table),
        event_column_(event_column),
        make_builder_(make_builder),
        on_problem_(on_problem),
        rules_(rules),
        own_(make_splitter([this](Handover&& handover) {
          work_.finish_all();
          handover();
        })) {}

  void read() {
    bool has_rows = false;
    const bool skims = rules_.is_parallel || RecordShare::current != nullptr;
    // While skimming gains nothing, it is tried ever more rarely.
    for (std::uint64_t skim_from = rules_.common_lines; next_row(); has_rows = true) {
      if (own_.stray_rows() >= max_stray_rows) {
        own_.damage("line " + number_text(table_.line()) + ": the " + number_text(max_stray_rows) +
                    " rows before it name no " + rules_.noun + "; the rest of the file is given up");
        break;
      }
      if (const std::uint64_t line = table_.line();
          skims && line >= skim_from && own_.vouched == 0 && own_.is_at_seam(table_)) {
        own_.end_event();
        const std::uint64_t reached = skim();
        skim_from = reached + 1 + (reached > line ? 0 : line / 8);
        continue;
      }
      own_.add(table_);
    }
    if (!has_rows && !own_.is_damaged() && table_.has_column(event_column_)) table_.warn("the table has no rows");
    own_.end_event(true);
  }

 private:
  using Place = CsvLines::Place;
  static constexpr std::size_t max_skimmed_bytes = 256 * mebibyte;

  struct Parsed {
    std::vector<Handover> all;
    std::uint64_t waste = 0;
  };

  [[nodiscard]] EventSplitter make_splitter(EventSplitter::Sink sink) const {
    return {file_.path(), event_column_, rules_, make_builder_, on_problem_, std::move(sink)};
  }

  bool next_row() {
    std::string cause;
    try {
      return table_.next();
    } catch (const InputError& error) {
      cause = error.cause();
    }
    own_.damage(cause);
    return false;
  }

  /// From the present row on. Goes back to the first event that it has not given away, and returns its line.
  std::uint64_t skim() {
    CsvLines& lines = table_.lines();
    Place first = lines.row_place(), open = first;  // of the events that are held, and of the last of them
    lines.go_back(first);
    std::size_t held = 0;
    for (std::optional<std::uint64_t> last, id; (id = table_.skim(event_column_)); last = id) {
      Place row = lines.row_place();
      if (row.offset - first.offset > max_skimmed_bytes || file_.may_be_bomb()) break;
      if (id == last) continue;
      if (own_.seen.add(*id) != SeenIds::Seen::no) break;
      // Pieces start small, so that ranks can share a short file.
      if (open.offset - first.offset > std::min<std::uint64_t>(given_bytes_ / 16, default_piece_bytes / 4)) {
        give_away(lines.text(first, open), first.lines_before, std::exchange(held, 1) - 1);
        lines.forget_before(open);
        row.offset -= open.offset;
        first = {0, open.lines_before};
      }
      open = row;
      ++held;
    }
    lines.go_back(first);
    own_.vouched = held;
    return first.lines_before + 1;
  }

  void give_away(std::string_view text, std::uint64_t lines_before, std::size_t events) {
    const bool is_shared = RecordShare::current != nullptr;
    if (is_shared) rules_.flush();
    given_bytes_ += text.size();
    const auto parse = [this, form = CsvForm(table_), bytes = SharedBytes::of(std::string(text)), lines_before,
                        events] {
      Parsed found;
      InputFile part(file_.path(), bytes, 0);
      CsvReader rows(form, part, lines_before);
      EventSplitter splitter = make_splitter([&](Handover&& handover) { found.all.push_back(std::move(handover)); });
      splitter.vouched = events;
      while (rows.next()) splitter.add(rows);
      splitter.end_event();
      found.waste = part.waste();
      return found;
    };
    work_.add(text.size(), events, parse, [this, is_shared](Parsed&& found) {
      for (const Handover& handover : found.all) handover();
      if (is_shared) rules_.flush();
    });
  }

  InputFile& file_;
  CsvReader& table_;
  std::size_t event_column_;
  const BuilderMaker& make_builder_;
  const ProblemSink& on_problem_;
  const EventRowRules& rules_;
  EventSplitter own_;
  std::uint64_t given_bytes_ = 0;
  RecordWork work_{file_};  // last, since its threads read the other members
};

}  // namespace

void read_event_rows(InputFile& file, CsvReader& table, std::size_t event_column, const BuilderMaker& make_builder,
                     const ProblemSink& on_problem, const EventRowRules& rules) {
  TableReader(file, table, event_column, make_builder, on_problem, rules).read();
}

}  // namespace common
