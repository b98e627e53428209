# SPDX-License-Identifier: Apache-2.0
# The test that every header compiles alone: one source a header, compiled when the test runs and never linked.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS
  RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/reko/*.hpp)
if(NOT headers)
  return()
endif()

add_library(reko_header_check OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(reko_header_check PRIVATE reko::reko reko_options)
# Nothing is instantiated, so this costs no more than -fsyntax-only, and an unchanged header is not checked again.
target_compile_options(reko_header_check PRIVATE -O0)
set_target_properties(reko_header_check PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

foreach(header IN LISTS headers)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
  # The second inclusion checks the guard.
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
  target_sources(reko_header_check PRIVATE ${source})
endforeach()

add_test(NAME headers-compile-alone
  COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target reko_header_check)
set_tests_properties(headers-compile-alone PROPERTIES RUN_SERIAL ON)
