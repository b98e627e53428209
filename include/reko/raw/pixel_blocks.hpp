// SPDX-License-Identifier: Apache-2.0
// Binary pixel data, in blocks of 2 columns by 4 rows.
#pragma once

#include <cstdint>

#include <reko/core/columns.hpp>
#include <reko/core/detail/require.hpp>

namespace reko {

/// A detector of equal rectangular sensors, and its channel numbers: the sensor, the column and the row, each in as few
/// bits as it needs, with the row lowest.
class PixelLayout {
 public:
  /// Throws unless columns is a multiple of 2, rows is a multiple of 4, a channel fits in 31 bits, and
  /// columns * rows * max(columns, rows) is under 2^32, which keeps a cluster's sums in 31 bits.
  PixelLayout(Index sensors, Index columns, Index rows)
      : sensors_(sensors), columns_(columns), rows_(rows), row_bits_(bits_for(rows)), column_bits_(bits_for(columns)) {
    const detail::Require require("PixelLayout");
    require.that(sensors > 0 && columns > 0 && rows > 0 && columns % 2 == 0 && rows % 4 == 0,
                 "there must be a sensor, with columns a positive multiple of 2 and rows of 4");
    require.at_most("the number of bits in a channel", bits_for(sensors) + column_bits_ + row_bits_, 31);
    require.at_most("columns * rows * max(columns, rows)",
                    std::size_t{columns} * rows * (columns > rows ? columns : rows), 0xFFFFFFFFU);
  }

  [[nodiscard]] KOKKOS_FUNCTION Index sensors() const { return sensors_; }
  [[nodiscard]] KOKKOS_FUNCTION Index columns() const { return columns_; }
  [[nodiscard]] KOKKOS_FUNCTION Index rows() const { return rows_; }

  template <class Number>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Number channel(Number sensor, Number column, Number row) const {
    return (sensor << column_bits_ | column) << row_bits_ | row;
  }
  template <class Number>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Number sensor(Number channel) const {
    return channel >> (column_bits_ + row_bits_);
  }
  template <class Number>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Number column(Number channel) const {
    return channel >> row_bits_ & ((1U << column_bits_) - 1);
  }
  template <class Number>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Number row(Number channel) const {
    return channel & ((1U << row_bits_) - 1);
  }

 private:
  static Index bits_for(Index count) {
    Index bits = 0;
    while ((std::uint64_t{1} << bits) < count) ++bits;
    return bits;
  }

  Index sensors_, columns_, rows_, row_bits_, column_bits_;
};

template <template <class> class Field>
struct PixelBlockFields {
  Field<std::uint32_t> channel;  ///< of the block's first pixel: an even column, and a row that is a multiple of 4
  Field<std::uint8_t> pixels;    ///< bit b is set if the pixel b / 4 columns and b % 4 rows from the first is lit

  static constexpr ColumnInfo columns[] = {{"channel"}, {"pixels"}};
};

/// One lit pixel as a block, for detectors that read out single pixels. Clustering merges blocks that repeat.
KOKKOS_INLINE_FUNCTION Row<PixelBlockFields> pixel_block(const PixelLayout& layout, Index sensor, Index column,
                                                         Index row) {
  return {layout.channel(sensor, column & ~1U, row & ~3U), static_cast<std::uint8_t>(1U << (column % 2 * 4 + row % 4))};
}

}  // namespace reko
