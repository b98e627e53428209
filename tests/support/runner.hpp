// SPDX-License-Identifier: Apache-2.0
#pragma once

namespace reko::test {

/// Runs the test cases that Catch2's flags select, and says whether all passed.
bool run_tests(int argc, char** argv);

}  // namespace reko::test
