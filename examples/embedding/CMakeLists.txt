# SPDX-License-Identifier: Apache-2.0
# Each example checks its own answer, and is a test.

function(reko_embedding_example name source)
  add_executable(reko-${name} ${source})
  target_include_directories(reko-${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(reko-${name} PRIVATE reko_options ${ARGN})
endfunction()

function(reko_embedding_test name source)
  reko_embedding_example(${ARGV})
  add_test(NAME embedding-${name} COMMAND reko-${name})
endfunction()

reko_embedding_test(own-kernel own_kernel.cpp reko::reko)

# Kokkos' Threads back end has one instance, which only the main thread may use.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SERIAL OR Kokkos_ENABLE_OPENMP)
  # Kokkos is private, so its users need neither its headers nor a GPU compiler.
  add_library(reko_tracker STATIC tracker.cpp)
  target_include_directories(reko_tracker PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(reko_tracker PRIVATE reko::reko reko_options)

  if(Kokkos_ENABLE_CUDA)
    find_package(CUDAToolkit REQUIRED)
    reko_embedding_test(cuda-graph cuda_graph.cpp reko_tracker CUDA::cudart)
  elseif(Kokkos_ENABLE_HIP)
    find_package(hip REQUIRED)
    reko_embedding_test(hip-graph cuda_graph.cpp reko_tracker hip::host)
  else()
    find_package(TBB 2021 QUIET)
    if(TBB_FOUND)
      reko_embedding_test(tbb-pipeline tbb_pipeline.cpp reko_tracker TBB::tbb)
    else()
      message(STATUS "Without oneTBB its embedding example is left out")
    endif()
  endif()
endif()

reko_embedding_example(barrel barrel.cpp reko::reko reko_example_common)
reko_embedding_example(barrel-toy barrel_toy.cpp reko_example_common)
add_test(NAME embedding-barrel-hits COMMAND reko-barrel-toy simulate 2 1000 hits.csv)
add_test(NAME embedding-barrel-tracks COMMAND reko-barrel hits.csv tracks.csv)
add_test(NAME embedding-barrel COMMAND reko-barrel-toy score 2 1000 tracks.csv 0.9 0.03)
set_tests_properties(embedding-barrel-hits PROPERTIES FIXTURES_SETUP barrel_hits)
set_tests_properties(embedding-barrel-tracks PROPERTIES FIXTURES_REQUIRED barrel_hits FIXTURES_SETUP barrel_tracks)
set_tests_properties(embedding-barrel PROPERTIES FIXTURES_REQUIRED barrel_tracks)

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/shifted.csv "hit_id,x,y,z,volume_id,layer_id\n9,1,5,2,5,3,5,8,2\n")
add_test(NAME embedding-barrel-shifted-row COMMAND reko-barrel shifted.csv unwritten.csv)
set_tests_properties(embedding-barrel-shifted-row PROPERTIES PASS_REGULAR_EXPRESSION "line 2: the row has 9 fields")

reko_embedding_example(fits fits/main.cpp reko::reko reko_surfaces_host)
foreach(example IN ITEMS barrel spectrometer telescope)
  target_sources(reko-fits PRIVATE fits/${example}.cpp)
  add_test(NAME fits-${example} COMMAND reko-fits ${example} fits-${example})
endforeach()
