# SPDX-License-Identifier: Apache-2.0
# The code that the manual quotes. scripts/check_docs.py compares the two.

add_executable(reko-first-program first_program.cpp)
add_executable(reko-own-memory own_memory.cpp)
add_executable(reko-sessions sessions.cpp)
add_executable(reko-snippets check_snippets.cpp)
target_compile_definitions(reko-snippets
  PRIVATE REKO_TOY_MODEL="${PROJECT_SOURCE_DIR}/examples/lhcb/models/pvfinder_toy.safetensors")

foreach(target IN ITEMS reko-first-program reko-own-memory reko-sessions reko-snippets)
  target_link_libraries(${target} PRIVATE reko::reko reko_options)
  if(NOT Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")  # nvcc refuses a second -O
    target_compile_options(${target} PRIVATE -O0)
  endif()
  add_test(NAME ${target} COMMAND ${target})
endforeach()
set_tests_properties(reko-first-program PROPERTIES
  PASS_REGULAR_EXPRESSION "is ok, with 3 tracks\n[^\n]*z = 20.00 mm\n[^\n]*z = 20.00 mm\n[^\n]*z = 20.00 mm")
