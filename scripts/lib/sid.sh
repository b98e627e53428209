# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Unpacks packages of Debian sid under .deps/, without root and without changing the system.

SID_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

is_debian() { has_apt && [[ $(os_release ID) == debian ]]; }

os_release() { sed -n "s/^$1=//p" /etc/os-release | tr -d '"'; }

# Prints the address of the Debian mirror in this machine's sources.
# shellcheck disable=SC2016  # $(FIELD) is apt's own syntax
debian_mirror() {
  {
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main'
    # Labels are unknown before the first `apt-get update`.
    local release
    for release in "$(os_release VERSION_CODENAME)" stable oldstable testing unstable sid; do
      apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" 'Component: main'
    done
  } | sed -n '1s,/$,,p'
}

# sid_apt WORK ARGUMENT...
# apt-get with sid as its only source and all of its state in WORK. It sees no installed package and runs no hook.
# SID_ARCHITECTURE may name another processor than this machine's.
sid_apt() {
  local work=$1 architecture=${SID_ARCHITECTURE:-$(dpkg --print-architecture)}
  shift
  if [[ ! -f $work/apt.conf ]]; then
    local mirror
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || die "found no Debian mirror in this machine's apt sources"
    mkdir -p "$work"/{empty,lists/partial,cache/archives/partial}
    touch "$work/status"
    echo "deb [signed-by=$SID_KEYRING] $mirror sid main" >"$work/sources.list"
    cat >"$work/apt.conf" <<EOF
#clear APT::Architectures;
#clear APT::Default-Release;
#clear APT::Update;
#clear DPkg;
APT::Architecture "$architecture";
APT::Get::AllowUnauthenticated "false";
APT::Sandbox::User "$(id -un)";
Acquire::AllowInsecureRepositories "false";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::Cache "$work/cache";
Dir::Cache::Archives "$work/cache/archives";
Dir::Etc::Preferences "$work/status";
Dir::Etc::PreferencesParts "$work/empty";
Dir::Etc::SourceList "$work/sources.list";
Dir::Etc::SourceParts "$work/empty";
Dir::State "$work";
Dir::State::Lists "$work/lists";
Dir::State::status "$work/status";
EOF
  fi
  (cd "$work/cache/archives" && apt-get -qq --config-file "$work/apt.conf" "$@" >&2)
}

# unpack_sid NAME FINISH [--no-depends] PACKAGE...
# Unless .deps/NAME exists, unpacks the packages and all that they depend on, and calls FINISH with the tree.
# The tree gets its name last, so one that exists is complete.
unpack_sid() (
  local target=$REKO_DEPS/$1 finish=$2
  local work=$target.partial fetch=(install --yes --download-only --no-install-recommends)
  shift 2
  if [[ $1 == --no-depends ]]; then
    fetch=(download)
    shift
  fi
  hold_lock "$REKO_DEPS/lock"
  [[ ! -d $target ]] || return 0

  say "Unpacking $* from Debian sid into $target"
  rm -rf "$work"
  sid_apt "$work" update --error-on=any ||
    die "could not read and verify Debian sid's index; check the network, and upgrade debian-archive-keyring"
  sid_apt "$work" "${fetch[@]}" "$@" || die "could not download $* from Debian sid"
  local archive
  for archive in "$work"/cache/archives/*.deb; do
    dpkg-deb --extract "$archive" "$work/tree"
    dpkg-deb --show "$archive" >>"$work/tree/packages.txt"
  done
  "$finish" "$work/tree"
  mv "$work/tree" "$target"
  rm -rf "$work"
)
