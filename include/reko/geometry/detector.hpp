// SPDX-License-Identifier: Apache-2.0
// A detector's surfaces, in the form that kernels read.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <reko/core/detail/require.hpp>
#include <reko/core/workspace.hpp>
#include <reko/geometry/detail/surface_boxes.hpp>
#include <reko/geometry/surface.hpp>

namespace reko {

/// Points to memory that the caller owns. A measurement names its surface by its row.
template <class Memory>
struct Detector {
  ConstColumns<SurfaceFields, Memory> surfaces;
  Span<const detail::BoxNode, Memory> boxes;  ///< for finding the material on a track's way
};

/// Checks a list of surfaces on the host, and prepares the search among them. After a new alignment, make a new one.
class DetectorBuilder {
 public:
  /// Throws std::invalid_argument, with the number of the first surface that is wrong and the cause.
  explicit DetectorBuilder(std::span<const Surface> surfaces) : surfaces_(surfaces.begin(), surfaces.end()) {
    const detail::Require require("DetectorBuilder");
    require.at_least("the number of surfaces", surfaces.size(), 1);
    require.at_most("the number of surfaces", surfaces.size(), max_surfaces);
    for (std::size_t i = 0; i < surfaces.size(); ++i) {
      if (const char* flaw = flaw_of(surfaces[i])) require.that(false, "surface " + std::to_string(i) + ": " + flaw);
    }
    boxes_ = detail::box_tree(surfaces);
  }

  /// Cuts the columns, and fills them if they are in memory that the host can access. The same cuts of a device's block
  /// give the same layout, so one copy takes a detector there.
  template <class Memory>
  Detector<Memory> cut(Carver<Memory>& carver) const {
    const auto surfaces = carver.template columns<SurfaceFields>(surfaces_.size());
    const auto boxes = carver.template span<detail::BoxNode>(boxes_.size());
    if (Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible && carver.fits()) {
      for (std::size_t i = 0; i < surfaces_.size(); ++i) surfaces.set_row(i, surfaces_[i]);
      std::ranges::copy(boxes_, boxes.data());
    }
    return {surfaces, boxes};
  }

 private:
  std::vector<Surface> surfaces_;
  std::vector<detail::BoxNode> boxes_;
};

}  // namespace reko
