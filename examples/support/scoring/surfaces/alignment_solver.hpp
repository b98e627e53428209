// SPDX-License-Identifier: Apache-2.0
// Solves the records of a Millepede file by least squares, as Millepede II does. For up to some hundred labels.
#pragma once

#include <map>
#include <string_view>
#include <vector>

namespace surfaces {

struct SolvedAlignment {
  std::map<int, double> values, errors;  // by label
  double chi2 = 0;                       // of the tracks alone, before any correction
  int ndf = 0;
};

/// Labels that are not `free` stay at 0. Throws std::runtime_error if the tracks leave a free one open.
SolvedAlignment solve_alignment(std::string_view records, const std::vector<int>& free);

}  // namespace surfaces
