# SPDX-License-Identifier: Apache-2.0
# The GPUs' code on emulated waves. The library differs with the width, so each width has programs of its own.

# A GPU's compiler has real waves, the sanitizers cannot follow fibers, and one CPU back end is enough.
if(NOT REKO_BACKEND STREQUAL "OPENMP" OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  return()
endif()

add_library(reko_fibers STATIC fibers.cpp)
target_include_directories(reko_fibers PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(reko_fibers PRIVATE -U_FORTIFY_SOURCE)  # which forbids a jump to another stack
target_link_libraries(reko_fibers PRIVATE reko_options)

function(reko_emulate_waves target width)
  target_compile_definitions(${target} PRIVATE REKO_DETAIL_EMULATED_WAVE=${width})
  target_compile_options(${target} PRIVATE -O0 -include ${CMAKE_CURRENT_SOURCE_DIR}/emulated_gpu.hpp)
  target_link_libraries(${target} PRIVATE reko::reko reko_fibers reko_options)
endfunction()

foreach(width IN ITEMS 32 64)
  add_executable(reko-wave${width}-tests waves_test.cpp)
  reko_emulate_waves(reko-wave${width}-tests ${width})
  target_link_libraries(reko-wave${width}-tests PRIVATE reko_test_main)
  add_test(NAME reko-wave${width}-tests COMMAND reko-wave${width}-tests)
endforeach()
set_target_properties(reko-wave32-tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# The launchers whose teams take other paths than one thread does. A user's own team cannot be emulated.
set(launcher_tests raw/decode_super_pixels raw/unpack_fed_buffers cluster/cluster_pixels cluster/cluster_strips
  cluster/cluster_fed_buffers cluster/decode_retina_clusters find/sort_by_phi find/tracker)
list(TRANSFORM launcher_tests REPLACE ".+" "${PROJECT_SOURCE_DIR}/tests/\\0_test.cpp")
add_executable(reko-wave64-launchers ${launcher_tests})
reko_emulate_waves(reko-wave64-launchers 64)
target_link_libraries(reko-wave64-launchers PRIVATE reko_test_main reko_checkout reko_surface_toy)
set_target_properties(reko-wave64-launchers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME reko-wave64-launchers COMMAND reko-wave64-launchers "~[team]")

if(NOT TARGET reko_lhcb_host)
  return()
endif()

set(hosts reko_alice_host reko_cms_host reko_lhcb_host reko_mu3e_host)
list(TRANSFORM hosts REPLACE "_host$" "_pipeline" OUTPUT_VARIABLE pipelines)

add_library(reko_pipeline_answers OBJECT pipeline_answers.cpp)
target_include_directories(reko_pipeline_answers PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(reko_pipeline_answers PRIVATE -O0)
target_link_libraries(reko_pipeline_answers PUBLIC ${hosts} PRIVATE reko_options)

add_executable(reko-cpu-answers)
target_link_libraries(reko-cpu-answers PRIVATE reko_pipeline_answers ${pipelines})
add_test(NAME reko-cpu-answers COMMAND reko-cpu-answers write answers.txt)
set_tests_properties(reko-cpu-answers PROPERTIES FIXTURES_SETUP cpu_answers)

# The pipelines' own sources, as one unit.
set(includes "")
foreach(pipeline IN LISTS pipelines)
  get_target_property(sources ${pipeline} SOURCES)
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  string(APPEND includes ${sources})
endforeach()
file(CONFIGURE OUTPUT pipelines.cpp CONTENT "${includes}")

foreach(width IN ITEMS 32 64)
  add_executable(reko-wave${width}-answers ${CMAKE_CURRENT_BINARY_DIR}/pipelines.cpp)
  reko_emulate_waves(reko-wave${width}-answers ${width})
  target_link_libraries(reko-wave${width}-answers PRIVATE reko_pipeline_answers)
  set_target_properties(reko-wave${width}-answers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME reko-wave${width}-answers COMMAND reko-wave${width}-answers check answers.txt)
  set_tests_properties(reko-wave${width}-answers PROPERTIES FIXTURES_REQUIRED cpu_answers)
endforeach()
