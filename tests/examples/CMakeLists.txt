# SPDX-License-Identifier: Apache-2.0

file(GLOB host_sources CONFIGURE_DEPENDS */*.cpp)
file(GLOB pipeline_sources CONFIGURE_DEPENDS */pipeline_*.cpp)
list(FILTER host_sources EXCLUDE REGEX "/pipeline_[^/]*$")

set(driver_libraries
  reko_alice_host reko_alice_pipeline reko_cms_pipeline reko_lhcb_host reko_lhcb_pipeline reko_mu3e_pipeline
  reko_silicon_pipeline reko_surfaces_host)

add_executable(reko-example-tests ${host_sources})
target_include_directories(reko-example-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(reko-example-tests
  PRIVATE ${driver_libraries} reko_test_main reko_file_libraries)
target_compile_definitions(reko-example-tests
  PRIVATE REKO_TOY_MODEL="${PROJECT_SOURCE_DIR}/examples/lhcb/models/pvfinder_toy.safetensors")
target_compile_options(reko-example-tests PRIVATE ${reko_quick_compile})
add_dependencies(reko-example-tests reko-alice reko-cms reko-lhcb reko-mu3e reko-silicon)
reko_precompile_tests(reko-example-tests <nlohmann/json.hpp>)
reko_add_test(reko-example-tests)

# Only these use Kokkos, so only these go through the GPU compiler.
if(pipeline_sources)
  add_library(reko_pipeline_tests OBJECT ${pipeline_sources})
  target_include_directories(reko_pipeline_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(reko_pipeline_tests PRIVATE ${driver_libraries} reko_test_main reko::reko reko_kernel_test_options)
  reko_precompile_tests(reko_pipeline_tests <Kokkos_Core.hpp>)
  target_link_libraries(reko-example-tests PRIVATE reko_pipeline_tests)
endif()
