// SPDX-License-Identifier: Apache-2.0
// Which finders of primary vertices run, and how.
#pragma once

#include <memory>

#include <reko/nn/precision.hpp>
#include <reko/vertex/beamline_finder_config.hpp>
#include <reko/vertex/peak_config.hpp>
#include <reko/vertex/vertex_fit_config.hpp>

#include "lhcb/finders.hpp"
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

}  // namespace lhcb
