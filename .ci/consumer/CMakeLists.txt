# SPDX-License-Identifier: Apache-2.0
# A user's project: takes Reko from REKO_CHECKOUT if that is set, or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(REKO_CHECKOUT)
  find_package(Kokkos REQUIRED)
  add_subdirectory(${REKO_CHECKOUT} reko)
  get_directory_property(reko_targets DIRECTORY ${REKO_CHECKOUT} BUILDSYSTEM_TARGETS)
  if(NOT reko_targets STREQUAL "reko" OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "As a subproject Reko must add only its library, and set no build type.")
  endif()
elseif(USE_KERNELS)
  find_package(reko REQUIRED COMPONENTS kernels)
else()
  find_package(reko REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE $<IF:$<BOOL:${USE_KERNELS}>,reko::kernels,reko::reko>)
