// SPDX-License-Identifier: Apache-2.0
#include "support/io/part_reader.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/io/bytes.hpp"
#include "support/io/input_file.hpp"
#include "support/io/text.hpp"

namespace common {

std::string part_record(std::uint64_t event, std::string_view bytes) {
  std::string record;
  append_value(record, event);
  append_value<std::uint64_t>(record, bytes.size());
  return record += bytes;
}

PartReader::PartReader(std::filesystem::path file, bool is_table)
    : path_(std::move(file)), file_(path_, std::ios::binary), is_table_(is_table) {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
  if (!file_ || (is_table_ && !read_row())) throw std::runtime_error(path_.string() + ": cannot read");
  read_item();
}

bool PartReader::read_row() {
  if (!std::getline(file_, item_)) return false;
  const auto ends_within_quotes = [&] {
    return item_.find('"') != std::string::npos && std::ranges::count(item_, '"') % 2 != 0;
  };
  for (std::string more; ends_within_quotes() && std::getline(file_, more);) (item_ += '\n') += more;
  item_ += '\n';
  return true;
}

bool PartReader::read_record() {
  std::array<char, 2 * sizeof(std::uint64_t)> head{};
  if (!file_.read(head.data(), head.size())) return false;
  item_.assign(head.data(), head.size());
  event_ = value_at<std::uint64_t>(item_, 0);
  const auto size = value_at<std::uint64_t>(item_, sizeof(event_));
  item_.resize(head.size() + size);
  if (!file_.read(&item_[head.size()], static_cast<std::streamsize>(size))) file_.setstate(std::ios::badbit);
  return true;
}

void PartReader::read_item() {
  has_item_ = is_table_ ? read_row() : read_record();
  if (file_.bad()) throw std::runtime_error(path_.string() + ": cannot read");
  if (!has_item_ || !is_table_) return;
  const std::size_t digits = item_.find_first_of(",\n");
  const auto event = parse_number<std::uint64_t>(std::string_view(item_).substr(0, digits));
  if (!event) throw std::logic_error(path_.string() + ": a row does not start with its event");
  event_ = *event;
  item_.erase(0, digits);
}

std::string PartReader::next(const Block& block) {
  std::string piece;
  for (; has_item_ && event_ - block.first_in_rank < block.events && piece.size() < mebibyte; read_item()) {
    if (is_table_) append_number(piece, block.first_in_job + (event_ - block.first_in_rank));
    piece += item_;
  }
  return piece;
}

void PartReader::require_end() const {
  if (has_item_) throw std::logic_error(path_.string() + ": event " + number_text(event_) + " is out of order");
}

}  // namespace common
