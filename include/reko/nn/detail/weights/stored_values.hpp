// SPDX-License-Identifier: Apache-2.0
// Little-endian numbers in weight files, at any alignment. Needs no Kokkos.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <reko/nn/weight_file.hpp>

namespace reko::detail {

/// One of safetensors' types. Those without exponent bits cannot be read as weights.
struct StoredType {
  std::string_view name;
  unsigned bytes;
  unsigned exponent_bits = 0;
};

inline constexpr StoredType stored_float{"F32", 4, 8}, stored_double{"F64", 8, 11};
inline constexpr std::array<StoredType, 15> stored_types{{stored_float,
                                                          stored_double,
                                                          {"F16", 2, 5},
                                                          {"BF16", 2, 8},
                                                          {"F8_E4M3", 1},
                                                          {"F8_E5M2", 1},
                                                          {"BOOL", 1},
                                                          {"I8", 1},
                                                          {"U8", 1},
                                                          {"I16", 2},
                                                          {"U16", 2},
                                                          {"I32", 4},
                                                          {"U32", 4},
                                                          {"I64", 8},
                                                          {"U64", 8}}};

/// Of up to eight bytes.
inline std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8U | static_cast<unsigned char>(bytes[i]);
  return value;
}

/// Text from a file, made short and safe for a terminal.
inline std::string quoted_text(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string shown(text.substr(0, longest));
  for (char& letter : shown) letter = letter >= ' ' && letter <= '~' ? letter : '?';
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

/// The value of IEEE 754 bits; NaN for infinities too.
inline double stored_value(const StoredType& type, std::uint64_t bits) {
  const unsigned fraction_bits = 8 * type.bytes - 1 - type.exponent_bits;
  const std::uint64_t one = std::uint64_t{1} << fraction_bits;
  const unsigned top_exponent = (1U << type.exponent_bits) - 1;
  const auto exponent = static_cast<unsigned>(bits >> fraction_bits) & top_exponent;
  if (exponent == top_exponent) return std::numeric_limits<double>::quiet_NaN();
  const std::uint64_t significand = exponent == 0 ? 2 * (bits % one) : one + bits % one;
  const double size = std::ldexp(static_cast<double>(significand),
                                 static_cast<int>(exponent) - static_cast<int>(top_exponent / 2 + fraction_bits));
  return bits >> (8 * type.bytes - 1) != 0 ? -size : size;
}

/// Throws WeightFileError for a value that is not a finite float.
inline std::vector<float> finite_floats(std::string_view file, std::string_view tensor, const StoredType& type,
                                        std::string_view bytes) {
  std::vector<float> values(bytes.size() / type.bytes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = stored_value(type, little_endian(bytes.substr(i * type.bytes, type.bytes)));
    if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
      const char* hint = type.name == "F16" ? "; F16 overflows above 65,504, so save as BF16 or F32" : "";
      throw nn::WeightFileError(file,
                                quoted_text(tensor) + " is not a finite float at element " + std::to_string(i) + hint);
    }
    values[i] = static_cast<float>(value);
  }
  return values;
}

}  // namespace reko::detail
