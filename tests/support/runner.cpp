// SPDX-License-Identifier: Apache-2.0
// Catch2's runner. With v2 this file holds all of Catch2, so it is kept apart from Kokkos and the GPU compiler.

#if REKO_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "support/runner.hpp"

bool reko::test::run_tests(int argc, char** argv) { return Catch::Session().run(argc, argv) == 0; }
