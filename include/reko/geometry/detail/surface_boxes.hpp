// SPDX-License-Identifier: Apache-2.0
// A tree of boxes around the surfaces that have material. The distance from the z axis is a fourth coordinate, since a
// barrel's layers lie within each other in the other three.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <reko/geometry/surface.hpp>

namespace reko::detail {

struct SurfaceBox {
  float low[4], high[4];
  Index surface;
};

/// A node of the tree. Node 0 is the root.
struct alignas(16) BoxNode {
  static constexpr int width = 8, max_depth = 8;
  float low[4][width], high[4][width];  ///< of each child. That of a missing one is empty
  std::int32_t child[width];            ///< a node, or ~surface
};

inline SurfaceBox box_of(const Surface& surface, Index number) {
  constexpr float far = 1e6F, margin = 0.1F;
  const auto& [centre, u, v, w] = surface.placement;
  const Bounds& bounds = surface.bounds;
  const float half_v = std::min({bounds.half_v, bounds.r_max, far});
  const float half_u = std::min({bounds.half_u + std::abs(bounds.taper) * half_v, bounds.r_max, far});
  const bool is_plane = surface.kind == SurfaceKind::plane;
  const float around = surface.kind == SurfaceKind::cylinder ? surface.radius : half_u;
  const auto reach = [&](const Vector3<float>& a) {
    const float across = is_plane ? half_u * std::abs(dot(u, a)) : around * std::hypot(dot(u, a), dot(w, a));
    return half_v * std::abs(dot(v, a)) + across + margin;
  };
  const Vector3<float> half{reach({1, 0, 0}), reach({0, 1, 0}), reach({0, 0, 1})};
  const float off_axis = std::hypot(centre.x, centre.y), tilt = half_v * std::hypot(v.x, v.y) + margin;
  const float inner = off_axis > 0 ? off_axis - reach({centre.x / off_axis, centre.y / off_axis, 0}) : 0;
  const float hollow = is_plane ? 0 : surface.radius * std::abs(v.z) - off_axis - tilt;
  const float outer = is_plane ? std::hypot(std::abs(centre.x) + half.x, std::abs(centre.y) + half.y) : far;
  const Vector3<float> low = centre - half, high = centre + half;
  return {{low.x, low.y, low.z, std::max(inner, hollow)},
          {high.x, high.y, high.z, std::min(outer, off_axis + around + tilt)},
          number};
}

inline SurfaceBox box_around(std::span<const SurfaceBox> boxes) {
  SurfaceBox all = boxes.front();
  for (const SurfaceBox& box : boxes) {
    for (int i = 0; i < 4; ++i) {
      all.low[i] = std::min(all.low[i], box.low[i]);
      all.high[i] = std::max(all.high[i], box.high[i]);
    }
  }
  return all;
}

/// Cuts the leaves into groups of `size`, each time along the coordinate that leaves the least chance for a track's
/// step to touch a half.
inline void group_boxes(std::span<SurfaceBox> leaves, std::size_t size) {
  if (leaves.size() <= size) return;
  const std::size_t half = (leaves.size() + size - 1) / size / 2 * size;
  const auto halve = [&](int i) {
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [i](const SurfaceBox& box) { return box.low[i] + box.high[i]; });
    double chance = 0;
    for (const SurfaceBox& box : {box_around(leaves.first(half)), box_around(leaves.subspan(half))}) {
      constexpr double step = 200;
      double volume = 1;
      for (int k = 0; k < 4; ++k) volume *= box.high[k] - box.low[k] + step;
      chance += volume;
    }
    return chance;
  };
  const double chances[] = {halve(0), halve(1), halve(2), halve(3)};
  halve(static_cast<int>(std::ranges::min_element(chances) - chances));
  group_boxes(leaves.first(half), size);
  group_boxes(leaves.subspan(half), size);
}

/// Returns the new node.
inline std::int32_t append_tree(std::span<SurfaceBox> leaves, std::vector<BoxNode>& tree) {
  const std::size_t own = tree.size();
  std::size_t size = 1;
  while (size * BoxNode::width < leaves.size()) size *= BoxNode::width;
  group_boxes(leaves, size);
  tree.emplace_back();
  for (int i = 0; i < BoxNode::width; ++i) {
    const std::span<SurfaceBox> group = leaves.first(std::min(size, leaves.size()));
    leaves = leaves.subspan(group.size());
    const SurfaceBox box = group.empty() ? SurfaceBox{{0, 0, 0, unbounded}, {}, 0} : box_around(group);
    const std::int32_t child = group.size() > 1 ? append_tree(group, tree) : ~static_cast<std::int32_t>(box.surface);
    tree[own].child[i] = child;
    for (int k = 0; k < 4; ++k) {
      tree[own].low[k][i] = box.low[k];
      tree[own].high[k][i] = box.high[k];
    }
  }
  return static_cast<std::int32_t>(own);
}

inline std::vector<BoxNode> box_tree(std::span<const Surface> surfaces) {
  std::vector<SurfaceBox> leaves;
  for (Index i = 0; i < surfaces.size(); ++i) {
    if (surfaces[i].material.x_over_x0 > 0) leaves.push_back(box_of(surfaces[i], i));
  }
  std::vector<BoxNode> tree;
  if (!leaves.empty()) append_tree(leaves, tree);
  return tree;
}

}  // namespace reko::detail
