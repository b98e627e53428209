# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Finds a Python that can run scripts/plotting.

can_plot() {
  has_command "$1" && "$1" -c 'import sys; from importlib.util import find_spec
sys.exit(sys.version_info < (3, 10) or not all(map(find_spec, ["matplotlib", "numpy", "pandas"])))' 2>/dev/null
}

# plotting_python ARGUMENT...: runs $PYTHON; or else python3, if it has the packages; or else the system's, with them.
plotting_python() {
  local python=${PYTHON:-python3}
  if ! can_plot "$python"; then
    local needs="Python 3.10 or later with matplotlib, numpy and pandas"
    [[ -z ${PYTHON:-} ]] || die "PYTHON=$PYTHON is not $needs"
    python=/usr/bin/python3
    can_plot "$python" || install_missing python3-h5py python3-matplotlib python3-numpy python3-pandas
    can_plot "$python" || die "pictures need $needs; install them, or name such a Python in PYTHON"
  fi
  PYTHONPATH=$REKO_ROOT/scripts${PYTHONPATH:+:$PYTHONPATH} "$python" -B "$@"
}
