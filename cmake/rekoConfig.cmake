# SPDX-License-Identifier: Apache-2.0
# Defines reko::reko, on the caller's Kokkos if it has one already. The component `kernels` adds reko::kernels.

if(NOT TARGET Kokkos::kokkos)
  include(CMakeFindDependencyMacro)
  find_dependency(Kokkos CONFIG)
  if(Kokkos_VERSION VERSION_LESS 4.5 OR Kokkos_VERSION VERSION_GREATER_EQUAL 6)
    set(reko_FOUND FALSE)
    set(reko_NOT_FOUND_MESSAGE "Reko needs Kokkos 4.5 to 5.x, but ${Kokkos_DIR} is version ${Kokkos_VERSION}.")
    return()
  endif()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/rekoTargets.cmake")

if("kernels" IN_LIST reko_FIND_COMPONENTS)
  if(NOT TARGET Kokkos::kokkoskernels)
    find_package(KokkosKernels CONFIG QUIET)
  endif()
  if(TARGET Kokkos::kokkoskernels AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/rekoKernelsTargets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/rekoKernelsTargets.cmake")
    set(reko_kernels_FOUND TRUE)
  elseif(reko_FIND_REQUIRED_kernels)
    set(reko_FOUND FALSE)
    set(reko_NOT_FOUND_MESSAGE
      "reko::kernels needs Kokkos-Kernels, and a Reko that was installed with REKO_WITH_KOKKOS_KERNELS=ON.")
  endif()
endif()
