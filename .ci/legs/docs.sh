# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# The manual's quotes and links, the columns' names, the Doxygen reference, and CITATION.cff.

source .ci/lib/leg.sh

install_missing python3:python3
python3 tests/docs/check_docs_test.py
scripts/check_docs.py
.ci/check_columns.py
scripts/reference

if ! has_command cffconvert; then
  conda_forge cffconvert cffconvert
  PATH=$REKO_DEPS/cffconvert/bin:$PATH
fi
cffconvert --validate --infile CITATION.cff
grep -qF "project(reko VERSION $(sed -n 's/^version: //p' CITATION.cff) " CMakeLists.txt ||
  die "CITATION.cff and CMakeLists.txt name different versions"
