// SPDX-License-Identifier: Apache-2.0
// Clustering, and local to global positions.
#pragma once

#include <reko/cluster/cluster_pixels.hpp>
#include <reko/cluster/hits.hpp>
#include <reko/cluster/pixel_geometry.hpp>
