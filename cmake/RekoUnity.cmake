# SPDX-License-Identifier: Apache-2.0
# With CMAKE_UNITY_BUILD, the sources of a target that share a folder are compiled as one file.

# Groups the sources of every target in DIRECTORY and below. A subfolder joins its parent, and
# support/formats/lhcb and the like join their experiment's.
function(reko_group_sources directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES
      UNITY_BUILD_MODE GROUP UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      file(RELATIVE_PATH relative ${directory} ${source})
      string(REGEX REPLACE "^support/[a-z]+/([a-z0-9]+/)" "\\1" relative ${relative})
      if(relative MATCHES "^([A-Za-z0-9_-]+)/")
        # Clang's static analyser reads an included .cpp file only if the including file's name has this word.
        set_source_files_properties(${source} DIRECTORY ${directory}
          PROPERTIES UNITY_GROUP UnifiedSource_${CMAKE_MATCH_1})
      endif()
    endforeach()
  endforeach()

  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    reko_group_sources(${subdirectory})
  endforeach()
endfunction()

cmake_language(DEFER CALL reko_group_sources ${PROJECT_SOURCE_DIR})
