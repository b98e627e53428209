# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Finds or fetches a Kokkos for the CPU. BACKEND is OPENMP or SERIAL. Each function prints a value for Kokkos_DIR.

cached_kokkos() { sed -n '/NOTFOUND$/d; s/^Kokkos_DIR:[A-Z]*=//p' "$1/CMakeCache.txt" 2>/dev/null || true; }

# installed_kokkos BACKEND: the suitable Kokkos that CMake finds by itself or through Kokkos_ROOT, if any.
installed_kokkos() {
  local probe
  probe=$(mktemp -d)
  if cmake -S "$REKO_ROOT/cmake/probe" -B "$probe" -G Ninja "-DREKO_BACKEND=$1" >/dev/null 2>&1; then
    cached_kokkos "$probe"
  elif [[ -n ${Kokkos_ROOT:-} ]]; then
    say "Kokkos_ROOT=$Kokkos_ROOT is not a Kokkos 4.5 to 5.x that runs on $1, so it is not used"
  fi
  rm -rf "$probe"
}

add_kokkos_package() {
  cp "$REKO_ROOT/cmake/debian/KokkosConfig.cmake" "$1"/usr/lib/*/cmake/Kokkos/KokkosConfigVersion.cmake "$1"
}

# debian_kokkos BACKEND: Debian sid's Kokkos, unpacked on first use.
debian_kokkos() {
  local name=kokkos-${1,,} package=libkokkos-dev
  [[ $1 != SERIAL ]] || package=libtrilinos-kokkos-dev
  is_debian || die "found no Kokkos 4.5 to 5.x that runs on $1. Install one with your package manager, Spack or" \
    "Kokkos' own instructions, and set Kokkos_ROOT to its prefix"
  unpack_sid "$name" add_kokkos_package "$package"
  echo "$REKO_DEPS/$name"
}

# find_kokkos BACKEND: an installed Kokkos if there is one, or else Debian's.
find_kokkos() {
  local found
  found=$(installed_kokkos "$1")
  if [[ -n $found ]]; then echo "$found"; else debian_kokkos "$1"; fi
}

add_kokkos_kernels_package() { cp "$REKO_ROOT/cmake/debian/KokkosKernelsConfig.cmake" "$1"; }

# debian_kokkos_kernels: a value for KokkosKernels_DIR. These headers need the Kokkos of `debian_kokkos SERIAL`.
debian_kokkos_kernels() {
  unpack_sid kokkos-kernels add_kokkos_kernels_package --no-depends libtrilinos-kokkos-kernels-dev
  echo "$REKO_DEPS/kokkos-kernels"
}
