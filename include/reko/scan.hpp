// SPDX-License-Identifier: Apache-2.0
// Offsets from counts, sums, compaction, binning and sorting.
#pragma once

#include <reko/scan/bin.hpp>
#include <reko/scan/compact.hpp>
#include <reko/scan/gather.hpp>
#include <reko/scan/offsets.hpp>
#include <reko/scan/sort.hpp>
#include <reko/scan/sums.hpp>
