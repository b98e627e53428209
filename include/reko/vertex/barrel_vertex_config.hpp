// SPDX-License-Identifier: Apache-2.0
// Settings of the beam-line finder and the vertex fit for a barrel around the collisions. Their defaults suit LHCb
// instead.
#pragma once

#include <reko/vertex/beamline_finder_config.hpp>
#include <reko/vertex/vertex_fit_config.hpp>

namespace reko {

struct BarrelVertexConfig {
  BeamlineFinderConfig finder;
  VertexFitConfig fit;
};

/// For collisions within `half_length` of z = 0, in a beam of this width, and tracks whose z0 has a usual error of
/// `z0_error`. All are mm. Two tracks make a vertex.
inline BarrelVertexConfig barrel_vertex_config(const BeamLine& beam, float beam_width, float z0_error = 0.2F,
                                               float half_length = 200) {
  const detail::Require require("barrel_vertex_config");
  require.that(z0_error >= 0.002F && z0_error <= 100, "z0_error must be from 0.002 to 100");
  const float bin_length = z0_error / 2, bins = 2 * half_length / bin_length;
  require.that(bins >= 3 && bins <= BeamlineFinderConfig::max_bins,
               "half_length must be from 0.75 to 16384 times z0_error");
  const BeamlineFinderConfig::Region region{.max_sigma_z = 10 * z0_error, .min_tracks = 1.5F};
  return {{.beam = beam,
           .z_min = -half_length,
           .bin_length = bin_length,
           .bins = static_cast<int>(bins),
           .min_dip_density = 0.2F / z0_error,
           .collisions = region,
           .gas = region,
           .min_dip_share = 0.3F},
          {.beam = beam,
           .z_min = -half_length,
           .z_max = half_length,
           .max_chi2 = 16,
           .half_weight_chi2 = 9,
           .min_tracks = 2,
           .gas_min_tracks = 2,
           .max_radius2 = 25 * (beam_width * beam_width + z0_error * z0_error),
           .beam_width = beam_width}};
}

}  // namespace reko
