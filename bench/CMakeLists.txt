# SPDX-License-Identifier: Apache-2.0

file(GLOB_RECURSE bench_sources CONFIGURE_DEPENDS *.cpp)
if(NOT bench_sources)
  return()
endif()

find_package(benchmark REQUIRED)

# A baseline is compiled alone, so that its code does not depend on the benchmark that times it.
file(GLOB baseline_sources */plain_*.cpp)
set_source_files_properties(${baseline_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(reko-bench ${bench_sources})
target_include_directories(reko-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reko-bench PRIVATE
  benchmark::benchmark reko::reko reko_options reko_data_dir reko_checkout
  reko_alice_host reko_alice_pipeline reko_cms_pipeline reko_lhcb_host reko_lhcb_pipeline reko_mu3e_host
  reko_mu3e_pipeline reko_silicon_pipeline reko_surfaces_host)

if(TARGET reko::kernels)
  target_link_libraries(reko-bench PRIVATE reko::kernels)

  # The one benchmark that uses Kokkos-Kernels, without the drivers. Built only on request.
  add_executable(reko-bench-layers EXCLUDE_FROM_ALL main.cpp nn/layers.cpp
    harness/limits.cpp harness/measure.cpp harness/timer.cpp)
  target_include_directories(reko-bench-layers PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(reko-bench-layers PRIVATE
    benchmark::benchmark reko::kernels reko_options reko_checkout reko_example_stream)
endif()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME compare COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare_test.py)
endif()
