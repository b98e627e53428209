# SPDX-License-Identifier: Apache-2.0
# Only the small targets that launch kernels link Kokkos, and privately: whatever links it goes through the GPU compiler.

include(${PROJECT_SOURCE_DIR}/cmake/RekoEmbed.cmake)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

function(reko_example_library target)
  add_library(${target} STATIC ${ARGN})
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE reko_options)
endfunction()

reko_example_library(reko_example_stream common/stream.cpp)
target_link_libraries(reko_example_stream PRIVATE reko::reko)

reko_example_library(reko_example_common
  common/checksum.cpp
  common/command_line.cpp
  common/compression.cpp
  common/csv_reader.cpp
  common/event_rows.cpp
  common/input_file.cpp
  common/inputs.cpp
  common/output_file.cpp
  common/progress.cpp
  common/report.cpp
  common/run_log.cpp
  common/settings.cpp
  common/simulation_folder.cpp
  common/stream_threads.cpp
  common/table.cpp
  common/text.cpp
  common/timing.cpp
  common/truth_follower.cpp)
set_source_files_properties(common/command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS REKO_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS ${reko_quick_compile})
target_link_libraries(reko_example_common
  PUBLIC reko_example_stream Threads::Threads
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ZLIB::ZLIB)

reko_example_library(reko_lhcb_host
  lhcb/formats/bank_file.cpp
  lhcb/formats/json_event.cpp
  lhcb/formats/mdf_file.cpp
  lhcb/formats/mdf_record.cpp
  lhcb/formats/truth_files.cpp
  lhcb/geometry.cpp
  lhcb/geometry_finder.cpp
  lhcb/model.cpp
  lhcb/reader.cpp
  lhcb/score.cpp
  lhcb/score_report.cpp
  lhcb/simulation.cpp
  lhcb/simulation/collisions.cpp
  lhcb/simulation/readout.cpp
  lhcb/simulation/secondaries.cpp
  lhcb/simulation/sensors.cpp
  lhcb/simulation/transport.cpp
  lhcb/simulation_files.cpp
  lhcb/vertex_score.cpp)
reko_embed_file(${CMAKE_CURRENT_SOURCE_DIR}/lhcb/models/pvfinder_toy.safetensors
  ${CMAKE_CURRENT_BINARY_DIR}/embedded/pvfinder_toy.inc)
# The library's configuration headers and its readers of weights need no Kokkos.
target_include_directories(reko_lhcb_host
  PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_link_libraries(reko_lhcb_host PUBLIC reko_example_common PRIVATE nlohmann_json::nlohmann_json)

reko_example_library(reko_lhcb_pipeline lhcb/reconstructor.cpp lhcb/settings.cpp)
target_include_directories(reko_lhcb_pipeline PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(reko_lhcb_pipeline PUBLIC reko_example_common PRIVATE reko_lhcb_host reko::reko)

add_executable(reko-lhcb lhcb/driver.cpp lhcb/main.cpp lhcb/vertex_log.cpp)
target_link_libraries(reko-lhcb PRIVATE reko_lhcb_host reko_lhcb_pipeline reko_options)

reko_example_library(reko_cms_host
  cms/detector.cpp
  cms/formats/conditions_file.cpp
  cms/formats/digi_file.cpp
  cms/formats/fed_file.cpp
  cms/formats/fed_packer.cpp
  cms/formats/truth_file.cpp
  cms/geometry.cpp
  cms/reader.cpp
  cms/score.cpp
  cms/simulation.cpp
  cms/simulation_files.cpp)
target_include_directories(reko_cms_host PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(reko_cms_host PUBLIC reko_example_common)

reko_example_library(reko_cms_pipeline cms/reconstructor.cpp)
target_link_libraries(reko_cms_pipeline PUBLIC reko_cms_host PRIVATE reko::reko)

add_executable(reko-cms cms/conditions_finder.cpp cms/driver.cpp cms/main.cpp)
target_link_libraries(reko-cms PRIVATE reko_cms_pipeline reko_options)

reko_example_library(reko_alice_host
  alice/conditions.cpp
  alice/formats/cluster_file.cpp
  alice/formats/cluster_table.cpp
  alice/formats/frame_file.cpp
  alice/formats/hit_columns.cpp
  alice/formats/map_file.cpp
  alice/formats/point_table.cpp
  alice/formats/reference_tables.cpp
  alice/formats/truth_file.cpp
  alice/frame.cpp
  alice/reader.cpp
  alice/reference.cpp
  alice/score.cpp
  alice/score_parts.cpp
  alice/score_report.cpp
  alice/seams.cpp
  alice/slicer.cpp
  alice/simulation.cpp
  alice/simulation/collisions.cpp
  alice/simulation/distortions.cpp
  alice/simulation/flight.cpp
  alice/simulation/merging.cpp
  alice/simulation/points.cpp
  alice/simulation/readout.cpp
  alice/simulation/recorder.cpp
  alice/simulation/rows.cpp
  alice/simulation_files.cpp
  alice/simulation_frames.cpp)
target_link_libraries(reko_alice_host PUBLIC reko_example_common)

reko_example_library(reko_alice_pipeline alice/reconstructor.cpp alice/settings.cpp)
target_link_libraries(reko_alice_pipeline PUBLIC reko_example_common PRIVATE reko::reko)

add_executable(reko-alice alice/driver.cpp alice/frame_log.cpp alice/main.cpp alice/track_tables.cpp)
target_link_libraries(reko-alice PRIVATE reko_alice_host reko_alice_pipeline reko_options)

reko_example_library(reko_mu3e_host
  mu3e/formats/chunk_file.cpp
  mu3e/formats/hit_table.cpp
  mu3e/formats/truth_file.cpp
  mu3e/reader.cpp
  mu3e/score.cpp
  mu3e/simulation.cpp
  mu3e/simulation_files.cpp)
target_include_directories(reko_mu3e_host PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(reko_mu3e_host PUBLIC reko_example_common)

reko_example_library(reko_mu3e_pipeline mu3e/reconstructor.cpp mu3e/settings.cpp)
target_link_libraries(reko_mu3e_pipeline PUBLIC reko_mu3e_host PRIVATE reko::reko)

add_executable(reko-mu3e mu3e/driver.cpp mu3e/main.cpp)
target_link_libraries(reko-mu3e PRIVATE reko_mu3e_pipeline reko_options)
