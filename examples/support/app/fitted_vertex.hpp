// SPDX-License-Identifier: Apache-2.0
#pragma once

namespace common {

/// In the experiment's unit of length.
struct FittedVertex {
  float x = 0, y = 0, z = 0;
  float sigma_x = 0, sigma_y = 0, sigma_z = 0;
  float tracks = 0;  // the sum of their weights

  friend bool operator==(const FittedVertex&, const FittedVertex&) = default;
};

}  // namespace common
