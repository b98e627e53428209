// SPDX-License-Identifier: Apache-2.0
#include "support/results/part_tables.hpp"

#include <algorithm>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/app/packing.hpp"

namespace common {

std::string pack_sheet(const Sheet& sheet) {
  std::string bytes(sizeof(std::size_t), '\0');  // for the size
  for (const Rows& rows : sheet.tables) {
    for (const Cells& cells : rows.columns()) pack(bytes, cells);
  }
  return std::move(bytes.replace(0, sizeof(std::size_t), pack_all(bytes.size())));
}

Sheet unpack_sheet(std::string_view bytes, Sheet empty) {
  ByteReader reader(bytes.substr(sizeof(std::size_t)));
  for (Rows& rows : empty.tables) {
    for (Cells& cells : rows.columns()) unpack(reader, cells);
  }
  return empty;
}

PartReader::PartReader(std::filesystem::path file, Sheet empty)
    : path_(std::move(file)),
      file_(path_, std::ios::binary),
      empty_(std::move(empty)),
      sheet_(empty_),
      taken_(empty_.tables.size()) {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
  if (!file_) throw std::runtime_error(path_.string() + ": cannot read");
}

bool PartReader::find_rows() {
  while (std::ranges::equal(taken_, sheet_.tables, {}, {}, &Rows::size)) {
    if (file_.peek() == std::ifstream::traits_type::eof() && !file_.bad()) return false;
    std::string bytes(sizeof(std::size_t), '\0');
    if (file_.read(bytes.data(), sizeof(std::size_t))) bytes.resize(value_at<std::size_t>(bytes, 0));
    if (!file_.read(&bytes[sizeof(std::size_t)], static_cast<std::streamsize>(bytes.size() - sizeof(std::size_t))))
      throw std::runtime_error(path_.string() + ": cannot read");
    sheet_ = unpack_sheet(bytes, empty_);
    std::ranges::fill(taken_, 0);
  }
  return true;
}

std::optional<Sheet> PartReader::next(const Block& block) {
  if (!find_rows()) return std::nullopt;
  Sheet piece = empty_;
  for (std::size_t i = 0; i < taken_.size(); ++i) {
    Rows &from = sheet_.tables[i], &to = piece.tables[i];
    std::size_t end = taken_[i];
    while (end < from.size() && from.event(end) - block.first_in_rank < block.events) ++end;
    if (taken_[i] == 0 && end == from.size()) {
      std::swap(from, to);
    } else {
      to.append(from, std::exchange(taken_[i], end), end);
    }
    char* const events = to.columns()[0].data.data();
    for (std::size_t row = 0, rows = to.size(); row < rows; ++row) {
      const std::uint64_t event = block.first_in_job + (number_at<std::uint64_t>(events, row) - block.first_in_rank);
      std::memcpy(events + row * sizeof(event), &event, sizeof(event));
    }
  }
  if (std::ranges::all_of(piece.tables, &Rows::empty)) return std::nullopt;
  return piece;
}

void PartReader::require_end() {
  if (find_rows()) throw std::logic_error(path_.string() + ": rows are not in the order of their events");
}

}  // namespace common
