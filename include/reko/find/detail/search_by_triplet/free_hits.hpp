// SPDX-License-Identifier: Apache-2.0
// Search by Triplet's lists of unused hits.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/pack_memory.hpp>
#include <reko/core/detail/scratch.hpp>

namespace reko::detail {

template <int W>
struct alignas(16 > sizeof(Floats<W>) ? 16 : sizeof(Floats<W>)) FreeHits {
  Floats<W> x, y, z;
  Ints<W> key;  ///< halves(phi, hit)
};
using FreeHit = FreeHits<1>;

/// Aligned even in a team's scratch memory, which Kokkos aligns to 8 bytes.
KOKKOS_INLINE_FUNCTION FreeHit* carve_free_hits(ScratchCarver& carver, std::size_t size) {
  std::byte* const memory = carver.span<std::byte>((size + 1) * sizeof(FreeHit)).data();
  return reinterpret_cast<FreeHit*>(memory + (0 - reinterpret_cast<std::uintptr_t>(memory)) % alignof(FreeHit));
}

/// Room for `size` free hits. For vector lanes they lie in columns.
template <int W>
class FreeHitTable {
 public:
  static constexpr int key_stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION FreeHitTable(FreeHit* memory, int size)
      : x_(reinterpret_cast<float*>(memory)),
        y_(x_ + size),
        z_(y_ + size),
        keys_(reinterpret_cast<std::int32_t*>(z_ + size)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const std::int32_t* keys(int row) const { return keys_ + row; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FreeHit at(int row) const {
    return {x_[row], y_[row], z_[row], keys_[row]};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FreeHits<W> from(int row) const {
    return {load<W>(x_ + row), load<W>(y_ + row), load<W>(z_ + row), load<W>(keys_ + row)};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FreeHits<W> gathered(const Ints<W>& rows) const {
    return {gather<W>(x_, rows), gather<W>(y_, rows), gather<W>(z_, rows), gather<W>(keys_, rows)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void put(int row, const FreeHits<W>& hits) const {
    store<W>(x_ + row, hits.x, W);
    store<W>(y_ + row, hits.y, W);
    store<W>(z_ + row, hits.z, W);
    store<W>(keys_ + row, hits.key, W);
  }
  template <class Mask>
  KOKKOS_FORCEINLINE_FUNCTION void put_where(int row, const FreeHits<W>& hits, const Mask& wanted) const {
    store_where<W>(x_ + row, hits.x, wanted);
    store_where<W>(y_ + row, hits.y, wanted);
    store_where<W>(z_ + row, hits.z, wanted);
    store_where<W>(keys_ + row, hits.key, wanted);
  }

 private:
  float *x_, *y_, *z_;
  std::int32_t* keys_;
};

/// A thread without lanes gets a whole hit with one load.
template <>
class FreeHitTable<1> {
 public:
  static constexpr int key_stride = sizeof(FreeHit) / sizeof(std::int32_t);

  KOKKOS_FORCEINLINE_FUNCTION FreeHitTable(FreeHit* memory, int /*size*/) : rows_(memory) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const std::int32_t* keys(int row) const { return &rows_[row].key; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FreeHit at(int row) const { return rows_[row]; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FreeHit from(int row) const { return rows_[row]; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FreeHit gathered(int row) const { return rows_[row]; }
  KOKKOS_FORCEINLINE_FUNCTION void put(int row, const FreeHit& hit) const { rows_[row] = hit; }
  KOKKOS_FORCEINLINE_FUNCTION void put_where(int row, const FreeHit& hit, bool wanted) const {
    if (wanted) rows_[row] = hit;
  }

 private:
  FreeHit* rows_;
};

}  // namespace reko::detail
