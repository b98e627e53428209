# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The library's tests and the drivers with the other compiler, Clang, on the oldest supported Kokkos: Debian's serial one.

source .ci/lib/leg.sh

install_build_packages
install_clang
kokkos=$(debian_kokkos SERIAL)
say "Kokkos $(sed -n 's/^set(PACKAGE_VERSION "\(.*\)")$/\1/p' "$kokkos/KokkosConfigVersion.cmake")"

# A folder of its own, because build/serial may belong to another compiler.
build=build/clang
cmake --preset serial -B "$build" --log-level=ERROR -DCMAKE_CXX_COMPILER=clang++-19 "-DKokkos_DIR=$kokkos" \
  -DREKO_WERROR=ON -DREKO_BUILD_BENCHMARKS=OFF "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG" -DREKO_PRECOMPILE_TESTS=ON \
  "${WITHOUT_EXTRAS[@]}" >/dev/null
cmake --build "$build" --target reko-tests reko-{alice,cms,lhcb,mu3e,silicon}
ctest --test-dir "$build" --output-on-failure --no-tests=error --tests-regex '^(reko-tests|headers)'

rm -rf "$build/runs"
for driver in alice cms lhcb mu3e silicon; do
  "$build/bin/reko-$driver" simulate --events 4 --output "$build/runs/$driver"
  "$build/bin/reko-$driver" run "$build/runs/$driver" --batch 2 --streams 2 --output "$build/runs/$driver-results"
  grep -q '"flagged_events": 0' "$build/runs/$driver-results/report.json" || die "reko-$driver has flagged an event"
done
