# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Builds the fuzzers and runs each briefly. REKO_FUZZ_RUNS and REKO_FUZZ_SEED make a longer or another search.

source .ci/lib/leg.sh
source .ci/lib/tidy.sh

install_missing clang++-19:clang-19 libclang-rt-19-dev
install_tidy
install_build_packages
export TIDY_BUILD=build/fuzz
kokkos=$(find_kokkos SERIAL)
# For so few runs, optimising would cost more than it saves.
cmake --preset serial -B "$TIDY_BUILD" "-DKokkos_DIR=$kokkos" -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS_DEBUG=-g1 -DREKO_NATIVE=OFF -DREKO_BUILD_FUZZERS=ON \
  -DREKO_BUILD_{TESTS,EXAMPLES,BENCHMARKS}=OFF >/dev/null
cmake --build "$TIDY_BUILD" --target reko-fuzz

export OMP_NUM_THREADS=3 # so that tables are parsed in pieces
fuzz() {
  local log
  log=$("$TIDY_BUILD/bin/reko-fuzz" "--target=$1" "-seed=${REKO_FUZZ_SEED:-1}" "-runs=${REKO_FUZZ_RUNS:-300}" \
    -timeout=60 -print_funcs=0 "-artifact_prefix=$TIDY_BUILD/$1-" 2>&1) || { tail -n 60 <<<"$log" >&2; die "the fuzzer $1 found a fault"; }
  echo "$1: $(grep -o 'DONE.*ft: [0-9]*' <<<"$log")"
}

listing=$("$TIDY_BUILD/bin/reko-fuzz")
mapfile -t targets <<<"$listing"
in_parallel fuzz "${targets[@]}"

tidy "$TIDY_BUILD"/fuzz/CMakeFiles/reko-fuzz.dir/Unity/unity_harness_cxx.cxx
