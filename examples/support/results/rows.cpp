// SPDX-License-Identifier: Apache-2.0
#include "support/results/rows.hpp"

#include <sstream>
#include <stdexcept>

namespace common {

TableSpec::TableSpec(std::string table_name, const ColumnList& list)
    : name(std::move(table_name)), columns{{Cell::u64, "event"}} {
  for (ColumnSpec column : list) {
    for (std::istringstream names(column.name); std::getline(names, column.name, ',');) {
      column.is_optional = column.name.ends_with('?');
      if (column.is_optional) column.name.pop_back();
      columns.push_back(column);
    }
  }
}

Rows::Rows(const TableSpec& table) {
  columns_.reserve(table.columns.size());
  for (const ColumnSpec& column : table.columns) columns_.push_back({&column});
}

void Rows::add_offered(std::size_t first, std::size_t end) {
  for (Cells& cells : columns_) {
    const auto found = std::ranges::find(offered_, std::string_view(cells.spec->name), &Column::name);
    if (found == offered_.end()) throw std::logic_error("nothing gives the column " + cells.spec->name);
    found->append_to(cells, first, end);
  }
}

void Rows::append(const Rows& from, std::size_t first, std::size_t end) {
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].append(from.columns_[i], first, end);
}

std::size_t Rows::bytes() const {
  std::size_t total = 0;
  for (const Cells& cells : columns_) total += cells.bytes();
  return total;
}

}  // namespace common
