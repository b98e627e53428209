// SPDX-License-Identifier: Apache-2.0
// The entry point of every test program. Takes Kokkos' flags (--kokkos-num-threads=N) as well as Catch2's.

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string>

#include "support/data.hpp"
#include "support/runner.hpp"

int main(int argc, char** argv) {
  setenv("OMP_PROC_BIND", "false", /*overwrite=*/0);  // Kokkos warns if it is not set
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (!reko::test::run_tests(argc, argv)) return EXIT_FAILURE;

  const char* missing_data_code = std::getenv("REKO_MISSING_DATA_EXIT_CODE");
  return reko::test::data_was_missing && missing_data_code != nullptr ? std::stoi(missing_data_code) : EXIT_SUCCESS;
}
