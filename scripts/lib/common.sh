# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# What every script starts with: strict mode, the checkout's folders, and messages.

set -euo pipefail
shopt -s inherit_errexit

REKO_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export REKO_DEPS=$REKO_ROOT/.deps
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

# Prints the calling script's opening comment if the argument asks for help.
answer_help() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '3,/^$/s/^# \?//p' "$0"
    exit 0
  fi
}

# Waits until no other process holds the lock FILE, then holds it until this shell or subshell ends.
hold_lock() {
  has_command flock || return 0
  mkdir -p "$(dirname "$1")"
  local descriptor
  exec {descriptor}>"$1"
  flock --nonblock "$descriptor" || { say "Waiting for $1" && flock "$descriptor"; }
}

# project_files PATTERN...: the existing files that match and that git does not ignore, relative to the checkout.
project_files() {
  local file
  git -C "$REKO_ROOT" ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    [[ ! -f $REKO_ROOT/$file ]] || echo "$file"
  done
}
