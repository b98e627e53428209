# SPDX-License-Identifier: Apache-2.0
# Installs the headers and the package that find_package(reko) reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(reko_package_dir ${CMAKE_INSTALL_DATADIR}/cmake/reko)
write_basic_package_version_file(rekoConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/ TYPE INCLUDE)
install(TARGETS reko EXPORT rekoTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT rekoTargets NAMESPACE reko:: DESTINATION ${reko_package_dir})
if(TARGET reko::kernels)
  install(TARGETS reko_kokkos_kernels EXPORT rekoKernelsTargets)
  install(EXPORT rekoKernelsTargets NAMESPACE reko:: DESTINATION ${reko_package_dir})
endif()
install(FILES cmake/rekoConfig.cmake ${PROJECT_BINARY_DIR}/rekoConfigVersion.cmake DESTINATION ${reko_package_dir})
install(FILES LICENSE TYPE DOC)
