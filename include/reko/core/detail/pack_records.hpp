// SPDX-License-Identifier: Apache-2.0
// Structs whose members are all Reals. As Packs they hold a record in each lane.
#pragma once

#include <cstddef>
#include <type_traits>

#include <reko/core/detail/pack_math.hpp>

namespace reko::detail {

// Records are read and written a member at a time, because GCC calls memcpy to copy a large one whole.
template <class Real, class Record>
KOKKOS_FORCEINLINE_FUNCTION Real member(const Record& record, int i) {
  Real value;
  memcpy(&value, reinterpret_cast<const std::byte*>(&record) + i * sizeof(Real), sizeof(Real));
  return value;
}
template <class Real, class Record>
KOKKOS_FORCEINLINE_FUNCTION void set_member(Record& record, int i, const Real& value) {
  memcpy(reinterpret_cast<std::byte*>(&record) + i * sizeof(Real), &value, sizeof(Real));
}
template <class Real, class Record>
inline constexpr int members_of = sizeof(Record) / sizeof(Real);  // NOLINT(bugprone-sizeof-expression)

/// `to = from`, in the lanes that are `wanted`.
template <class Real, class Record>
KOKKOS_FORCEINLINE_FUNCTION void assign_where(const MaskOf<Real>& wanted, Record& to, const Record& from) {
  REKO_DETAIL_UNROLL
  for (int i = 0; i < members_of<Real, Record>; ++i)
    set_member<Real>(to, i, wanted ? member<Real>(from, i) : member<Real>(to, i));
}

/// `first ? a : b` for each member, lane by lane.
template <class Real, class Record>
KOKKOS_FORCEINLINE_FUNCTION Record blend(const MaskOf<Real>& first, const Record& a, const Record& b) {
  Record own;
  REKO_DETAIL_UNROLL
  for (int i = 0; i < members_of<Real, Record>; ++i)
    set_member<Real>(own, i, first ? member<Real>(a, i) : member<Real>(b, i));
  return own;
}

/// One lane of a record of Packs.
template <class Scalars, class Record>
KOKKOS_FORCEINLINE_FUNCTION Scalars lane_of(const Record& record, int l) {
  using Scalar = typename Scalars::value_type;
  Scalars own;
  REKO_DETAIL_UNROLL
  for (int i = 0; i < members_of<Scalar, Scalars>; ++i)
    set_member(own, i, member<Scalar>(record, i * members_of<Scalars, Record> + l));
  return own;
}

#if defined(REKO_DETAIL_VECTORS)
/// In each group of four lanes: one half of `a` and of `b`, in runs of Run lanes from each in turn.
template <int Half, int Run, class P, int... I>
KOKKOS_FORCEINLINE_FUNCTION P zipped(const P& a, const P& b, std::integer_sequence<int, I...> /*lanes*/) {
  constexpr int W = sizeof...(I);
  return __builtin_shufflevector(a, b, (I / 4 * 4 + 2 * Half + I / Run % 2 * W + (Run == 1 ? I % 4 / 2 : I % 2))...);
}

/// Transposes each group of four lanes with the four Packs.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION void transpose_quads(P* four) {
  constexpr auto lanes = std::make_integer_sequence<int, lanes_of<P>>{};
  const P low_ab = zipped<0, 1>(four[0], four[1], lanes), high_ab = zipped<1, 1>(four[0], four[1], lanes);
  const P low_cd = zipped<0, 1>(four[2], four[3], lanes), high_cd = zipped<1, 1>(four[2], four[3], lanes);
  four[0] = zipped<0, 2>(low_ab, low_cd, lanes);
  four[1] = zipped<1, 2>(low_ab, low_cd, lanes);
  four[2] = zipped<0, 2>(high_ab, high_cd, lanes);
  four[3] = zipped<1, 2>(high_ab, high_cd, lanes);
}

/// Four floats from every fourth of these addresses, side by side.
template <int W, int... I>
KOKKOS_FORCEINLINE_FUNCTION Floats<W> joined_quads(const std::byte* const* from, std::size_t offset,
                                                   std::integer_sequence<int, I...> /*lanes*/) {
  if constexpr (W == 4) {
    Floats<4> quad;
    memcpy(&quad, *from + offset, sizeof(quad));
    return quad;
  } else {
    constexpr auto half = std::make_integer_sequence<int, W / 2>{};
    return __builtin_shufflevector(joined_quads<W / 2>(from, offset, half),
                                   joined_quads<W / 2>(from + W / 2, offset, half), I...);
  }
}
#endif

/// rows[index] for each lane, where a row has a multiple of four floats or doubles. Every index must be in range. A CPU
/// transposes whole loads, which is several times as fast as its gathers.
template <class Real, template <class> class Record, class Stored>
KOKKOS_FORCEINLINE_FUNCTION Record<Real> gather_records(const Record<Stored>* rows, const Ints<lanes_of<Real>>& index) {
  constexpr int W = lanes_of<Real>, count = sizeof(Record<Stored>) / sizeof(Stored);
  static_assert(count % 4 == 0 && sizeof(Record<Real>) == count * sizeof(Real));
  Record<Real> record;
  if constexpr (W == 1) {
    const Record<Stored> row = rows[index];
    REKO_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) set_member<Real>(record, i, member<Stored>(row, i));
  } else {
#if defined(REKO_DETAIL_VECTORS)
    const std::byte* from[W];
    REKO_DETAIL_UNROLL
    for (int l = 0; l < W; ++l) from[l] = reinterpret_cast<const std::byte*>(rows + index[l]);
    REKO_DETAIL_UNROLL
    for (int i = 0; i < count; i += 4) {
      Real four[4];
      REKO_DETAIL_UNROLL
      for (int l = 0; l < 4; ++l)
        four[l] = joined_quads<W>(from + l, i * sizeof(float), std::make_integer_sequence<int, W>{});
      transpose_quads(four);
      REKO_DETAIL_UNROLL
      for (int l = 0; l < 4; ++l) set_member(record, i + l, four[l]);
    }
#endif
  }
  return record;
}

/// The reverse, for the lanes that are `wanted`.
template <class Real, template <class> class Record>
KOKKOS_FORCEINLINE_FUNCTION void scatter_records(Record<ScalarOf<Real>>* rows, const Ints<lanes_of<Real>>& index,
                                                 const Record<Real>& record, const MaskOf<Real>& wanted) {
  if constexpr (lanes_of<Real> == 1) {
    if (wanted) rows[index] = record;
  } else {
#if defined(REKO_DETAIL_VECTORS)
    constexpr int W = lanes_of<Real>;
    Record<float> unwanted;
    Record<float>* to[W];
    REKO_DETAIL_UNROLL
    for (int l = 0; l < W; ++l) to[l] = wanted[l] != 0 ? rows + index[l] : &unwanted;
    REKO_DETAIL_UNROLL
    for (int i = 0; i < members_of<float, Record<float>>; i += 4) {
      Real four[] = {member<Real>(record, i), member<Real>(record, i + 1), member<Real>(record, i + 2),
                     member<Real>(record, i + 3)};
      transpose_quads(four);
      REKO_DETAIL_UNROLL
      for (int l = 0; l < W; ++l) set_member(*to[l], i / 4, member<Floats<4>>(four[l % 4], l / 4));
    }
#endif
  }
}

}  // namespace reko::detail
