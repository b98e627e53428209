# SPDX-License-Identifier: Apache-2.0
# Provides Kokkos::kokkos: a parent project's target, or else an installed Kokkos 4.5 to 5.x.

set(REKO_BACKEND "" CACHE STRING "Required default back end of Kokkos: OPENMP, SERIAL, CUDA or HIP; empty for any")

if(TARGET Kokkos::kokkos)
  return()
endif()

# The version is checked below, because Kokkos' version file need not accept a range across major versions.
find_package(Kokkos CONFIG)
if(NOT Kokkos_FOUND)
  message(FATAL_ERROR "Reko needs Kokkos 4.5 to 5.x. Set Kokkos_ROOT to its installation prefix. "
                      "On Debian, scripts/build fetches one for the CPU presets.")
endif()
if(Kokkos_VERSION VERSION_LESS 4.5 OR Kokkos_VERSION VERSION_GREATER_EQUAL 6)
  message(FATAL_ERROR "Reko needs Kokkos 4.5 to 5.x, but ${Kokkos_DIR} is version ${Kokkos_VERSION}.")
endif()

# Kokkos' default execution space is the first of these that it was built with.
foreach(reko_default_backend IN ITEMS CUDA HIP SYCL OPENMPTARGET OPENACC OPENMP THREADS HPX SERIAL)
  if(reko_default_backend IN_LIST Kokkos_DEVICES)
    if(REKO_BACKEND AND NOT REKO_BACKEND STREQUAL reko_default_backend)
      message(FATAL_ERROR "This build is for ${REKO_BACKEND}, but the Kokkos in ${Kokkos_DIR} runs on "
                          "${reko_default_backend}. Remove ${CMAKE_BINARY_DIR} and set Kokkos_ROOT to another.")
    endif()
    message(STATUS "Reko uses Kokkos ${Kokkos_VERSION} (${reko_default_backend}) from ${Kokkos_DIR}")
    break()
  endif()
endforeach()
