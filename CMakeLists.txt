# SPDX-License-Identifier: Apache-2.0
cmake_minimum_required(VERSION 3.22)
project(reko VERSION 0.1.0 DESCRIPTION "Particle-reconstruction kernels on Kokkos" LANGUAGES CXX)

option(REKO_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(REKO_BUILD_EXAMPLES "Build the example drivers" ${PROJECT_IS_TOP_LEVEL})
option(REKO_BUILD_BENCHMARKS "Build the benchmarks, and the examples that they use" ${PROJECT_IS_TOP_LEVEL})
option(REKO_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})

include(cmake/RekoKokkos.cmake)

add_library(reko INTERFACE)
add_library(reko::reko ALIAS reko)
target_compile_features(reko INTERFACE cxx_std_20)
target_include_directories(reko INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(reko INTERFACE Kokkos::kokkos)

if(REKO_INSTALL)
  include(cmake/RekoInstall.cmake)
endif()

if(REKO_BUILD_TESTS OR REKO_BUILD_EXAMPLES OR REKO_BUILD_BENCHMARKS)
  include(cmake/RekoOptions.cmake)
endif()
if((REKO_BUILD_EXAMPLES OR REKO_BUILD_BENCHMARKS) AND EXISTS ${PROJECT_SOURCE_DIR}/examples/CMakeLists.txt)
  add_subdirectory(examples)
endif()
if(REKO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(REKO_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
