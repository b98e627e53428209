# SPDX-License-Identifier: Apache-2.0
# reko-fuzz has its own instrumented copy of the readers, so no other target needs the flags. See docs/formats.md.

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "REKO_BUILD_FUZZERS needs Clang, for libFuzzer.")
endif()

include(${PROJECT_SOURCE_DIR}/cmake/RekoFileLibraries.cmake)

set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB readers CONFIGURE_DEPENDS ${examples}/support/formats/*/*.cpp ${examples}/support/io/*.cpp)
list(FILTER readers EXCLUDE REGEX "/(checksum|folder_lock|kept_files|[a-z]+_finder)\\.cpp$")
foreach(name IN ITEMS config_file inputs settings alice/frame alice/slicer)
  list(APPEND readers ${examples}/support/app/${name}.cpp)
endforeach()
list(APPEND readers ${examples}/cms/detector.cpp ${examples}/silicon/detector.cpp)
set(harness file_targets.cpp main.cpp no_checksum.cpp raw_targets.cpp)

add_executable(reko-fuzz ${harness} ${readers})
set_source_files_properties(${readers} PROPERTIES UNITY_GROUP readers)
set_source_files_properties(${harness} PROPERTIES UNITY_GROUP harness)
target_include_directories(reko-fuzz PRIVATE
  ${examples} ${PROJECT_BINARY_DIR}/examples/embedded ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/tests/examples)
target_link_libraries(reko-fuzz PRIVATE reko::reko reko_options reko_file_libraries)

set(instrumentation -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(reko-fuzz PRIVATE ${instrumentation} -D_GLIBCXX_ASSERTIONS
  -Wno-deprecated-declarations)  # Clang finds one inside libstdc++ 12's stable_sort
target_link_options(reko-fuzz PRIVATE ${instrumentation})
