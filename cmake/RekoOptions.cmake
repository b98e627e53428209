# SPDX-License-Identifier: Apache-2.0
# How Reko's own programs are compiled: they link reko_options. None of this reaches a user of reko::reko.

option(REKO_NATIVE "Tune for this machine's processor (-march=native)" OFF)
option(REKO_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(reko_options INTERFACE)
target_compile_options(reko_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion $<$<BOOL:${REKO_WERROR}>:-Werror>
  # These let loops vectorise and, unlike -ffast-math, keep NaN, infinity and the order of operations.
  -fno-math-errno -fno-trapping-math
  # With this one, clang 19's code for AMD's cards calls OpenMP's run time, and does not link.
  $<$<NOT:$<BOOL:${Kokkos_ENABLE_HIP}>>:-fopenmp-simd>
  $<$<BOOL:${REKO_NATIVE}>:-march=native>)

# For code whose speed nobody measures. Not for what nvcc compiles: it refuses a second -O.
set(reko_quick_compile $<$<CONFIG:Release>:-O1>)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  # GCC 12 gives pages of these for an instrumented <regex>.
  target_compile_options(reko_options INTERFACE -Wno-maybe-uninitialized)
  # ASan makes the same checks through calls, which compile a quarter faster.
  target_compile_options(reko_options INTERFACE --param=asan-instrumentation-with-call-threshold=0)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlaps in sums of std::string, on some processors.
  target_compile_options(reko_options INTERFACE -Wno-restrict)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    # There it sees overflows in them too. It also drops the zeros of a vector whose lanes are set, and misses them.
    target_compile_options(reko_options INTERFACE -Wno-stringop-overflow -Wno-maybe-uninitialized)
  endif()
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Clang 19 blames each std::stable_sort for a deprecated function inside libstdc++ 12.
  target_compile_options(reko_options INTERFACE -Wno-deprecated-declarations)
  # In a unity build it sees the enumerators of one source shadow those of another.
  target_compile_options(reko_options INTERFACE $<$<BOOL:${CMAKE_UNITY_BUILD}>:-Wno-shadow>)
endif()

if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  # Kokkos sends to nvcc only the targets that link it; the others go to the host compiler.
  file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/nvcc-flags.txt reko_nvcc_flags REGEX "^-")
  list(TRANSFORM reko_nvcc_flags PREPEND "SHELL:")
  set(reko_uses_kokkos "$<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>")
  target_compile_options(reko_options INTERFACE "$<${reko_uses_kokkos}:${reko_nvcc_flags}>")
elseif(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # Never with nvcc: kokkos_launch_compiler does not redirect a command that starts with another launcher.
  find_program(REKO_CCACHE ccache)
  if(REKO_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${REKO_CCACHE})
  endif()
endif()

# For those that include nn/vectors.hpp, which reads files of the checkout, or support/contracts.hpp.
add_library(reko_checkout INTERFACE)
target_include_directories(reko_checkout INTERFACE ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(reko_checkout INTERFACE REKO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# For tests and benchmarks that include support/data.hpp.
add_library(reko_data_dir INTERFACE)
cmake_path(SET reko_default_data_dir NORMALIZE "${PROJECT_SOURCE_DIR}/../shared/data")
target_compile_definitions(reko_data_dir INTERFACE REKO_DEFAULT_DATA_DIR="${reko_default_data_dir}")
