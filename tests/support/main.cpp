// SPDX-License-Identifier: Apache-2.0
// The entry point of every test program. Takes Kokkos' flags (--kokkos-num-threads=N) as well as Catch2's.

#if REKO_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string>

#include "support/data.hpp"

int main(int argc, char** argv) {
  setenv("OMP_PROC_BIND", "false", /*overwrite=*/0);  // Kokkos warns if it is not set
  const Kokkos::ScopeGuard kokkos(argc, argv);
  // Catch2 v2 returns the number of failures, which could be mistaken for the code below.
  if (Catch::Session().run(argc, argv) != 0) return EXIT_FAILURE;

  const char* missing_data_code = std::getenv("REKO_MISSING_DATA_EXIT_CODE");
  return reko::test::data_was_missing && missing_data_code != nullptr ? std::stoi(missing_data_code) : EXIT_SUCCESS;
}
