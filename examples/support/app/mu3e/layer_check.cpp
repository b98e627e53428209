// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/layer_check.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "mu3e/detector.hpp"

namespace mu3e {
namespace {

/// A layer and the median radius of the hits that name it.
using LayerRadii = std::vector<std::pair<std::size_t, double>>;

double radius_of(const reko::ChunkHit& hit) { return std::sqrt(double{hit.x} * hit.x + double{hit.y} * hit.y); }

/// The nearest layer, if it is within 15 %: flat ladders put hits up to 8 % off.
std::optional<std::size_t> layer_at(double radius) {
  std::size_t layer = 0;
  while (layer + 1 < pixel_layers.size() && 2 * radius > pixel_layers[layer].radius + pixel_layers[layer + 1].radius)
    ++layer;
  if (std::abs(radius - pixel_layers[layer].radius) < 0.15 * pixel_layers[layer].radius) return layer;
  return std::nullopt;
}

/// What is wrong if the hits lie on layers once they are multiplied by `mm`. Empty if they do not.
std::string slip_in_unit(const LayerRadii& radii, const std::string& unit, double mm) {
  bool is_in_order = true, is_from_one = true, is_reversed = true;
  for (const auto& [named, radius] : radii) {
    const std::optional<std::size_t> layer = layer_at(mm * radius);
    if (!layer) return {};
    is_in_order = is_in_order && named == *layer;
    is_from_one = is_from_one && named == *layer + 1;
    is_reversed = is_reversed && named + *layer + 1 == reko::frame_layers;
  }
  std::string slip = unit == "mm" ? "" : "the hits seem to be in " + unit + ", but must be in mm";
  if (is_in_order) return slip;
  const char* order = is_from_one ? "numbered from 1" : (is_reversed ? "in reverse order" : "swapped");
  return slip + (slip.empty() ? "" : "; ") + "the layers seem to be " + order + ", but must be 0 to 3 outwards";
}

}  // namespace

bool is_misplaced(const ValidChunk& chunk, std::size_t frame) {
  std::size_t misplaced = 0;
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
    const auto is_off = [&](std::size_t position) {
      const double radius = radius_of(chunk.hit(frame, position));
      return std::isfinite(radius) && layer_at(radius) != layer;
    };
    const std::size_t first = chunk.first_hit(frame, layer), end = chunk.first_hit(frame, layer + 1);
    if (first == end || !is_off(first)) continue;
    std::size_t off = 0;
    for (std::size_t position = first; position < end; ++position) off += is_off(position) ? 1 : 0;
    if (2 * off > end - first) misplaced += off;
  }
  return misplaced >= 2;
}

void LayerCheck::add(const ValidChunk& chunk, std::size_t frame) {
  constexpr std::size_t max_hits = 64;  // of a layer, so that one frame does not decide
  if (chunk.hits(frame) < 2) return;
  ++frames_;
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer)
    hits_[layer] += chunk.first_hit(frame, layer + 1) - chunk.first_hit(frame, layer);
  if (!is_misplaced(chunk, frame)) return;
  ++misplaced_;
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
    const std::size_t first = chunk.first_hit(frame, layer);
    for (std::size_t i = first; i < std::min(first + max_hits, chunk.first_hit(frame, layer + 1)); ++i) {
      if (const double radius = radius_of(chunk.hit(frame, i)); std::isfinite(radius)) radii_[layer].push_back(radius);
    }
  }
}

std::string LayerCheck::silent_layer() const {
  constexpr std::size_t min_hits = 96;  // in each of the others
  const auto silent = std::ranges::find(hits_, std::size_t{0});
  const auto is_quiet = [](std::size_t hits) { return hits < min_hits; };
  if (!is_full() || silent == hits_.end() || std::ranges::count_if(hits_, is_quiet) > 1) return {};
  return "layer " + common::number_text(silent - hits_.begin()) + " has no hits in the first " +
         common::number_text(frames_) + " frames, but a track needs all four layers";
}

std::string LayerCheck::fault() const {
  constexpr std::size_t min_unexplained = 8;  // frames
  if (2 * misplaced_ <= frames_) return silent_layer();
  LayerRadii medians;
  std::string found, wanted;
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
    std::vector<double> radii = radii_[layer];
    if (radii.empty()) continue;
    std::ranges::sort(radii);
    const double median = medians.emplace_back(layer, radii[radii.size() / 2]).second;
    const char* comma = found.empty() ? "" : ", ";
    found += comma + common::fixed_text(median, median < 1 ? 4 : 1) + " in layer " + common::number_text(layer);
    wanted += comma + common::number_text(pixel_layers[layer].radius);
  }
  found = ". Their radii are " + found + ", where the detector has " + wanted;
  for (const auto& [unit, mm] : {std::pair{"mm", 1.0}, {"cm", 10.0}, {"m", 1e3}, {"um", 1e-3}}) {
    if (const std::string slip = slip_in_unit(medians, unit, mm); !slip.empty()) return slip + found;
  }
  return misplaced_ < min_unexplained ? "" : "the hits do not lie on the layers, in global mm" + found;
}

}  // namespace mu3e
