// SPDX-License-Identifier: Apache-2.0
// Track finding.
#pragma once

#include <reko/find/phi.hpp>
#include <reko/find/search_by_triplet.hpp>
#include <reko/find/sort_by_phi.hpp>
#include <reko/find/track_hits.hpp>
#include <reko/find/triplet_search_config.hpp>
