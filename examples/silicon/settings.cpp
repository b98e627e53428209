// SPDX-License-Identifier: Apache-2.0
#include "silicon/settings.hpp"

#include <cmath>
#include <stdexcept>

#include <reko/find/find_tracks.hpp>
#include <reko/kalman/fit_tracks.hpp>

namespace silicon {

void register_settings(common::Settings& registry, Settings& s) {
  registry.add("bz", s.bz, "T", "A uniform field, in place of a map; 0 for the map");
  registry.add("pipe_radius", s.pipe.radius, "mm", "Of a beam pipe about the z axis");
  registry.add("pipe_thickness", s.pipe.x_over_x0, "X0", "Of that pipe; 0 for none");
  registry.add("beam_x", s.finder.beam_x, "mm", "Where the beam is expected. Each event corrects it by up to 3 mm");
  registry.add("beam_y", s.finder.beam_y, "mm", "Likewise");
  registry.add("beam_z", s.finder.beam_z, "mm", "The middle of the beam region");

  registry.add("min_pt", s.finder.min_pt, "GeV", "Of the seeds that are looked for");
  registry.add("max_z0", s.finder.max_z0, "mm", "Half the length of the beam region");
  registry.add("min_hits", s.finder.min_hits, "", "Of a track");
  registry.add("max_holes", s.finder.max_holes, "", "Layers without a hit, on either side of a track's seed");
  registry.add("max_steps", s.finder.max_steps, "", "Layers that a seed visits in each direction, over all branches");
  registry.add("mass", s.finder.mass, "GeV", "Of every particle, for scattering and energy loss");
  registry.add("outlier_chi2", s.fit.outlier_chi2, "", "The fit leaves out a hit that differs by more from the others");

  registry.add("beam_width", s.beam_width, "mm", "In x and y, for the vertices");
  registry.add("z0_error", s.z0_error, "mm", "Of a typical track, which sets the bins of the vertex finder");
  registry.add("check_tracks", s.check_tracks, "", "Stop if hardly any of many hits lie on fitted tracks");
}

void validate(const Settings& s) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(rule);
  };
  reko::validate(s.finder);
  reko::validate(s.fit);
  require(std::abs(s.bz) <= 50, "bz must be within 50 tesla");
  require(s.pipe.x_over_x0 >= 0 && s.pipe.x_over_x0 <= 1, "pipe_thickness must be from 0 to 1 radiation length");
  require(s.pipe.x_over_x0 == 0 || (s.pipe.radius >= 1 && s.pipe.radius <= 1e3F),
          "pipe_radius must be from 1 to 1000 mm, unless pipe_thickness is 0");
  require(s.beam_width >= 1e-4F && s.beam_width <= 10, "beam_width must be from 0.0001 to 10 mm");
  require(s.z0_error >= 0.01F && s.z0_error <= 10, "z0_error must be from 0.01 to 10 mm");
}

}  // namespace silicon
