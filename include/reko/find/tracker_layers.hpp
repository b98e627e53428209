// SPDX-License-Identifier: Apache-2.0
// The layers of a detector about a beam along z, and which may follow which. They are derived from its surfaces.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <reko/find/detail/tracker/layer_finding.hpp>
#include <reko/geometry/detector.hpp>

namespace reko {

/// Points to memory that the caller owns.
template <class Memory>
struct TrackerLayers {
  Span<const TrackerLayer, Memory> layers;      ///< the barrels by radius, then the discs by z
  Span<const std::uint8_t, Memory> of_surface;  ///< no_layer for a line
  int barrels = 0;
};

/// Groups surfaces into barrels and discs on the host. The layers stay valid after an alignment of up to 0.5 mm.
class LayerBuilder {
 public:
  /// Give it the detector's first surfaces, which have hits. Any after them are passive: only the fit sees those.
  /// A layer may follow another if a straight track from the z axis, between the two z, crosses one after the other.
  /// Throws std::invalid_argument for a surface that is wrong or has no bounds, and for more than 255 layers.
  explicit LayerBuilder(std::span<const Surface> surfaces, float beam_low = -200, float beam_high = 200) {
    const detail::Require require("LayerBuilder");
    require.that(beam_low <= beam_high && beam_high - beam_low <= 1e5F, "the beam region must be 0 to 1e5 mm long");
    layers_ = detail::tracker::group_surfaces(require, surfaces, of_surface_);
    detail::tracker::find_partners(layers_, beam_low, beam_high);
  }

  [[nodiscard]] std::span<const TrackerLayer> layers() const { return layers_; }
  [[nodiscard]] std::span<const std::uint8_t> of_surface() const { return of_surface_; }

  /// As DetectorBuilder::cut().
  template <class Memory>
  TrackerLayers<Memory> cut(Carver<Memory>& carver) const {
    const auto layers = carver.template span<TrackerLayer>(layers_.size());
    const auto of_surface = carver.template span<std::uint8_t>(of_surface_.size());
    if (Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible && carver.fits()) {
      std::ranges::copy(layers_, layers.data());
      std::ranges::copy(of_surface_, of_surface.data());
    }
    return {layers, of_surface, static_cast<int>(std::ranges::count(layers_, false, &TrackerLayer::is_disc))};
  }

 private:
  std::vector<TrackerLayer> layers_;
  std::vector<std::uint8_t> of_surface_;
};

}  // namespace reko
