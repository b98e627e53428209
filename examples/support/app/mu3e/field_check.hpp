// SPDX-License-Identifier: Apache-2.0
// Whether tracks agree with the stated field. Stopped muons give positrons, of up to half the muon's mass. Chance
// tracks and returning legs come with either charge, so only the excess of one charge counts.
#pragma once

#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "mu3e/settings.hpp"
#include "support/app/mu3e/event.hpp"

namespace mu3e {

/// What a frame shows of the field.
struct FieldSighting {
  std::vector<float> curvatures;  // of its tracks
  /// Of those that share no hit, and are too steep to be returning legs. Each stands for one particle's charge.
  std::vector<float> steep_curvatures;
  bool has_mirrored_decay = false;  // a vertex that passes if the field has the other sign

  static auto fields(auto& self) { return std::tie(self.curvatures, self.steep_curvatures, self.has_mirrored_decay); }
};

/// Those that find the tracks to judge by, even if the stated field is wrong.
Settings field_probe_settings(const Settings& stated);

/// From a chunk that was selected with those settings.
std::vector<FieldSighting> sightings_in(const ChunkResult& result);

/// How the frames contradict `bz`. Empty if they do not, or are too few to tell.
std::string field_fault(std::span<const FieldSighting> frames, float bz);

}  // namespace mu3e
