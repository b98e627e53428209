# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The library's tests with the other compiler, Clang, on the oldest supported Kokkos: Debian's serial one.

source .ci/lib/leg.sh

install_build_packages
install_clang
kokkos=$(debian_kokkos SERIAL)
say "Kokkos $(sed -n 's/^set(PACKAGE_VERSION "\(.*\)")$/\1/p' "$kokkos/KokkosConfigVersion.cmake")"

# A folder of its own, because build/serial may belong to another compiler.
build=build/clang
cmake --preset serial -B "$build" --log-level=ERROR -DCMAKE_CXX_COMPILER=clang++-19 "-DKokkos_DIR=$kokkos" \
  -DREKO_WERROR=ON -DREKO_BUILD_{EXAMPLES,BENCHMARKS}=OFF "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG" -DREKO_PRECOMPILE_TESTS=ON \
  "${WITHOUT_EXTRAS[@]}" >/dev/null
cmake --build "$build" --target reko-tests
ctest --test-dir "$build" --output-on-failure --no-tests=error --tests-regex '^(reko-tests|headers)'
