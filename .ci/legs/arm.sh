# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The library's tests for 64-bit Arm: cross-compiled with Debian's Kokkos for it, and run under QEMU.

source .ci/lib/leg.sh

install_build_packages
install_missing aarch64-linux-gnu-g++:g++-aarch64-linux-gnu qemu-aarch64:qemu-user
SID_ARCHITECTURE=arm64 unpack_sid kokkos-arm64 add_kokkos_package libkokkos-dev

build=build/arm64
cmake --preset openmp -B "$build" --log-level=ERROR "-DKokkos_DIR=$REKO_DEPS/kokkos-arm64" -DREKO_WERROR=ON \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DREKO_NATIVE=OFF \
  -DREKO_CHECK_HEADERS=OFF -DREKO_BUILD_{EXAMPLES,BENCHMARKS}=OFF -DREKO_PRECOMPILE_TESTS=ON \
  -DREKO_QUICK_KERNEL_TESTS=ON >/dev/null
cmake --build "$build" --target reko-tests
ctest --test-dir "$build" --output-on-failure --no-tests=error --tests-regex '^reko-tests' --label-exclude statistics
