# SPDX-License-Identifier: Apache-2.0
# reko-fuzz has its own instrumented copy of the readers, so no other target needs the flags. See docs/formats.md.

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "REKO_BUILD_FUZZERS needs Clang, for libFuzzer.")
endif()

find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB readers CONFIGURE_DEPENDS ${examples}/*/formats/*.cpp ${examples}/*/reader.cpp ${examples}/*/geometry.cpp)
foreach(name IN ITEMS column_names compression config_file csv_lines csv_reader encoding event_rows files_read
                      input_file inputs output_file part_file settings suggestion table text truth_follower)
  list(APPEND readers ${examples}/common/${name}.cpp)
endforeach()
foreach(name IN ITEMS alice/frame alice/slicer cms/detector lhcb/model)
  list(APPEND readers ${examples}/${name}.cpp)
endforeach()
set(harness file_targets.cpp main.cpp no_checksum.cpp raw_targets.cpp)

add_executable(reko-fuzz ${harness} ${readers})
set_source_files_properties(${readers} PROPERTIES UNITY_GROUP readers)
set_source_files_properties(${harness} PROPERTIES UNITY_GROUP harness)
target_include_directories(reko-fuzz PRIVATE
  ${examples} ${PROJECT_BINARY_DIR}/examples/embedded ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/tests/examples)
target_link_libraries(reko-fuzz PRIVATE reko::reko reko_options nlohmann_json::nlohmann_json ZLIB::ZLIB)

set(instrumentation -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(reko-fuzz PRIVATE ${instrumentation} -D_GLIBCXX_ASSERTIONS
  -Wno-deprecated-declarations)  # Clang finds one inside libstdc++ 12's stable_sort
target_link_options(reko-fuzz PRIVATE ${instrumentation})
