# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Another project can use Reko, both installed and as a subdirectory.

source .ci/lib/leg.sh

install_build_packages
kokkos=$(find_kokkos OPENMP)
work=$REKO_ROOT/build/package
rm -rf "$work"

configure() { cmake -G Ninja --log-level=WARNING "-DKokkos_DIR=$kokkos" "$@" >/dev/null; }

configure -S . -B "$work/library" -DREKO_BUILD_TESTS=OFF -DREKO_BUILD_EXAMPLES=OFF -DREKO_BUILD_BENCHMARKS=OFF
cmake --install "$work/library" --prefix "$work/prefix" >/dev/null
diff --recursive include "$work/prefix/include"

configure -S .ci/consumer -B "$work/installed" "-Dreko_ROOT=$work/prefix"
configure -S .ci/consumer -B "$work/subdirectory" "-DREKO_CHECKOUT=$REKO_ROOT"
for use in installed subdirectory; do
  cmake --build "$work/$use"
  OMP_PROC_BIND=false "$work/$use/consumer"
done
