// SPDX-License-Identifier: Apache-2.0
// Results of kernels that were given positions less a beam's, back in the detector's frame.
// Needs no Kokkos.
#pragma once

#include <reko/cluster/hits.hpp>
#include <reko/event/vertex.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/measured_beam.hpp>

namespace reko {

REKO_DETAIL_INLINE constexpr Row<HitFields> from_beam_frame(const BeamLine& beam, const Row<HitFields>& hit) {
  return {hit.x + beam.x_at(hit.z), hit.y + beam.y_at(hit.z), hit.z, hit.layer, hit.id};
}

/// A failed fit has no state, and stays as it is.
REKO_DETAIL_INLINE constexpr Row<LineStateFields> from_beam_frame(const BeamLine& beam, Row<LineStateFields> line) {
  if (line.status != FitStatus::ok && line.status != FitStatus::parallel_to_beam) return line;
  line.x += beam.x_at(line.z);
  line.y += beam.y_at(line.z);
  line.tx += beam.tx;
  line.ty += beam.ty;
  return line;
}

REKO_DETAIL_INLINE constexpr Row<PrimaryVertexFields> from_beam_frame(const BeamLine& beam,
                                                                      const Row<PrimaryVertexFields>& v) {
  const float cov_xz = v.cov_xz + beam.tx * v.var_z;
  return {v.x + beam.x_at(v.z),
          v.y + beam.y_at(v.z),
          v.z,
          v.var_x + beam.tx * (2 * v.cov_xz + beam.tx * v.var_z),
          v.var_y + beam.ty * (2 * v.cov_yz + beam.ty * v.var_z),
          v.var_z,
          v.cov_xy + beam.tx * v.cov_yz + beam.ty * cov_xz,
          cov_xz,
          v.cov_yz + beam.ty * v.var_z,
          v.tracks};
}

/// Whether a track passes a beam of this width, in mm, within MeasuredBeam::max_chi2.
REKO_DETAIL_INLINE constexpr bool crosses_beam(const BeamLine& beam, float width, const Row<LineStateFields>& line) {
  const float tx = line.tx - beam.tx, ty = line.ty - beam.ty;
  const float moment = (line.y - beam.y - beam.ty * line.z) * tx - (line.x - beam.x - beam.tx * line.z) * ty;
  return moment * moment < MeasuredBeam::max_chi2 * (line.var_position + width * width) * (tx * tx + ty * ty);
}

}  // namespace reko
