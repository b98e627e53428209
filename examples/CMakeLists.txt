# SPDX-License-Identifier: Apache-2.0
# Only the small targets that launch kernels link Kokkos, and privately: whatever links it goes through the GPU compiler.

include(${PROJECT_SOURCE_DIR}/cmake/RekoEmbed.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/RekoFileLibraries.cmake)

find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

function(reko_example_library target)
  add_library(${target} STATIC ${ARGN})
  # The library's configuration headers and its readers of weights need no Kokkos.
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE reko_options)
endfunction()

# Sorts the sources of an experiment, here and under support/, into FOLDER_pipeline, which use Kokkos; FOLDER_program, which only the driver has; and
# FOLDER_host, the rest.
function(reko_driver_sources folder)
  file(GLOB host CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp support/*/${folder}/*.cpp)
  set(pipeline ${host})
  set(program ${host})
  list(FILTER pipeline INCLUDE REGEX "/(reconstructor|settings)\\.cpp$")
  list(FILTER program INCLUDE REGEX "/(main|driver.*|details.*|.*_log|track_tables|conditions_finder)\\.cpp$")
  list(REMOVE_ITEM host ${pipeline} ${program})
  foreach(kind IN ITEMS host pipeline program)
    set(${folder}_${kind} ${${kind}} PARENT_SCOPE)
  endforeach()
endfunction()

# The three targets of a driver whose pipeline uses its host library, which in turn uses BASE.
function(reko_driver folder base)
  reko_example_library(reko_${folder}_host ${${folder}_host})
  target_link_libraries(reko_${folder}_host PUBLIC ${base})
  reko_example_library(reko_${folder}_pipeline ${${folder}_pipeline})
  target_link_libraries(reko_${folder}_pipeline PUBLIC reko_${folder}_host PRIVATE reko::reko)
  add_executable(reko-${folder} ${${folder}_program})
  target_link_libraries(reko-${folder} PRIVATE reko_${folder}_pipeline reko_options)
endfunction()

foreach(folder IN ITEMS alice cms lhcb mu3e silicon)
  reko_driver_sources(${folder})
endforeach()

reko_example_library(reko_example_stream support/app/stream.cpp)
target_link_libraries(reko_example_stream PRIVATE reko::reko)

file(GLOB common_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/*/*.cpp)
list(REMOVE_ITEM common_sources support/app/stream.cpp)
reko_example_library(reko_example_common ${common_sources})
set_source_files_properties(support/app/command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS REKO_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS ${reko_quick_compile})
target_link_libraries(reko_example_common
  PUBLIC reko_example_stream Threads::Threads
  PRIVATE CLI11::CLI11 reko_file_libraries)

reko_example_library(reko_lhcb_host ${lhcb_host})
reko_embed_file(${CMAKE_CURRENT_SOURCE_DIR}/lhcb/models/pvfinder_toy.safetensors
  ${CMAKE_CURRENT_BINARY_DIR}/embedded/pvfinder_toy.inc)
target_include_directories(reko_lhcb_host PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_link_libraries(reko_lhcb_host PUBLIC reko_example_common PRIVATE reko_file_libraries)

reko_example_library(reko_lhcb_pipeline ${lhcb_pipeline})
target_link_libraries(reko_lhcb_pipeline PUBLIC reko_example_common PRIVATE reko_lhcb_host reko::reko)

add_executable(reko-lhcb ${lhcb_program})
target_link_libraries(reko-lhcb PRIVATE reko_lhcb_host reko_lhcb_pipeline reko_options)

reko_driver(cms reko_example_common)

reko_example_library(reko_alice_host ${alice_host})
target_link_libraries(reko_alice_host PUBLIC reko_example_common)

reko_example_library(reko_alice_pipeline ${alice_pipeline})
target_link_libraries(reko_alice_pipeline PUBLIC reko_example_common PRIVATE reko::reko)

add_executable(reko-alice ${alice_program})
target_link_libraries(reko-alice PRIVATE reko_alice_host reko_alice_pipeline reko_options)

reko_driver(mu3e reko_example_common)

# Toys and files of detectors that are lists of surfaces.
reko_driver_sources(surfaces)
reko_example_library(reko_surfaces_host ${surfaces_host})
target_link_libraries(reko_surfaces_host PUBLIC reko_example_common)

reko_driver(silicon reko_surfaces_host)

# The drivers' threads free what others have allocated, which is slow with the C library. Sanitizers bring their own malloc.
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foreach(folder IN ITEMS alice cms lhcb mu3e silicon)
    target_link_libraries(reko-${folder} PRIVATE PkgConfig::jemalloc)
  endforeach()
endif()
