// SPDX-License-Identifier: Apache-2.0
// Annotations for the compiler. Needs no Kokkos.
#pragma once

// As KOKKOS_FORCEINLINE_FUNCTION, for the few headers that host code includes without Kokkos.
#if defined(__HIP__)
#define REKO_DETAIL_INLINE __attribute__((host, device, always_inline)) inline
#elif defined(__CUDACC__)
#define REKO_DETAIL_INLINE __host__ __device__ __attribute__((always_inline)) inline
#else
#define REKO_DETAIL_INLINE __attribute__((always_inline)) inline
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define REKO_DETAIL_ON_GPU
#define REKO_DETAIL_UNROLL _Pragma("unroll")
#define REKO_DETAIL_UNROLL_BY_2 _Pragma("unroll 2")
#define REKO_DETAIL_UNROLL_BY_4 _Pragma("unroll 4")
#define REKO_DETAIL_KEEP_LOOP _Pragma("unroll 1")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define REKO_DETAIL_UNROLL _Pragma("GCC unroll 16")
#define REKO_DETAIL_UNROLL_BY_2
#define REKO_DETAIL_UNROLL_BY_4
#define REKO_DETAIL_KEEP_LOOP
#else
#define REKO_DETAIL_UNROLL
#define REKO_DETAIL_UNROLL_BY_2
#define REKO_DETAIL_UNROLL_BY_4
#define REKO_DETAIL_KEEP_LOOP
#endif
