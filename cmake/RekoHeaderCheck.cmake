# SPDX-License-Identifier: Apache-2.0
# The test that every header compiles alone: one source a header, compiled when the test runs and never linked.

set(include_dir ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_dir} ${include_dir}/reko/*.hpp)
if(NOT TARGET reko::kernels)
  list(FILTER headers EXCLUDE REGEX "kokkos_kernels")
endif()

foreach(header IN LISTS headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${include_dir}/${header})
  file(STRINGS ${include_dir}/${header} includes_of_${header} REGEX "^#include <(reko/|Kokkos_)")
  list(TRANSFORM includes_of_${header} REPLACE "^#include <([^>]*)>.*" "\\1")
endforeach()

# Sets RESULT to the headers of Reko and Kokkos that HEADER includes, directly or through Reko's.
function(reko_included_headers result header)
  set(found "")
  set(pending ${includes_of_${header}})
  while(pending)
    list(POP_FRONT pending next)
    if(NOT next IN_LIST found)
      list(APPEND found ${next})
      list(APPEND pending ${includes_of_${next}})
    endif()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# A header gets no more of Kokkos than it asks for: none, the include path, or Kokkos_Core.hpp precompiled.
add_custom_target(reko_header_check)
foreach(kind IN ITEMS plain kokkos precompiled)
  add_library(reko_headers_${kind} OBJECT EXCLUDE_FROM_ALL)
  target_include_directories(reko_headers_${kind} PRIVATE ${include_dir})
  target_link_libraries(reko_headers_${kind} PRIVATE reko_options)
  # Nothing is instantiated, so this costs no more than -fsyntax-only, and an unchanged header is not checked again.
  target_compile_options(reko_headers_${kind} PRIVATE -O0)
  set_target_properties(reko_headers_${kind} PROPERTIES
    EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF CXX_COMPILER_LAUNCHER "")
  add_dependencies(reko_header_check reko_headers_${kind})
endforeach()
target_link_libraries(reko_headers_kokkos PRIVATE reko::reko)
target_link_libraries(reko_headers_precompiled PRIVATE reko::reko)
if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
  target_precompile_headers(reko_headers_precompiled PRIVATE <Kokkos_Core.hpp>)
endif()

# Keeps a kind that no header has from being a target without sources.
file(CONFIGURE OUTPUT headers/empty.cpp CONTENT "")
target_sources(reko_headers_kokkos PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/empty.cpp)

if(TARGET reko::kernels)
  target_link_libraries(reko_headers_precompiled PRIVATE reko::kernels)
endif()

foreach(header IN LISTS headers)
  reko_included_headers(included ${header})
  file(STRINGS ${include_dir}/${header} promise REGEX "[Nn]eeds no Kokkos")
  if(promise OR NOT included MATCHES "Kokkos_")
    set(kind plain)
  elseif("Kokkos_Core.hpp" IN_LIST included)
    set(kind precompiled)
  else()
    set(kind kokkos)
  endif()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
  # The second inclusion checks the guard.
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
  target_sources(reko_headers_${kind} PRIVATE ${source})
endforeach()

add_test(NAME headers-compile-alone
  COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target reko_header_check)
set_tests_properties(headers-compile-alone PROPERTIES RUN_SERIAL ON)
