// SPDX-License-Identifier: Apache-2.0
// The types of a result's columns, and a stretch of one column in memory.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace common {

/// A word is short text from the program, such as a status. A cell of `bytes` is a list of numbers below 256.
enum class Cell : std::uint8_t { u8, u16, u32, u64, i8, i16, i32, i64, f32, f64, word, file_name, bytes };

constexpr bool is_number(Cell type) { return type <= Cell::f64; }

template <class Number>
inline constexpr auto cell_of = static_cast<Cell>(std::is_floating_point_v<Number>
                                                      ? 8 + sizeof(Number) / 8
                                                      : (std::is_signed_v<Number> ? 4 : 0) +
                                                            std::countr_zero(sizeof(Number)));

/// Returns visit(Number{}) for the C++ type of a column of numbers.
template <class Visit>
auto visit_number(Cell type, const Visit& visit) {
  // clang-format off
  switch (type) {  // NOLINTBEGIN(bugprone-branch-clone): the types differ
    case Cell::u8: return visit(std::uint8_t{});
    case Cell::u16: return visit(std::uint16_t{});
    case Cell::u32: return visit(std::uint32_t{});
    case Cell::u64: return visit(std::uint64_t{});
    case Cell::i8: return visit(std::int8_t{});
    case Cell::i16: return visit(std::int16_t{});
    case Cell::i32: return visit(std::int32_t{});
    case Cell::i64: return visit(std::int64_t{});
    case Cell::f32: return visit(float{});
    case Cell::f64: return visit(double{});
    default: throw std::logic_error("a column holds no numbers");
  }  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
}

/// What an empty cell holds: NaN, an unsigned type's highest value, or a signed type's lowest.
template <class Number>
constexpr Number missing_value() {
  using Limits = std::numeric_limits<Number>;
  if constexpr (Limits::has_quiet_NaN) return Limits::quiet_NaN();
  return Limits::is_signed ? Limits::min() : Limits::max();
}

template <class Number>
Number number_at(const char* bytes, std::size_t index) {
  Number value;
  std::memcpy(&value, bytes + index * sizeof(Number), sizeof(Number));
  return value;
}

struct ColumnSpec {
  Cell type = Cell::u32;
  std::string name;
  std::string unit{};        // of the values as they are written
  std::size_t width = 32;    // the most bytes of a word
  std::string counts{};      // for bytes, the column that has their number in each row
  bool is_optional = false;  // whether a number may be missing
};

/// Each `append` throws std::logic_error for a value that the column cannot hold exactly.
struct Cells {
  /// Equal cells of text, which end before the row `end`.
  struct Run {
    std::size_t end;
    std::string text;

    static auto fields(auto& self) { return std::tie(self.end, self.text); }
  };

  const ColumnSpec* spec;
  std::string data{};                   // numbers or bytes, end to end
  std::vector<std::uint8_t> present{};  // of optional numbers: 0 for an empty cell, which holds the missing_value
  std::vector<std::uint32_t> ends{};    // of each row's bytes
  std::vector<Run> runs{};              // of words or file names

  /// The values have the type `from`, and lie `stride` bytes apart. `mask` is null, or 0 for each that is missing.
  void append_numbers(Cell from, const void* values, std::size_t stride, std::size_t count,
                      const std::uint8_t* mask = nullptr);
  void append_text(std::string_view text, std::size_t count);
  /// The rows from `first` up to `end` of the same column.
  void append(const Cells& from, std::size_t first, std::size_t end);

  [[nodiscard]] std::size_t first_byte(std::size_t row) const { return row == 0 ? 0 : ends[row - 1]; }
  /// The part of `data` that these rows hold.
  [[nodiscard]] std::string_view data_of(std::size_t first, std::size_t end) const;
  /// The runs from the one that holds `row`.
  [[nodiscard]] std::span<const Run> runs_from(std::size_t row) const;
  /// In memory, about.
  [[nodiscard]] std::size_t bytes() const { return data.size() + 4 * ends.size() + sizeof(Run) * runs.size(); }
  static auto fields(auto& self) { return std::tie(self.data, self.present, self.ends, self.runs); }
};

/// The bytes of one number.
std::size_t number_width(Cell type);

}  // namespace common
