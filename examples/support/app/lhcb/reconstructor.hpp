// SPDX-License-Identifier: Apache-2.0
// The VELO pipeline with its buffers, on one stream.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <reko/find/triplet_search_config.hpp>
#include <reko/kalman/line_fit_config.hpp>
#include <reko/vertex/measured_beam.hpp>

#include "lhcb/dead_map.hpp"
#include "lhcb/detector.hpp"
#include "lhcb/vertex_settings.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/settings.hpp"
#include "support/app/stream.hpp"

namespace lhcb {

struct Settings {
  reko::TripletSearchConfig search;
  reko::LineFitConfig fit;
  VertexSettings vertices{};
  bool details = false;  // results also have the clusters' positions and PVFinder's histogram
  /// The kernels get positions less this line's, since the search orders hits by their azimuth about the z axis.
  /// Results are in the input's frame.
  reko::BeamLine beam{};
  DeadMap dead{};
};

/// The cuts and errors tuned for the VELO, and no vertices.
Settings tracking_settings();
/// The same with both finders of vertices, and the built-in model.
Settings default_settings();

void register_settings(common::Settings& registry, Settings& settings);

class Reconstructor : public common::Reconstructor {
 public:
  /// `stream` must outlive this object. `geometry` is copied, and may be null if no RawEvent will come.
  /// Throws std::invalid_argument for settings out of range.
  Reconstructor(common::Stream& stream, const Settings& settings, const Geometry* geometry);

  /// Lays out a batch of one kind of event in pinned memory.
  void pack(std::span<const EventData* const> events);
  [[nodiscard]] std::vector<EventResult> unpack() const;

 private:
  struct State;
};

/// What the measurement of the beam reads of a Track.
struct BeamTrack {
  float x, y, z, tx, ty, var_position, cov_position_slope, var_slope;
};

/// reko::measure_beam on the default stream. Allocates and waits.
reko::MeasuredBeam measure_beam(const reko::BeamMeasurementConfig& config,
                                const std::vector<std::vector<BeamTrack>>& events);

}  // namespace lhcb
