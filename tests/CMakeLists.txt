# SPDX-License-Identifier: Apache-2.0

option(REKO_CHECK_HEADERS "Add tests that every header compiles alone, and that the last release's programs still work" OFF)
option(REKO_QUICK_KERNEL_TESTS "Compile the tests of kernels with -O1, on the CPU" OFF)
option(REKO_PRECOMPILE_TESTS "Precompile Catch2 and Kokkos for the tests, on the CPU; ccache then passes them over" OFF)

find_package(Catch2 REQUIRED)

add_library(reko_test_runner STATIC support/runner.cpp)
target_include_directories(reko_test_runner PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(reko_test_runner PUBLIC Catch2::Catch2 reko_options)
target_compile_definitions(reko_test_runner PUBLIC REKO_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_compile_options(reko_test_runner PRIVATE ${reko_quick_compile})
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  # Instrumented code is slow to compile. The runner holds none of Reko's, and without Catch2's handler around each
  # assertion an exception still fails its test case.
  target_compile_options(reko_test_runner PRIVATE -fno-sanitize=all)
  target_compile_definitions(reko_test_runner PUBLIC CATCH_CONFIG_FAST_COMPILE)
endif()

# main() and the compiled test support. Kokkos is private, so a test that does not use it needs no GPU compiler.
file(GLOB support_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/*.cpp)
list(REMOVE_ITEM support_sources support/runner.cpp)
add_library(reko_test_main STATIC ${support_sources})
target_link_libraries(reko_test_main PUBLIC reko_test_runner reko_data_dir PRIVATE reko::reko)

# For the tests that instantiate kernels.
add_library(reko_kernel_test_options INTERFACE)
if(REKO_QUICK_KERNEL_TESTS)
  target_compile_options(reko_kernel_test_options INTERFACE ${reko_quick_compile})
endif()

# With REKO_PRECOMPILE_TESTS, the sources of TARGET get Catch2 and the other headers named precompiled.
function(reko_precompile_tests target)
  if(REKO_PRECOMPILE_TESTS)
    target_precompile_headers(${target} PRIVATE
      ${PROJECT_SOURCE_DIR}/tests/support/catch.hpp <filesystem> <fstream> <random> ${ARGN})
  endif()
endfunction()

# Registers a program that links reko_test_main, without running it: TARGET-statistics for its [statistics] cases,
# TARGET-data for its other [data] cases, and TARGET for the rest. The first two count as skipped if their cases pass
# but some of their files are absent.
function(reko_add_test target)
  set(allow_none "")
  if(Catch2_VERSION_MAJOR GREATER_EQUAL 3)
    set(allow_none --allow-running-no-tests)
  endif()
  add_test(NAME ${target} COMMAND ${target} "~[data]~[statistics]~[.]")
  add_test(NAME ${target}-data COMMAND ${target} "[data]~[statistics]~[.]" ${allow_none})
  add_test(NAME ${target}-statistics COMMAND ${target} "[statistics]~[.]" ${allow_none})
  set_tests_properties(${target}-data ${target}-statistics PROPERTIES
    ENVIRONMENT REKO_MISSING_DATA_EXIT_CODE=77 SKIP_RETURN_CODE 77)
  set_tests_properties(${target}-data PROPERTIES LABELS data)
  set_tests_properties(${target}-statistics PROPERTIES LABELS "data;statistics")
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(FILTER test_sources EXCLUDE REGEX "^(cards|examples|support)/")
list(REMOVE_ITEM test_sources triplet/fit_cases.cpp)
if(test_sources)
  # Without Kokkos, so that no GPU compiler sees the JSON parser.
  find_package(nlohmann_json REQUIRED)
  add_library(reko_fit_cases STATIC triplet/fit_cases.cpp)
  target_include_directories(reko_fit_cases PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(reko_fit_cases PRIVATE nlohmann_json::nlohmann_json reko_options)
  target_compile_options(reko_fit_cases PRIVATE ${reko_quick_compile})

  # The toy that judges fit_tracks, which the tests have even without the examples.
  set(support ${PROJECT_SOURCE_DIR}/examples/support)
  add_library(reko_surface_toy STATIC
    ${support}/toys/surfaces/flight.cpp ${support}/toys/surfaces/setups.cpp ${support}/scoring/surfaces/alignment_solver.cpp)
  target_include_directories(reko_surface_toy PRIVATE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(reko_surface_toy PRIVATE reko_options)
  set_target_properties(reko_surface_toy PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  add_executable(reko-tests ${test_sources})
  target_link_libraries(reko-tests PRIVATE reko::reko reko_test_main reko_checkout reko_fit_cases reko_surface_toy
    reko_kernel_test_options)
  reko_precompile_tests(reko-tests <Kokkos_Core.hpp>)
  reko_add_test(reko-tests)
endif()

if(TARGET reko::kernels)
  add_executable(reko-gemm-tests nn/kokkos_kernels/gemm_test.cpp)
  target_link_libraries(reko-gemm-tests PRIVATE reko::kernels reko_test_main reko_checkout reko_kernel_test_options)
  add_test(NAME reko-gemm-tests COMMAND reko-gemm-tests)
endif()

# Instantiates every launcher. Built only on request; listed so that tools find its compile command.
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cpp)
  add_library(reko_kernels OBJECT EXCLUDE_FROM_ALL kernels.cpp)
  target_include_directories(reko_kernels PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(reko_kernels PRIVATE reko::reko reko_options)
endif()

if(Kokkos_ENABLE_CUDA)  # for scripts/as-card
  find_package(CUDAToolkit REQUIRED)
  add_library(reko_cuda_card MODULE cards/cuda_card.cpp)
  target_link_libraries(reko_cuda_card PRIVATE CUDA::cudart ${CMAKE_DL_LIBS} reko_options)
endif()

if(REKO_CHECK_HEADERS)
  include(${PROJECT_SOURCE_DIR}/cmake/RekoHeaderCheck.cmake)
  add_subdirectory(released)
endif()

if(TARGET reko_lhcb_host AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/examples/CMakeLists.txt)
  add_subdirectory(examples)
endif()

add_subdirectory(core/emulated)
