# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The tests under ASan and UBSan. Warnings are not errors here: GCC gives false ones on instrumented code.

source .ci/lib/leg.sh

scripts/test sanitizers
