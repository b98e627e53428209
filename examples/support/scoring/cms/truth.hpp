// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "cms/detector.hpp"

namespace cms {

/// Where a particle left its charge.
struct TrueHit {
  ModuleId module;
  float strip;  // the middle of its path; strip s spans s to s + 1
};

/// By module and strip.
using Truth = std::vector<TrueHit>;

}  // namespace cms
