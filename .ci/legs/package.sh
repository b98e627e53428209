# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The archive's drivers run without a checkout, and another project can use Reko in three ways.

source .ci/lib/leg.sh

install_build_packages
install_clang
install_mpi
install_missing ccache:ccache git:git
kokkos_4=$(debian_kokkos SERIAL)
kokkos_5=$(debian_kokkos OPENMP)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMP_PROC_BIND=false

say "Making an archive from a copy of the checkout and its Kokkos"
copy=$work/checkout
mkdir -p "$copy/.deps"
project_files . | xargs --delimiter='\n' cp --parents --target-directory="$copy"
cp --archive "$kokkos_5" "$copy/.deps"
(
  # With the test leg's paths and flags, so that ccache has the code.
  cd "$copy" || exit
  export CCACHE_BASEDIR=$copy
  cmake --preset openmp "-DKokkos_DIR=$copy/.deps/${kokkos_5##*/}" -DREKO_WERROR=ON -DREKO_WITH_MPI=ON \
    -DREKO_BUILD_TESTS=OFF -DREKO_BUILD_BENCHMARKS=OFF >/dev/null
  cmake --install build/openmp --prefix "$work/headers" >/dev/null
  cmake --build --preset openmp --target package >/dev/null
)
prefix="$work/unpacked archive"
mkdir "$prefix"
tar --extract --file "$copy"/build/openmp/reko-*.tar.gz --directory "$prefix" --strip-components=1
rm -rf "$copy"

diff --recursive include "$prefix/include"
diff --recursive include "$work/headers/include"
[[ ! -e $work/headers/bin ]] || die "drivers were installed before they were built"

mkdir "$work/elsewhere"
for driver in reko-{alice,cms,lhcb,mu3e,silicon}; do
  say "$driver, unpacked"
  (
    cd "$work/elsewhere" || exit
    ln --symbolic "$prefix/bin/$driver" link
    ./link simulate --events 2 --output "$driver events" >/dev/null
    rm link
    PATH=$prefix/bin:$PATH "$driver" run "$driver events" --output "$driver" >/dev/null
    (($(grep --count ',ok' "$driver/events.csv") == 2)) || die "$driver did not reconstruct its two events"
  )
done

# configure_consumer COMPILER KOKKOS CMAKE_ARGUMENT...
configure_consumer() {
  rm -rf "$work/consumer"
  cmake -G Ninja -S .ci/consumer -B "$work/consumer" --log-level=ERROR "-DCMAKE_CXX_COMPILER=$1" "-DKokkos_DIR=$2" \
    "${@:3}" >/dev/null
}

run_consumer() {
  say "The consumer with $1 and ${*:3}"
  configure_consumer "$@"
  cmake --build "$work/consumer"
  "$work/consumer/consumer"
  cmake --install "$work/consumer" --prefix "$work/nothing" >/dev/null
  [[ ! -e $work/nothing ]] || die "Reko adds files to the consumer's installation"
}

run_consumer g++ "$kokkos_5" "-Dreko_ROOT=$prefix" -DREKO_WANTED=0.1
run_consumer clang++-19 "$kokkos_4" "-Dreko_ROOT=$work/headers" -DREKO_WANTED=0.1
run_consumer g++ "$kokkos_4" "-DREKO_CHECKOUT=$REKO_ROOT"
run_consumer clang++-19 "$kokkos_5" "-DREKO_URL=file://$REKO_ROOT" "-DREKO_COMMIT=$(git rev-parse HEAD)"

say "The package serves a request for an older version, and none for a newer"
configure_consumer g++ "$kokkos_5" "-Dreko_ROOT=$prefix" -DREKO_WANTED=0.0.1
for wanted in 99 '0.0.1...<0.1'; do
  if refusal=$(configure_consumer g++ "$kokkos_5" "-Dreko_ROOT=$prefix" "-DREKO_WANTED=$wanted" 2>&1) ||
    [[ $refusal != *'considered but not accepted'* ]]; then
    die "a request for version $wanted was not refused for its version: $refusal"
  fi
done
