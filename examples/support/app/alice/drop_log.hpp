// SPDX-License-Identifier: Apache-2.0
// dropped.csv, and its totals in the report and the summary.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "support/app/alice/dropped.hpp"
#include "support/app/run_log.hpp"
#include "support/io/text.hpp"

namespace alice {

class DropLog {
 public:
  /// `log` must outlive this object.
  explicit DropLog(common::RunLog& log) : table_(log.add_table("dropped.csv", "event,what,cause,count")) {}

  /// Once for each event.
  void add(std::uint64_t event, const Dropped& dropped) {
    totals_.add(dropped);
    if (table_ == nullptr) return;
    for (const auto& [name, count] : dropped.counts)
      table_->add_row(event, name.substr(0, name.find('/')), name.substr(name.find('/') + 1), count);
  }
  void merge(auto& merger) { merger.sum(totals_.counts); }

  void add_to(common::Report& report) const {
    for (const auto& [name, count] : totals_.counts) report.set("/dropped/" + name, count);
  }
  [[nodiscard]] std::string describe() const {
    std::string text;
    for (const auto& [name, count] : totals_.counts) {
      std::string words = name;
      words.replace(words.find('/'), 1, ": ");
      std::ranges::replace(words, '_', ' ');
      text += common::summary_line(text.empty() ? "Dropped" : "", common::number_text(count) + " " + words);
    }
    return text;
  }

 private:
  common::Table* table_;
  Dropped totals_;
};

}  // namespace alice
