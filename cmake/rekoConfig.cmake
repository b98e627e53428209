# SPDX-License-Identifier: Apache-2.0
# Defines reko::reko, on the caller's Kokkos if it has one already.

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
