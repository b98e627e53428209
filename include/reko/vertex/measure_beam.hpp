// SPDX-License-Identifier: Apache-2.0
// The beam's position and slopes, from the tracks of a batch.
#pragma once

#include <reko/core/ragged.hpp>
#include <reko/core/status.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/detail/beam/beam_fit.hpp>
#include <reko/vertex/measured_beam.hpp>

namespace reko {

/// Writes to `beam`, which has one entry, the line that most tracks of the ok events cross. `tracks` is as for
/// find_beamline_seeds(), and their order affects the rounding. It needs no vertices, and no even cover in azimuth.
/// One team reads the tracks about 35 times, so give it tens of thousands at most. Needs no workspace.
template <class Exec>
void measure_beam(const Exec& exec, const BeamMeasurementConfig& config,
                  const ConstRagged<LineStateFields, MemoryOf<Exec>>& tracks,
                  const Span<MeasuredBeam, MemoryOf<Exec>>& beam, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("measure_beam");
  validate(config);
  require.bound("status", status);
  require.ragged("tracks", tracks, status.size());
  require.bound("beam", beam);
  require.equal("the size of beam", beam.size(), 1);
  detail::check_offsets(exec, tracks.offsets.data(), tracks.rows.size(), status);
  detail::launch_teams<detail::Traits<Exec>::beam_fit>(exec, 1,
                                                       detail::MeasureBeam{config, tracks, beam.data(), status});
}

}  // namespace reko
