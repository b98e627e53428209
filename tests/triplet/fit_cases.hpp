// SPDX-License-Identifier: Apache-2.0
// The reference fits of triplet_cases.json. The reader is compiled apart, so that no GPU compiler sees the parser.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace reko::test {

struct FitCase {
  struct Values {
    double k, sigma_k, chi2, phi, theta;
  };

  std::string name;
  std::vector<std::array<double, 3>> hits;
  double bz;
  bool angles_given;
  std::vector<double> scattering;  ///< for each hit; 0 at the ends
  Values linear, exact;
  Values double_tolerance, float_tolerance, exact_tolerance;
};

std::vector<FitCase> read_fit_cases(const std::filesystem::path& file);

}  // namespace reko::test
