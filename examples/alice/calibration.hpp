// SPDX-License-Identifier: Apache-2.0
// The TPC's distortions and gains. Lengths are cm.
#pragma once

#include <array>
#include <vector>

namespace alice {

/// Each row of each sector has a grid of evenly spaced knots. They run from the middle of the first pad to that of the
/// last, and from a drift length of 0 to the full one.
struct Calibration {
  int run = 1;                         // of the LHC, for the rows
  int pad_knots = 2, drift_knots = 2;  // 2 to 64 each
  /// [sector][row][drift knot][pad knot]: what to add to the nominal x, y and z, in the sector's frame.
  std::vector<std::array<float, 3>> corrections;
  std::vector<float> gains;  // [sector][row]: charges are divided by these

  friend bool operator==(const Calibration&, const Calibration&) = default;
};

}  // namespace alice
