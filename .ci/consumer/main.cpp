// SPDX-License-Identifier: Apache-2.0
// Needs all that reko::reko promises: its headers, C++20, and Kokkos to compile and link against.

#include <Kokkos_Core.hpp>
#include <reko/core.hpp>

#if defined(REKO_HAS_KOKKOS_KERNELS)
#include <reko/nn/kokkos_kernels.hpp>
#endif

int main(int argc, char** argv) { const Kokkos::ScopeGuard kokkos(argc, argv); }
