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

reko_embedding_example(fits fits/main.cpp reko::reko reko_surfaces_host)
foreach(example IN ITEMS barrel spectrometer telescope)
  target_sources(reko-fits PRIVATE fits/${example}.cpp)
  add_test(NAME fits-${example} COMMAND reko-fits ${example} fits-${example})
endforeach()
