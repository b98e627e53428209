# SPDX-License-Identifier: Apache-2.0
# The CMake package of a Kokkos unpacked from Debian sid; set-up copies this file to the root of the unpacked tree.
# Debian's own cannot be used: it names /usr/include/kokkos outright, and static libraries that it does not ship.

file(GLOB kokkos_core "${CMAKE_CURRENT_LIST_DIR}/usr/lib/*/libkokkoscore.so")
get_filename_component(kokkos_lib_dir "${kokkos_core}" DIRECTORY)
file(GLOB kokkos_libraries "${kokkos_lib_dir}/libkokkos*.so")
file(GLOB kokkos_loader "${kokkos_lib_dir}/ld-linux*.so.*")

if(NOT TARGET Kokkos::kokkos)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE "${CMAKE_CURRENT_LIST_DIR}/usr/include/kokkos")
  target_link_libraries(Kokkos::kokkos INTERFACE ${kokkos_libraries} ${CMAKE_DL_LIBS})
  # The libraries need sid's C and C++ run time, so programs start with the loader and libraries unpacked beside them.
  target_link_options(Kokkos::kokkos INTERFACE
    "LINKER:--allow-shlib-undefined" "LINKER:--disable-new-dtags"
    "LINKER:-rpath=${kokkos_lib_dir}" "LINKER:--dynamic-linker=${kokkos_loader}")
endif()

include("${kokkos_lib_dir}/cmake/Kokkos/KokkosConfigCommon.cmake")

if(Kokkos_ENABLE_OPENMP)
  # Not OpenMP::OpenMP_CXX: that names the system's libgomp, and CMake warns that sid's hides it.
  target_compile_options(Kokkos::kokkos INTERFACE -fopenmp)
  target_link_options(Kokkos::kokkos INTERFACE -fopenmp)
endif()
