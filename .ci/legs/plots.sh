# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The tables of `run --details`, the pictures, and results.h5 in Python, from small simulations. It uses the drivers of
# the test leg.

source .ci/lib/leg.sh
source scripts/lib/plotting.sh

install_missing ccache:ccache python3-h5py python3-matplotlib python3-numpy python3-pandas
conda_forge awkward awkward h5py
export PYTHON=/usr/bin/python3 REKO_AWKWARD_PYTHON=$REKO_DEPS/awkward/bin/python
scripts/build openmp reko-alice reko-cms reko-lhcb reko-mu3e reko-silicon
plotting_python -m unittest discover --start-directory tests/plots
