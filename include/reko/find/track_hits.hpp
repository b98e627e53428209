// SPDX-License-Identifier: Apache-2.0
// Track finders write the hits that fits read.
#pragma once

#include <reko/kalman/track_hits.hpp>
