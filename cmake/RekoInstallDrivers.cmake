# SPDX-License-Identifier: Apache-2.0
# The component `drivers`: those that have been built. Their model and defaults are compiled in.

set(reko_drivers reko-alice reko-cms reko-lhcb reko-mu3e reko-silicon)

get_target_property(reko_kokkos_link_options Kokkos::kokkos INTERFACE_LINK_OPTIONS)
if(NOT reko_kokkos_link_options MATCHES "--dynamic-linker=([^;]+)")
  if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    # A shared Kokkos or MPI is found where it is installed.
    set_target_properties(${reko_drivers} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  install(TARGETS ${reko_drivers} RUNTIME COMPONENT drivers OPTIONAL)
  return()
endif()

# The Kokkos of debian/KokkosConfig.cmake lives in the checkout, and so do the loader and libraries that it needs.
set(reko_loader ${CMAKE_MATCH_1})
cmake_path(GET reko_loader FILENAME reko_loader_name)
file(RELATIVE_PATH reko_bin_to_private ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/reko)
list(TRANSFORM reko_drivers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE reko_driver_files)

configure_file(${CMAKE_CURRENT_LIST_DIR}/debian/launcher.in launcher @ONLY)
file(READ ${CMAKE_CURRENT_LIST_DIR}/debian/InstallDrivers.cmake reko_install_code)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/debian/InstallDrivers.cmake)
string(CONFIGURE "${reko_install_code}" reko_install_code @ONLY)
install(CODE "${reko_install_code}" COMPONENT drivers)
