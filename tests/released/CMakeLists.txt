# SPDX-License-Identifier: Apache-2.0
# The programs that the last release's manual shows, taken from git, against the present headers.

set(release 69e5514)
set(folder ${CMAKE_CURRENT_BINARY_DIR}/${release})

if(NOT EXISTS ${folder})
  execute_process(COMMAND git archive --output ${folder}.tar ${release} examples/snippets examples/embedding
    examples/common/random.hpp examples/lhcb/models
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failure ERROR_QUIET)
  if(failure)
    add_test(NAME released-programs COMMAND ${CMAKE_COMMAND} -E echo "Skipped: this checkout lacks commit ${release}")
    set_tests_properties(released-programs PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT ${folder}.tar DESTINATION ${folder})
endif()

add_executable(reko-released-first-program ${folder}/examples/snippets/first_program.cpp)
add_executable(reko-released-snippets ${folder}/examples/snippets/check_snippets.cpp)
add_executable(reko-released-own-kernel ${folder}/examples/embedding/own_kernel.cpp)
add_library(reko-released-tracker OBJECT ${folder}/examples/embedding/tracker.cpp)

foreach(program IN ITEMS first-program snippets own-kernel tracker)
  set(target reko-released-${program})
  target_include_directories(${target} PRIVATE ${folder}/examples)
  target_compile_definitions(${target} PRIVATE REKO_TOY_MODEL="${folder}/examples/lhcb/models/pvfinder_toy.safetensors")
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE reko::reko reko_options)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
  if(NOT program STREQUAL "tracker")
    add_test(NAME released-${program} COMMAND ${target})
  endif()
endforeach()
