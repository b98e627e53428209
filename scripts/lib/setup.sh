# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Loads all of the set-up functions.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
source "$REKO_ROOT/scripts/lib/apt.sh"
source "$REKO_ROOT/scripts/lib/sid.sh"
source "$REKO_ROOT/scripts/lib/kokkos.sh"

install_build_packages() {
  install_missing cmake:cmake ninja:ninja-build c++:g++ pkg-config:pkgconf catch2 libbenchmark-dev libcli11-dev \
    libdeflate-dev libfast-float-dev libhdf5-dev libisal-dev libjemalloc-dev liblzma-dev libsimdjson-dev libtbb-dev \
    libzstd-dev nlohmann-json3-dev zlib1g-dev
}

# configure_preset PRESET [CMAKE_ARGUMENT...]
# Sets up what build/PRESET needs and configures it. CMake's output is shown only if it fails.
configure_preset() {
  local preset=$1 build=$REKO_ROOT/build/$1 kokkos log
  shift
  install_build_packages
  kokkos=$(cached_kokkos "$build")
  if [[ ! -d $kokkos ]]; then
    case $preset in
      openmp | sanitizers) kokkos=$(find_kokkos OPENMP) ;;
      serial) kokkos=$(find_kokkos SERIAL) ;;
      *) kokkos= ;;
    esac
    say "Configuring build/$preset${kokkos:+ with the Kokkos in $kokkos}"
  fi
  if ! log=$(cd "$REKO_ROOT" && cmake --preset "$preset" ${kokkos:+"-DKokkos_DIR=$kokkos"} "$@" 2>&1); then
    echo "$log" >&2
    # A cache left by a failure would hold on to an unsuitable Kokkos.
    [[ -f $build/build.ninja ]] || rm -f "$build/CMakeCache.txt"
    die "could not configure the preset '$preset'"
  fi
}
