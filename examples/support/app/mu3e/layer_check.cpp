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

double squared_radius_of(const reko::ChunkHit& hit) { return double{hit.x} * hit.x + double{hit.y} * hit.y; }

/// For each layer, the squares of the radii that are nearest to it and within 15 %: flat ladders put hits up to 8 %
/// off.
constexpr auto squared_bands = [] {
  std::array<std::pair<double, double>, reko::frame_layers> bands{};
  for (std::size_t layer = 0; layer < bands.size(); ++layer) {
    const double radius = pixel_layers[layer].radius;
    const double low = std::max(0.85 * radius, layer == 0 ? 0 : (radius + pixel_layers[layer - 1].radius) / 2);
    const double high =
        std::min(1.15 * radius, layer + 1 == bands.size() ? 2 * radius : (radius + pixel_layers[layer + 1].radius) / 2);
    bands[layer] = {low * low, high * high};
  }
  return bands;
}();

bool is_on(std::size_t layer, double squared_radius) {
  return squared_radius > squared_bands[layer].first && squared_radius <= squared_bands[layer].second;
}

std::optional<std::size_t> layer_at(double radius) {
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
    if (is_on(layer, radius * radius)) return layer;
  }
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
      const double square = squared_radius_of(chunk.hit(frame, position));
      return !is_on(layer, square) && std::isfinite(square);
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
  const bool is_off = is_misplaced(chunk, frame);
  misplaced_ += is_off ? 1 : 0;
  outer_frames_ += !is_off && chunk.first_hit(frame, 2) < chunk.hits(frame) ? 1 : 0;
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
    const std::size_t first = chunk.first_hit(frame, layer);
    for (std::size_t i = first; i < std::min(first + max_hits, chunk.first_hit(frame, layer + 1)); ++i) {
      const reko::ChunkHit hit = chunk.hit(frame, i);
      const double value = is_off ? std::sqrt(squared_radius_of(hit)) : hit.z;
      if (std::isfinite(value)) (is_off ? radii_ : z_)[layer].push_back(value);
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

/// Muons decay in all directions, so their hits fill the layers' lengths.
std::string LayerCheck::unit_of_z() const {
  constexpr std::size_t min_frames = 12, min_hits = 128;  // in the outer layers: one flat particle can leave dozens
  if (outer_frames_ < min_frames && z_[2].size() + z_[3].size() < min_hits) return {};
  for (const auto& [unit, mm] : {std::pair{"cm", 10.0}, {"m", 1e3}, {"um", 1e-3}}) {
    double lowest = 0, highest = 0;  // as shares of the layers' half lengths
    for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
      for (const double z : z_[layer]) {
        lowest = std::min(lowest, mm * z / pixel_layers[layer].half_length);
        highest = std::max(highest, mm * z / pixel_layers[layer].half_length);
      }
    }
    if (std::max(-lowest, highest) < 1.05 && std::min(-lowest, highest) > 0.5) {
      return std::string("z seems to be in ") + unit +
             ", but must be in mm: in that unit the hits just fill the layers";
    }
  }
  return {};
}

std::string LayerCheck::fault() const {
  constexpr std::size_t min_unexplained = 8;  // frames
  if (2 * misplaced_ <= frames_) {
    const std::string silent = silent_layer();
    return silent.empty() ? unit_of_z() : silent;
  }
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
