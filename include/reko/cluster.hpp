// SPDX-License-Identifier: Apache-2.0
// Clustering, and local to global positions.
#pragma once

#include <reko/cluster/cluster_fed_buffers.hpp>
#include <reko/cluster/cluster_pixels.hpp>
#include <reko/cluster/cluster_strips.hpp>
#include <reko/cluster/decode_retina_clusters.hpp>
#include <reko/cluster/drift_chamber.hpp>
#include <reko/cluster/hits.hpp>
#include <reko/cluster/pixel_geometry.hpp>
#include <reko/cluster/place_strip_clusters.hpp>
#include <reko/cluster/strip_clusters.hpp>
#include <reko/cluster/strip_conditions.hpp>
#include <reko/cluster/strip_config.hpp>
#include <reko/cluster/strip_positions.hpp>
