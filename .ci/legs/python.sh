# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# ruff and mypy on every Python file.

source .ci/lib/leg.sh

install_missing git:git
listing=$(project_files '*.py')
if [[ -z $listing ]]; then
  echo "The project has no Python files."
  exit 0
fi
mapfile -t files <<<"$listing"

if ! has_command ruff || ! has_command mypy; then
  conda_forge python-linters ruff mypy
  PATH=$REKO_DEPS/python-linters/bin:$PATH
fi
ruff check --no-cache --line-length 120 "${files[@]}"
ruff format --no-cache --line-length 120 --diff "${files[@]}"
mypy --config-file .ci/mypy.ini "${files[@]}"
