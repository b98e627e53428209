# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Installs missing system packages.

has_apt() { has_command apt-get && has_command dpkg-query; }

has_package() { [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

# install_missing [COMMAND:]PACKAGE...
# Installs each PACKAGE, unless it is installed or its COMMAND is on the PATH. Without apt only commands are checked.
install_missing() (
  # One at a time: apt does not wait for all of its locks, and a command appears before its installation ends.
  hold_lock "$REKO_DEPS/apt.lock"
  local need missing=()
  for need in "$@"; do
    if [[ $need == *:* ]]; then
      has_command "${need%%:*}" || missing+=("${need#*:}")
    elif has_apt && ! has_package "$need"; then
      missing+=("$need")
    fi
  done
  ((${#missing[@]})) || return 0
  has_apt || die "please install these (Debian's names), then run this again: ${missing[*]}"

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  local advice="as root, run: apt-get update && apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    has_command sudo || die "packages are missing; $advice"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing ${missing[*]}"
  # An unrelated source may be unreachable, so only the installation decides.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null || die "installation failed; $advice"
)
