# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Every C++ file is formatted, and every source file names its licence.

source .ci/lib/leg.sh

scripts/format --check

sources=$(project_files '*.cpp' '*.hpp' '*.cmake' '*CMakeLists.txt' '*.py' '*.sh' scripts .ci)
status=0
while read -r file; do
  if [[ $(head -n 2 "$file") != *'SPDX-License-Identifier: Apache-2.0'* ]]; then
    echo "$file: does not start with 'SPDX-License-Identifier: Apache-2.0'" >&2
    status=1
  fi
done <<<"$sources"
exit "$status"
