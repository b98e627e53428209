// SPDX-License-Identifier: Apache-2.0
// The BF16 instructions of NVIDIA's GPUs from Ampere on. Only TensorTiles calls them, and only there.
#pragma once

#include <cstdint>

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ARCH_KEPLER) && !defined(KOKKOS_ARCH_MAXWELL) && \
    !defined(KOKKOS_ARCH_PASCAL) && !defined(KOKKOS_ARCH_VOLTA) && !defined(KOKKOS_ARCH_TURING75)
#define REKO_DETAIL_TENSOR_CORES
#endif

namespace reko::detail {

/// Two BF16 numbers, the first in the low half.
using Bf16Pair = std::uint32_t;

/// A lane's part of 16 x 16 weights, of 16 x 8 activations, and of their 16 x 8 sums.
struct alignas(16) WeightPart {
  Bf16Pair pairs[4];
};
struct alignas(8) ValuePart {
  Bf16Pair pairs[2];
};
struct SumPart {
  float sums[4];
};
struct alignas(8) TwoFloats {
  float first, second;
};

#if defined(REKO_DETAIL_TENSOR_CORES)

template <class T, class From>
__device__ __forceinline__ T read_as(const From* from) {
  return *reinterpret_cast<const T*>(from);
}

/// All lanes of a wave must take part.
__device__ __forceinline__ void multiply_add(SumPart& to, const WeightPart& w, const ValuePart& x) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(to.sums[0]), "+f"(to.sums[1]), "+f"(to.sums[2]), "+f"(to.sums[3])
      : "r"(w.pairs[0]), "r"(w.pairs[1]), "r"(w.pairs[2]), "r"(w.pairs[3]), "r"(x.pairs[0]), "r"(x.pairs[1]));
}

// These keep NaN.
__device__ __forceinline__ Bf16Pair to_bf16(float first, float second) {
  Bf16Pair pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}
__device__ __forceinline__ Bf16Pair relu_to_bf16(float first, float second) {
  Bf16Pair pair;
  asm("cvt.rn.relu.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}
__device__ __forceinline__ Bf16Pair greater_bf16(Bf16Pair a, Bf16Pair b) {
  Bf16Pair pair;
  asm("max.NaN.bf16x2 %0, %1, %2;" : "=r"(pair) : "r"(a), "r"(b));
  return pair;
}

#endif

}  // namespace reko::detail
