// SPDX-License-Identifier: Apache-2.0
// From surfaces to layers, on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <reko/core/detail/require.hpp>
#include <reko/find/tracker_layer.hpp>

namespace reko::detail::tracker {

struct Interval {
  float low = unbounded, high = -unbounded;

  void add(float value) { *this = {std::min(low, value), std::max(high, value)}; }
};

/// What a surface covers, across its layer and along it.
struct Footprint {
  bool is_disc;
  Interval across, along;
  float area;
  std::size_t surface;
};

inline Footprint footprint_of(const Surface& surface, std::size_t row) {
  constexpr float pi = std::numbers::pi_v<float>;
  const auto& [centre, u, v, w] = surface.placement;
  const Bounds& bounds = surface.bounds;
  const float half_v = std::min(bounds.half_v, bounds.r_max), off_axis = std::hypot(centre.x, centre.y);
  Interval r, z;
  if (surface.kind == SurfaceKind::cylinder) {
    const float spread = off_axis + half_v * std::hypot(v.x, v.y);
    return {false,
            {surface.radius - spread, surface.radius + spread},
            {centre.z - half_v, centre.z + half_v},
            4 * half_v * std::min(bounds.half_u, pi * surface.radius),
            row};
  }
  const float half_u = std::min(bounds.half_u, bounds.r_max);
  for (const float i : {-1.0F, -0.5F, 0.0F, 0.5F, 1.0F}) {
    for (const float j : {-1.0F, 0.0F, 1.0F}) {
      const Vector3<float> point = centre + i * (half_u + bounds.taper * j * half_v) * u + j * half_v * v;
      r.add(std::hypot(point.x, point.y));
      z.add(point.z);
    }
  }
  const bool is_disc = std::abs(w.z) > 0.7F;
  if (is_disc && off_axis < bounds.r_min) r.low = bounds.r_min - off_axis;
  if (is_disc) r.high = std::min(r.high, off_axis + bounds.r_max);
  const float ring = pi * (bounds.r_max * bounds.r_max - bounds.r_min * bounds.r_min);
  return {is_disc, is_disc ? z : r, is_disc ? r : z, std::min(4 * half_u * half_v, ring), row};
}

/// Cuts a group wherever its footprints leave a gap, across or along, until none is left.
inline void split(std::span<Footprint> group, bool cuts_along, bool may_turn,
                  std::vector<std::span<Footprint>>& layers) {
  const auto own = [cuts_along](const Footprint& print) { return cuts_along ? print.along : print.across; };
  std::ranges::stable_sort(group, {}, [own](const Footprint& print) { return own(print).low; });
  std::size_t first = 0;
  float reach = own(group[0]).high;
  for (std::size_t i = 1; i < group.size(); ++i) {
    const float gap = cuts_along ? 30 : std::clamp(0.03F * std::abs(reach), 3.0F, 30.0F);
    if (own(group[i]).low > reach + gap) {
      split(group.subspan(first, i - first), !cuts_along, false, layers);
      first = i;
    }
    reach = std::max(reach, own(group[i]).high);
  }
  if (first > 0 || may_turn) return split(group.subspan(first), !cuts_along, false, layers);
  layers.push_back(group);
}

inline TrackerLayer layer_of(std::span<const Footprint> group, std::span<const Surface> surfaces) {
  Interval across, along;
  float area = 0, x_over_x0 = 0, grams = 0;
  for (const Footprint& print : group) {
    for (const float end : {print.across.low, print.across.high}) across.add(end);
    for (const float end : {print.along.low, print.along.high}) along.add(end);
    area += print.area;
    x_over_x0 += print.area * surfaces[print.surface].material.x_over_x0;
    grams += print.area * surfaces[print.surface].material.grams;
  }
  const bool is_disc = group[0].is_disc;
  const float place = (across.low + across.high) / 2, radius = is_disc ? (along.low + along.high) / 2 : place;
  ThinMaterial<> material = surfaces[group[0].surface].material;
  material.x_over_x0 = x_over_x0 / area;
  material.grams = grams / area;
  return {is_disc,   place,      across.high - place + 0.5F,
          along.low, along.high, area / (2 * std::numbers::pi_v<float> * radius * (along.high - along.low)),
          material,  {}};
}

inline std::vector<TrackerLayer> group_surfaces(const Require& require, std::span<const Surface> surfaces,
                                                std::vector<std::uint8_t>& of_surface) {
  std::vector<Footprint> prints[2];
  for (std::size_t row = 0; row < surfaces.size(); ++row) {
    const auto fail = [&](const char* cause) { require.that(false, "surface " + std::to_string(row) + ": " + cause); };
    if (const char* flaw = flaw_of(surfaces[row])) fail(flaw);
    if (surfaces[row].kind == SurfaceKind::line) continue;
    const Footprint print = footprint_of(surfaces[row], row);
    if (!std::isfinite(print.area)) fail("it needs bounds, to belong to a layer");
    prints[print.is_disc ? 1 : 0].push_back(print);
  }
  std::vector<std::span<Footprint>> groups;
  for (std::vector<Footprint>& kind : prints) {
    if (!kind.empty()) split(kind, false, true, groups);
  }
  require.at_least("the number of layers", groups.size(), 3);
  require.at_most("the number of layers", groups.size(), no_layer);
  std::ranges::stable_sort(groups, {}, [&](const std::span<Footprint>& group) {
    return std::pair(group[0].is_disc, layer_of(group, surfaces).place);
  });
  std::vector<TrackerLayer> layers;
  of_surface.assign(surfaces.size(), no_layer);
  for (const std::span<Footprint>& group : groups) {
    for (const Footprint& print : group) of_surface[print.surface] = static_cast<std::uint8_t>(layers.size());
    layers.push_back(layer_of(group, surfaces));
  }
  return layers;
}

/// Shoots straight tracks from the beam region.
inline void find_partners(std::vector<TrackerLayer>& layers, float beam_low, float beam_high) {
  struct Crossing {
    float radius;
    std::uint8_t layer;
    LayerZone* zone;
  };
  const auto note = [](LayerPartners& partners, std::uint8_t layer, bool is_direct) {
    if (partners.all == LayerPartners::most || std::count(partners.layers, partners.layers + partners.all, layer) > 0)
      return;
    partners.layers[partners.all++] = layer;
    if (is_direct) ++partners.direct;
  };
  std::vector<Crossing> way;
  for (const std::size_t stride : {1, 2}) {
    for (int ray = 0; ray < 9 * 1201; ++ray) {
      const int step = ray / 9 - 600;
      const float z0 = std::lerp(beam_low, beam_high, static_cast<float>(ray % 9) / 8);
      const float slope = std::sinh(static_cast<float>(step) / 100 + 1e-4F);
      way.clear();
      for (TrackerLayer& layer : layers) {
        const float radius = layer.is_disc ? (layer.place - z0) / slope : layer.place;
        const float share = ((layer.is_disc ? radius : z0 + slope * radius) - layer.low) / (layer.high - layer.low);
        if (share < 0 || share >= 1) continue;
        way.push_back({radius, static_cast<std::uint8_t>(&layer - layers.data()),
                       layer.zones + static_cast<int>(share * TrackerLayer::zone_count)});
      }
      std::ranges::sort(way, {}, &Crossing::radius);
      for (std::size_t i = 0; i < way.size(); ++i) {
        way[i].zone->depth = std::min(way[i].zone->depth, static_cast<std::uint8_t>(i));
        if (i < stride) continue;
        note(way[i].zone->inner, way[i - stride].layer, stride == 1);
        note(way[i - stride].zone->outer, way[i].layer, stride == 1);
      }
    }
  }
}

}  // namespace reko::detail::tracker
