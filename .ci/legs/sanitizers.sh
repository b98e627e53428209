# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The library's tests under ASan and UBSan. Warnings are not errors here: GCC gives false ones on instrumented code.
# The drivers' tests would take a fifth of CI's time: `scripts/test sanitizers` has them, and the fuzz leg their readers.

source .ci/lib/leg.sh

configure_preset sanitizers -DREKO_PRECOMPILE_TESTS=ON "${WITHOUT_EXTRAS[@]}"
cmake --build --preset sanitizers --target reko-tests
# Those cases repeat the same calls on many sound events, and the test and serial legs run them.
ctest --preset sanitizers --tests-regex '^reko-tests' --label-exclude statistics
