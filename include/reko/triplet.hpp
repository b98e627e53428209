// SPDX-License-Identifier: Apache-2.0
// Selection cuts and multiple-scattering fits, for cylindrical detectors in a uniform field along z.
#pragma once

#include <reko/triplet/cut_triplets.hpp>
#include <reko/triplet/cylinder_crossing.hpp>
#include <reko/triplet/extrapolate_to_cylinder.hpp>
#include <reko/triplet/fit_triplets.hpp>
#include <reko/triplet/track_point.hpp>
#include <reko/triplet/triplet_cuts.hpp>
#include <reko/triplet/triplet_fit.hpp>
#include <reko/triplet/triplet_status.hpp>
#include <reko/triplet/triplet_sum.hpp>
#include <reko/triplet/triplet_tracks.hpp>
