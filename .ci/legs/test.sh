# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The default build with warnings as errors, its tests, and the demo.

source .ci/lib/leg.sh

install_missing ccache:ccache
configure_preset openmp -DREKO_WERROR=ON
scripts/test
scripts/demo
