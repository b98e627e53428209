# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# clang-tidy on what a unity build compiles, and through that on every source file and header.

source .ci/lib/leg.sh

install_missing git:git clang-tidy-19:clang-tidy-19 libomp-19-dev
# A folder of its own, because the test leg may be at work in build/openmp.
export TIDY_BUILD=build/tidy
install_build_packages
kokkos=$(find_kokkos OPENMP)
cmake --preset openmp -B "$TIDY_BUILD" "-DKokkos_DIR=$kokkos" -DREKO_CHECK_HEADERS=OFF >/dev/null

listing=$(sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$TIDY_BUILD/compile_commands.json")
mapfile -t units <<<"$listing"

compiled=$listing$'\n'$(sed -n 's/^#include "\(.*\.cpp\)"$/\1/p' "${units[@]}")
sources=$(project_files '*.cpp' ':!.ci')
while read -r source; do
  [[ $compiled == *"/$source"* ]] || die "no target compiles $source, so clang-tidy would not read it"
done <<<"$sources"

tidy() {
  local unit options=() findings
  unit=$(realpath --relative-to=. "$1")
  unit=${unit#"$TIDY_BUILD"/}
  # The static analyser takes minutes on test macros, so it reads only the examples.
  [[ $unit == examples/* ]] || options=('--checks=-clang-analyzer-*')
  [[ $unit != tests/* ]] || options=('--checks=-clang-analyzer-*,-performance-inefficient-vector-operation')
  # Compiler warnings are left to the build's compiler.
  findings=$(clang-tidy-19 -p "$TIDY_BUILD" --quiet --extra-arg=-w "${options[@]}" "$1" 2>&1) ||
    { echo "$findings" >&2; die "clang-tidy rejects $unit"; }
  echo "$unit: clean, $SECONDS s"
}

in_parallel tidy "${units[@]}"
