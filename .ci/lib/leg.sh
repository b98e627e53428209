# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# What every leg starts with. Legs run in the root of the checkout.

source scripts/lib/setup.sh

# conda_forge NAME PACKAGE...: installs the packages into .deps/NAME, unless a complete installation is there.
conda_forge() {
  local prefix=$REKO_DEPS/$1
  shift
  [[ ! -f $prefix/complete ]] || return 0
  has_command micromamba || die "install $* or micromamba, which can fetch that from conda-forge"
  say "Installing $* from conda-forge into $prefix"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/complete"
}

# in_parallel FUNCTION ITEM...: calls FUNCTION on each item, one a core, and fails if any call does.
# FUNCTION runs in a new shell, which sees only exported variables.
in_parallel() {
  export -f "${1?}" say die
  printf '%s\0' "${@:2}" |
    xargs --null --max-args=1 "--max-procs=$CMAKE_BUILD_PARALLEL_LEVEL" bash -euo pipefail -c "$1 \"\$0\""
}
