// SPDX-License-Identifier: Apache-2.0
#include "support/results/cells.hpp"

#include <algorithm>
#include <utility>

namespace common {
namespace {

/// Returns whether every value fits.
template <class To, class From>
bool convert_numbers(const char* from, std::size_t stride, std::size_t count, char* to) {
  if constexpr (!std::is_same_v<To, From> && !(std::is_integral_v<To> && std::is_integral_v<From>)) {
    return false;
  } else {
    bool fits = true;
    const auto convert = [&](const char* place) {
      const auto value = number_at<From>(place, 0);
      if constexpr (!std::is_same_v<To, From>) fits &= std::in_range<To>(value);
      return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): a number
    };
    const auto store = [to](std::size_t i, To value) { std::memcpy(to + i * sizeof(To), &value, sizeof(To)); };
    if (stride == 0) {
      const To value = convert(from);
      for (std::size_t i = 0; i < count; ++i) store(i, value);
    } else {
      for (std::size_t i = 0; i < count; ++i) store(i, convert(from + i * stride));
    }
    return fits;
  }
}

[[noreturn]] void refuse_cell(const ColumnSpec& spec) {
  throw std::logic_error("the column " + spec.name + " cannot hold a value that it was given");
}

}  // namespace

std::size_t number_width(Cell type) {
  return visit_number(type, [](auto number) { return sizeof(number); });
}

void Cells::append_numbers(Cell from, const void* values, std::size_t stride, std::size_t count,
                           const std::uint8_t* mask) {
  if (!is_number(spec->type) || (mask != nullptr && !spec->is_optional)) refuse_cell(*spec);
  if (mask != nullptr) present.insert(present.end(), mask, mask + count);
  if (mask == nullptr && spec->is_optional) present.resize(present.size() + count, 1);
  const auto* const source = static_cast<const char*>(values);
  visit_number(spec->type, [&]<class To>(To /*type*/) {
    const std::size_t start = data.size();
    if (from == spec->type && (stride == sizeof(To) || count == 1)) {
      data.append(source, count * sizeof(To));
    } else {
      data.resize(start + count * sizeof(To));
      const auto convert = [&]<class From>(From /*type*/) {
        return convert_numbers<To, From>(source, stride, count, &data[start]);
      };
      if (!visit_number(from, convert)) refuse_cell(*spec);
    }
    const To missing = missing_value<To>();
    char* const added = &data[start];
    for (std::size_t i = 0; mask != nullptr && i < count; ++i) {
      if (mask[i] == 0) std::memcpy(added + i * sizeof(To), &missing, sizeof(To));
    }
  });
}

void Cells::append_text(std::string_view text, std::size_t count) {
  if (spec->type != Cell::file_name && (spec->type != Cell::word || text.size() > spec->width)) refuse_cell(*spec);
  if (runs.empty() || runs.back().text != text) runs.push_back({runs.empty() ? 0 : runs.back().end, std::string(text)});
  runs.back().end += count;
}

std::span<const Cells::Run> Cells::runs_from(std::size_t row) const {
  return {std::ranges::upper_bound(runs, row, {}, &Run::end), runs.end()};
}

std::string_view Cells::data_of(std::size_t first, std::size_t end) const {
  const auto start = [&](std::size_t row) {
    return spec->type == Cell::bytes ? first_byte(row) : row * number_width(spec->type);
  };
  return std::string_view(data).substr(start(first), start(end) - start(first));
}

void Cells::append(const Cells& from, std::size_t first, std::size_t end) {
  if (is_number(spec->type)) {
    data += from.data_of(first, end);
    if (spec->is_optional) present.insert(present.end(), from.present.data() + first, from.present.data() + end);
  } else if (spec->type == Cell::bytes) {
    const std::size_t known = ends.size();
    const auto shift = static_cast<std::uint32_t>(data.size() - from.first_byte(first));
    ends.insert(ends.end(), from.ends.data() + first, from.ends.data() + end);
    for (std::uint32_t& added : std::span(ends).subspan(known)) added += shift;
    data += from.data_of(first, end);
  } else {
    for (const Run* run = from.runs_from(first).data(); first < end; first = run++->end) {
      append_text(run->text, std::min(run->end, end) - first);
    }
  }
}

}  // namespace common
