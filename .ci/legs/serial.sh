# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The tests on the oldest supported Kokkos: Debian's serial one, whatever else is installed.

source .ci/lib/leg.sh

install_missing ccache:ccache
kokkos=$(debian_kokkos SERIAL)
configure_preset serial "-DKokkos_DIR=$kokkos" -DREKO_WERROR=ON -DREKO_BUILD_BENCHMARKS=OFF -DREKO_QUICK_KERNEL_TESTS=ON
say "Kokkos $(sed -n 's/^set(PACKAGE_VERSION "\(.*\)")$/\1/p' "$kokkos/KokkosConfigVersion.cmake")"
scripts/test serial
