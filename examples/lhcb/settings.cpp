// SPDX-License-Identifier: Apache-2.0
#include <string>

#include "lhcb/reconstructor.hpp"

namespace lhcb {

Settings default_settings() {
  return {.search = {.seed = {.base = 0.24F, .angle = 1.9e-3F, .most = 0.7F},
                     .follow = {.base = 0.22F, .angle = 3.0e-3F, .most = 0.6F},
                     .three_hit = {.base = 0.04F, .angle = 1.3e-3F, .most = 0.3F},
                     .phi_penalty = 1.0F,
                     .max_skipped_layers = 1},
          .fit = {.hit_error = 0.0125F, .scattering = 1e-4F, .slope_scattering = 2.6457513e-3F}};
}

void register_settings(common::Settings& registry, Settings& settings) {
  const auto add_cut = [&](const std::string& name, reko::ScatterCut& cut, const std::string& what) {
    registry.add(name + "_base", cut.base, "mm", "Limit on " + what + ", for a short step in z");
    registry.add(name + "_angle", cut.angle, "rad", "How that limit grows with the step");
    registry.add(name + "_most", cut.most, "mm", "The most that it grows to");
  };
  add_cut("seed", settings.search.seed, "the distance of a seed's third hit from its line");
  add_cut("follow", settings.search.follow, "the distance of a track's next hit from its line");
  add_cut("three_hit", settings.search.three_hit, "the residuals of a three-hit track");
  registry.add("phi_penalty", settings.search.phi_penalty, "1/rad^2",
               "Share of a seed's limit that a turn in phi uses up");
  registry.add("max_skipped_layers", settings.search.max_skipped_layers, "",
               "Module pairs that a track may miss in a row");
  registry.add("hit_error", settings.fit.hit_error, "mm", "Error of a hit in x and y");
  registry.add("scattering", settings.fit.scattering, "rad", "Scattering at each hit");
  registry.add("slope_scattering", settings.fit.slope_scattering, "rad", "Further scattering for each unit of slope");
  registry.add("beam_x", settings.fit.beam_x, "mm", "Position of the beam");
  registry.add("beam_y", settings.fit.beam_y, "mm", "Position of the beam");
}

}  // namespace lhcb
