# SPDX-License-Identifier: Apache-2.0
# The CMake package of Kokkos-Kernels' headers unpacked from Debian sid; set-up copies this file to the root of the tree.
# KokkosBatched needs no library. Debian's own package would need BLAS, LAPACK and absolute paths.

if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkoskernels INTERFACE "${CMAKE_CURRENT_LIST_DIR}/usr/include/trilinos")
  target_link_libraries(Kokkos::kokkoskernels INTERFACE Kokkos::kokkos)
endif()
