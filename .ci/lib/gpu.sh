# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Compiling for a GPU with no GPU build of Kokkos. Debian's package ships every back end's headers, so only the
# generated configuration headers need replacing. It has no library for them.

# switch_macros on|off FILE MACRO...: edits a configuration header. An unknown macro is an error.
switch_macros() {
  local macro line
  for macro in "${@:3}"; do
    line="#define $macro"
    [[ $1 == on ]] || line="/* #undef $macro */"
    sed -i -E "s,^(#define $macro|/\* #undef $macro \*/)\$,$line," "$2"
    grep -qxF "$line" "$2" || die "Kokkos' $(basename "$2") has no $macro"
  done
}

# write_backend_header FILE HEADER...
write_backend_header() {
  echo '#pragma once' >"$1"
  printf '#include <%s.hpp>\n' "${@:2}" >>"$1"
}

# configure_gpu_kokkos FOLDER Cuda|HIP MACRO...
# Makes FOLDER anew. Its file `flags` has the compiler's arguments for that back end, one a line, and `kernels.cpp`
# has every kernel and the examples' code that needs Kokkos: in one unit, so that each kernel is compiled once.
configure_gpu_kokkos() {
  local folder=$1 config=$1/kokkos-config name=$2 backend=${2^^} headers
  shift 2
  headers=$(debian_kokkos OPENMP)/usr/include/kokkos
  rm -rf "$folder"
  mkdir -p "$config/desul/atomics"

  cp "$headers/KokkosCore_config.h" "$config"
  switch_macros off "$config/KokkosCore_config.h" KOKKOS_ENABLE_OPENMP
  switch_macros on "$config/KokkosCore_config.h" KOKKOS_ENABLE_SERIAL "KOKKOS_ENABLE_$backend" "$@"
  cp "$headers/desul/atomics/Config.hpp" "$config/desul/atomics"
  switch_macros on "$config/desul/atomics/Config.hpp" "DESUL_ATOMICS_ENABLE_$backend"
  write_backend_header "$config/KokkosCore_Config_SetupBackend.hpp" "setup/Kokkos_Setup_$name"
  write_backend_header "$config/KokkosCore_Config_FwdBackend.hpp" fwd/Kokkos_Fwd_{SERIAL,"$backend"}
  write_backend_header "$config/KokkosCore_Config_DeclareBackend.hpp" decl/Kokkos_Declare_{SERIAL,"$backend"}

  printf '%s\n' -std=c++20 -DNDEBUG -Iinclude -Iexamples -Itests -isystem "$config" -isystem "$headers" >"$folder/flags"
  printf '#include "%s"\n' "$REKO_ROOT"/{tests/kernels,examples/{support/app/{*/reconstructor,stream},embedding/tracker}}.cpp \
    "$REKO_ROOT"/examples/{alice,lhcb,mu3e,silicon}/settings.cpp >"$folder/kernels.cpp"
}
