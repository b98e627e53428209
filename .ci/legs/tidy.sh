# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# clang-tidy on what a unity build compiles, and through that on every source file and header.

source .ci/lib/leg.sh
source .ci/lib/tidy.sh

install_missing git:git
install_tidy
install_mpi
# A folder of its own, because the test leg may be at work in build/openmp.
export TIDY_BUILD=build/tidy
install_build_packages
kokkos=$(find_kokkos OPENMP)
cmake --preset openmp -B "$TIDY_BUILD" "-DKokkos_DIR=$kokkos" -DREKO_CHECK_HEADERS=OFF -DREKO_WITH_MPI=ON >/dev/null

listing=$(sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$TIDY_BUILD/compile_commands.json")
mapfile -t units <<<"$listing"

compiled=$listing$'\n'$(sed -n 's/^#include "\(.*\.cpp\)"$/\1/p' "${units[@]}")
# The kernels leg reads what needs Kokkos-Kernels, and the fuzz leg its own sources. Only nvcc reads cuda_*.
sources=$(project_files '*.cpp' ':!.ci' ':!*/kokkos_kernels/*' ':!fuzz' ':!*/cuda_*')
while read -r source; do
  [[ $compiled == *"/$source"* ]] || die "no target compiles $source, so clang-tidy would not read it"
done <<<"$sources"

in_parallel tidy "${units[@]}"
