# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# clang-tidy on every source file, and through them on the headers.

source .ci/lib/leg.sh

install_missing git:git clang-tidy-19:clang-tidy-19 libomp-19-dev
configure_preset openmp

tidy() {
  local options=() findings
  # The static analyser takes minutes on test macros, so it reads only the examples.
  [[ $1 == examples/* ]] || options=('--checks=-clang-analyzer-*')
  [[ $1 != tests/* ]] || options=('--checks=-clang-analyzer-*,-performance-inefficient-vector-operation')
  # The build's -Werror is for the build's compiler.
  findings=$(clang-tidy-19 -p build/openmp --quiet --extra-arg=-w "${options[@]}" "$1" 2>&1) ||
    { echo "$findings" >&2; die "clang-tidy rejects $1"; }
  echo "$1: clean, $SECONDS s"
}

listing=$(project_files '*.cpp' ':!.ci')
mapfile -t sources <<<"$listing"
in_parallel tidy "${sources[@]}"
