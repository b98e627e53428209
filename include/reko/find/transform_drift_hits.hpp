// SPDX-License-Identifier: Apache-2.0
// From pads and times to positions, for a time frame or for events whose time is known.
#pragma once

#include <cmath>
#include <cstddef>

#include <reko/cluster/drift_chamber.hpp>
#include <reko/core/detail/flat.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/layer_geometry.hpp>

namespace reko {

/// A segment for each event, or for each slice of a time frame.
template <class Memory>
struct DriftHits {
  ConstRagged<DriftHitFields, Memory> read;
  /// Empty, or an x for each hit, in place of its layer's. A pad may then lie outside its layer.
  Span<const float, Memory> x{};
};

struct DriftTransformConfig {
  float t0 = 0;  ///< ns. In a time frame, any time after the last hit's: the two sides then become two long rays of z
  /// The hits of a time frame have no t0 yet, so they are corrected as if |z| were z_over_x times x.
  bool is_time_frame = false;
  float z_over_x = 0.5F;
  float pad_margin = 0.5F;  ///< how far beyond the middles of the outer pads a hit may lie, in pads
};

namespace detail {

/// The hits of a batch, as kernels read them.
struct DriftReadout {
  DriftChamber<AnyMemory> chamber;
  ConstRagged<DriftHitFields, AnyMemory> read;
  Span<const float, AnyMemory> x;

  template <class Memory>
  DriftReadout(const Require& require, const DriftChamber<Memory>& own_chamber, const DriftHits<Memory>& hits,
               const AnyStatus& status)
      : chamber(own_chamber), read(hits.read), x(hits.x) {
    require_chamber(require, chamber);
    require.bound("status", status);
    require.ragged("hits", read, status.size());
    require.bound("hits.x", x);
    if (x.size() > 0) require.equal("the size of hits.x", x.size(), read.rows.size());
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION DriftPosition with_own_x(std::size_t i, DriftPosition position) const {
    if (x.size() > 0) position.x += x[i] - chamber.layers.x[read.rows.layer[i]];
    return position;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION DriftPosition position(std::size_t i, float t0) const {
    return with_own_x(i, drift_position(chamber, read.rows.row(i), t0));
  }
};

struct TransformDriftHits {
  static constexpr const char* label = "reko::transform_drift_hits";
  DriftTransformConfig config;
  DriftReadout readout;
  Columns<LayerHitFields, AnyMemory> placed;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if (i < readout.read.offsets[0] || i >= readout.read.offsets[readout.read.segments()]) return;
    const DriftChamber<AnyMemory>& chamber = readout.chamber;
    const Row<DriftHitFields> hit = readout.read.rows.row(i);
    constexpr float nowhere = Kokkos::Experimental::quiet_NaN_v<float>;
    DriftPosition at{nowhere, nowhere, nowhere};
    if (has_row(chamber, hit) && (readout.x.size() > 0 || is_on_pads(hit))) {
      const float drift = chamber.drift_velocity * (hit.time - config.t0);
      const float assumed = chamber.drift_length - config.z_over_x * chamber.layers.x[hit.layer];
      at = readout.with_own_x(i, place_hit(chamber, hit, drift, config.is_time_frame ? assumed : drift));
    }
    placed.set_row(i, {at.x, at.y, at.z, hit.sector, hit.layer});
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_on_pads(const Row<DriftHitFields>& hit) const {
    const float last = static_cast<float>(readout.chamber.layers.pads[hit.layer]) - 1;
    return hit.pad >= -config.pad_margin && hit.pad <= last + config.pad_margin;
  }
};

}  // namespace detail

/// Places each hit in the same row of `placed`, so that the events' offsets serve for both. One outside its layer's
/// pads, or in no layer, is placed at NaN, for which build_row_grids() flags its event. Needs no workspace.
template <class Exec>
void transform_drift_hits(const Exec& exec, const DriftTransformConfig& config,
                          const DriftChamber<MemoryOf<Exec>>& chamber, const DriftHits<MemoryOf<Exec>>& hits,
                          const Columns<LayerHitFields, MemoryOf<Exec>>& placed, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("transform_drift_hits");
  require.that(std::isfinite(config.t0 + config.z_over_x + config.pad_margin), "the configuration must be finite");
  const detail::DriftReadout readout(require, chamber, hits, status);
  require.bound("placed", placed);
  require.at_least("the size of placed", placed.size(), hits.read.rows.size());
  detail::launch_range(exec, hits.read.rows.size(), detail::TransformDriftHits{config, readout, placed});
}

}  // namespace reko
