// SPDX-License-Identifier: Apache-2.0
// The settings of the tracking, and which finders of primary vertices run.
#pragma once

#include <memory>

#include <reko/find/triplet_search_config.hpp>
#include <reko/kalman/line_fit_config.hpp>
#include <reko/nn/precision.hpp>
#include <reko/vertex/beamline_finder_config.hpp>
#include <reko/vertex/peak_config.hpp>
#include <reko/vertex/vertex_fit_config.hpp>

#include "lhcb/dead_map.hpp"
#include "lhcb/detector.hpp"
#include "lhcb/finders.hpp"
#include "support/app/settings.hpp"
#include "support/formats/lhcb/model.hpp"

namespace lhcb {

/// The pipeline works in the beam's frame, so `beamline` and `fit` keep their beam on the axis.
struct VertexSettings {
  ByFinder<bool> runs{};
  reko::BeamlineFinderConfig beamline{};
  std::shared_ptr<const Model> model{};  // PVFinder needs one
  bool bf16 = false;
  reko::PeakConfig peaks{};
  reko::VertexFitConfig fit{};

  [[nodiscard]] reko::nn::Precision precision() const {
    return bf16 ? reko::nn::Precision::bf16 : reko::nn::Precision::fp32;
  }
};

struct Settings {
  reko::TripletSearchConfig search;
  reko::LineFitConfig fit;
  VertexSettings vertices{};
  bool details = false;  // results also have the clusters' positions and PVFinder's histogram
  /// The kernels get positions less this line's, since the search orders hits by their azimuth about the z axis.
  /// Results are in the input's frame.
  reko::BeamLine beam{};
  DeadMap dead{};
  bool prefer_super_pixels = false;  // in an MDF record that has Retina banks too
};

/// The cuts and errors tuned for the VELO, and no vertices.
Settings tracking_settings();
/// The same with both finders of vertices, and the built-in model.
Settings default_settings();

void register_settings(common::Settings& registry, Settings& settings);

}  // namespace lhcb
