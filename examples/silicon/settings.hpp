// SPDX-License-Identifier: Apache-2.0
// What `--set` changes in reko-silicon. Units are mm, GeV and tesla.
#pragma once

#include <reko/find/tracker_config.hpp>
#include <reko/kalman/measurements.hpp>

#include "silicon/detector.hpp"
#include "support/app/settings.hpp"

namespace silicon {

struct Settings {
  float bz = 0;  // 0: the field is that of --field, or TrackML's
  Pipe pipe{};
  reko::TrackerConfig finder{};
  reko::TrackFitConfig fit{};
  float beam_width = 0.015F;
  float z0_error = 0.03F;
  bool check_tracks = true;
};

void register_settings(common::Settings& registry, Settings& settings);

/// Throws std::invalid_argument for a value that is out of range.
void validate(const Settings& settings);

}  // namespace silicon
