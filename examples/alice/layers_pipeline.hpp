// SPDX-License-Identifier: Apache-2.0
// The steps of the pipeline that take tracks into the ITS and the TRD.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "alice/batch.hpp"
#include "alice/layers_tuning.hpp"

namespace alice {

template <class Exec>
std::size_t layers_workspace_bytes(const Exec& exec, const Sizes& sizes) {
  if (!sizes.has.points()) return 0;
  const reko::Limits points{.events = sizes.events, .rows = std::max(sizes.has.its, sizes.has.trd)};
  return reko::build_row_grids_workspace_bytes(exec, points,
                                               std::max(its_rows(sizes.has.slices), trd_rows(sizes.has.slices)));
}

template <class Memory>
reko::SparseLayers<Memory> sparse_layers(const LayerTuning& tuning, const LayerConstants<Memory>& constants,
                                         const LayerInput<Memory>& input, bool slices) {
  const bool cylinders = tuning.sectors == 1;
  return {{constants.places, tuning.sectors, sides_of(tuning.sectors, slices),
           cylinders ? 0 : static_cast<float>(alpha_of(0)), cylinders},
          constants.layers,
          tuning.medium,
          tuning.mismatch,
          input.hits,
          input.times,
          LayerTuning::time_bin};
}

/// Each step enqueues its kernels, for the merged tracks as they are fitted by then.
template <class Exec, class Memory>
struct LayerStages {
  const Exec& exec;
  const Tuning& tpc;
  const LayersTuning& tuning;
  const Detector<Memory>& detector;
  bool slices;
  const Input<Memory>& in;
  const Intermediate<Memory>& data;
  const reko::Workspace<Memory>& work;
  const reko::Status<Memory>& status;

  /// In a slice, a track that finds hits gets its t0 from them.
  void follow_into_its() const {
    reko::build_row_grids(exec, its().geometry, in.its.hits, data.its_grids, work, status);
    reko::prolong_tracks(exec, tuning.its.search, tpc.field, its(), data.its_grids, data.merged.track_offsets,
                         data.merged.states, timing(), data.extras.layers.its, data.extras.times, status,
                         data.extras.mass_values(), caps(data.extras.layers.its_caps));
  }

  void follow_into_trd() const {
    reko::build_row_grids(exec, trd().geometry, in.trd.hits, data.trd_grids, work, status);
    reko::prolong_tracks(exec, tuning.trd.search, tpc.field, trd(), data.trd_grids, data.merged.track_offsets,
                         data.merged.states, timing(), data.extras.layers.trd, {}, status, data.extras.mass_values(),
                         caps(data.extras.layers.trd_caps));
  }

  /// The ITS's material counts even if it has no hits.
  void refit() const {
    const LayerResults<Memory>& found = data.extras.layers;
    const auto outer = found.trd.size() > 0 ? reko::Prolonged<Memory>{trd(), found.trd} : reko::Prolonged<Memory>{};
    reko::refit_with_layers(exec, tpc.fit, tpc.field, tpc.gas, tpc.errors,
                            {data.merged.track_offsets, data.merged_hits, data.merged.states, data.hit_used},
                            {its(), found.its}, outer, timing(), found.at_beam, status, data.extras.mass_values());
  }

 private:
  static reko::Span<std::uint8_t, Memory> caps(const reko::Columns<CapFields, Memory>& rows) {
    return {rows.caps, rows.size()};
  }
  [[nodiscard]] reko::SparseLayers<Memory> its() const {
    return sparse_layers(tuning.its, detector.its, in.its, slices);
  }
  [[nodiscard]] reko::SparseLayers<Memory> trd() const {
    return sparse_layers(tuning.trd, detector.trd, in.trd, slices);
  }
  [[nodiscard]] reko::TrackTiming<Memory> timing() const { return {data.extras.times, data.z_per_time}; }
};

}  // namespace alice
