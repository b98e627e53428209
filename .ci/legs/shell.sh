# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# ShellCheck on every shell script.

source .ci/lib/leg.sh

install_missing git:git shellcheck:shellcheck
project_files . | xargs --delimiter='\n' grep --files-with-matches -E '^(#!.*bash|# shellcheck shell=bash)$' |
  xargs --delimiter='\n' shellcheck --external-sources --source-path=SCRIPTDIR
