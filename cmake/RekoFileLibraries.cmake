# SPDX-License-Identifier: Apache-2.0
# reko_file_libraries: what the drivers and the fuzzers read and write files with.

include_guard(GLOBAL)

find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
pkg_check_modules(reko_codecs REQUIRED IMPORTED_TARGET GLOBAL hdf5 libdeflate libisal liblzma libzstd simdjson)

add_library(reko_file_libraries INTERFACE)
target_include_directories(reko_file_libraries SYSTEM INTERFACE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(reko_file_libraries INTERFACE nlohmann_json::nlohmann_json PkgConfig::reko_codecs TBB::tbb ZLIB::ZLIB)
