// SPDX-License-Identifier: Apache-2.0
// Collections with a varying number of rows for each event, layer or track.
#pragma once

#include <cstddef>
#include <type_traits>

#include <reko/core/columns.hpp>
#include <reko/core/span.hpp>

namespace reko {

/// Segment s is rows[offsets[s], offsets[s + 1]). rows.size() is the capacity; the rows in use end at the last offset,
/// which stays on the device. Spelled Ragged or ConstRagged.
template <template <template <class> class> class Fields, template <class> class Field, class Memory>
struct BasicRagged {
  using Offsets = Span<std::remove_pointer_t<Field<Index>>, Memory>;
  using Rows = BasicColumns<Fields, Field, Memory>;

  Offsets offsets;
  Rows rows;

  BasicRagged() = default;
  KOKKOS_FUNCTION constexpr BasicRagged(const Offsets& segment_offsets, const Rows& all_rows)
      : offsets(segment_offsets), rows(all_rows) {}

  template <template <class> class FromField, class From>
  requires std::is_convertible_v<FromField<int>, Field<int>> KOKKOS_FUNCTION constexpr BasicRagged(
      const BasicRagged<Fields, FromField, From>& other)
      : offsets(other.offsets), rows(other.rows) {}

  [[nodiscard]] KOKKOS_FUNCTION constexpr std::size_t segments() const {
    return offsets.size() == 0 ? 0 : offsets.size() - 1;
  }
  /// The rows of one segment. Reads the offsets, so the caller must be able to access Memory.
  KOKKOS_FUNCTION constexpr Rows operator[](std::size_t segment) const {
    return rows.slice(offsets[segment], offsets[segment + 1] - offsets[segment]);
  }
  [[nodiscard]] constexpr bool is_bound() const { return offsets.is_bound() && rows.is_bound(); }
};

template <template <template <class> class> class Fields, class Memory>
using Ragged = BasicRagged<Fields, Pointer, Memory>;

template <template <template <class> class> class Fields, class Memory>
using ConstRagged = BasicRagged<Fields, ConstPointer, Memory>;

}  // namespace reko
