// SPDX-License-Identifier: Apache-2.0
#include "mu3e/plain_selection.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <optional>
#include <vector>

#include "mu3e/plain_vertex.hpp"
#include "triplet/plain_fit.hpp"

namespace bench {
namespace {

using namespace plain;
using reko::KeepReason;

constexpr std::size_t layers = 4;
constexpr float max_slope_change = 0.5F, max_azimuth_01 = 0.3F, max_azimuth_12 = 0.8F;
constexpr float min_radius = 30, max_radius = 250;
constexpr float max_triplet_chi2 = 64, max_track_chi2 = 32;

constexpr float thickness(std::size_t layer) { return static_cast<float>(mu3e::pixel_layers[layer].thickness); }

/// Offset j of a chunk.
std::uint32_t offset(std::span<const std::uint32_t> words, std::size_t j) { return words[words.size() - 2 - j]; }

bool is_sound(std::span<const std::uint32_t> words) {
  if (words.size() < 2) return false;
  const std::size_t last = layers * words.back();
  if (last + 2 > words.size() || offset(words, 0) != 0) return false;
  for (std::size_t j = 0; j < last; ++j) {
    if (offset(words, j) > offset(words, j + 1)) return false;
  }
  return 3 * std::size_t{offset(words, last)} + last + 2 <= words.size();
}

/// Where the track that ends with `segment` at `from` reaches the last layer.
std::optional<Hit> extrapolate(const Hit& from, const Segment& segment, float k) {
  constexpr auto radius = static_cast<float>(mu3e::pixel_layers[3].radius);
  const float phi = segment.phi_at_end(k), theta = segment.theta_for(k);
  const float ex = std::cos(phi), ey = std::sin(phi), sin_theta = std::sin(theta), kt = k / sin_theta;
  const float along = from.x * ex + from.y * ey, across = ex * from.y - ey * from.x;
  const float gap = radius * radius - from.x * from.x - from.y * from.y;
  const float discriminant = along * along + gap * (1 + kt * across - gap * kt * kt / 4);
  if (!(discriminant >= 0)) return {};
  const float y = gap / (along + std::sqrt(discriminant));
  const float g = std::atan(kt * y / 2), chord = y * std::cos(g);
  return Hit{from.x + chord * std::cos(phi + g), from.y + chord * std::sin(phi + g),
             from.z + (kt == 0 ? y : 2 * g / kt) * std::cos(theta) / sin_theta};
}

PlainFrameTrack with_beam_approach(PlainFrameTrack track, const Circle& circle) {
  const float path = circle.path_from(0, 0), phi = circle.phi - path / circle.rho;
  track.phi = std::remainder(track.phi, 2 * std::numbers::pi_v<float>);
  track.px = circle.p * circle.sin_theta * std::cos(phi);
  track.py = circle.p * circle.sin_theta * std::sin(phi);
  track.pz = circle.p * circle.cos_theta;
  track.vx = circle.cx + circle.rho * std::sin(phi);
  track.vy = circle.cy - circle.rho * std::cos(phi);
  track.vz = circle.hit.z - path * circle.cos_theta / circle.sin_theta;
  return track;
}

/// Keeps its lists from frame to frame, so that they are allocated once.
class Selector {
 public:
  explicit Selector(const PlainSelectionConfig& config) : config_(config) {}

  PlainDecision decide(std::span<const std::uint32_t> words, std::size_t frame) {
    tracks_.clear();
    if (!read_hits(words, frame)) return {.reason = KeepReason::not_finite};
    if (hits_.size() > std::numeric_limits<std::uint16_t>::max()) return {.reason = KeepReason::too_many_hits};
    const std::uint32_t triplets = cut();
    if (triplets > config_.max_triplets) return {.reason = KeepReason::too_many_triplets, .triplets = triplets};
    for (const auto& triplet : triplets_) fit_track(triplet);
    if (tracks_.size() > config_.max_tracks) {
      tracks_.clear();
      return {.reason = KeepReason::too_many_tracks, .triplets = triplets};
    }
    PlainDecision decision = best_vertex();
    decision.triplets = triplets;
    return decision;
  }

  /// Of the last frame.
  void append_tracks(std::vector<PlainFrameTrack>& to) const {
    for (const PlainFrameTrack& track : tracks_) to.push_back(with_beam_approach(track, circle_of(track)));
  }

 private:
  using HitNumbers = std::array<std::uint16_t, 3>;

  bool read_hits(std::span<const std::uint32_t> words, std::size_t frame) {
    const std::size_t first = offset(words, layers * frame);
    for (std::size_t l = 0; l <= layers; ++l) starts_[l] = offset(words, layers * frame + l) - first;
    hits_.resize(starts_[layers]);
    radii_.resize(hits_.size());
    for (std::size_t i = 0; i < hits_.size(); ++i) {
      const auto read = [&](std::size_t axis) { return std::bit_cast<float>(words[3 * (first + i) + axis]); };
      const Hit hit = hits_[i] = {read(0), read(1), read(2)};
      if (!(std::abs(hit.x) <= 1e6F && std::abs(hit.y) <= 1e6F && std::abs(hit.z) <= 1e6F)) return false;
      radii_[i] = length(hit.x, hit.y);
    }
    return true;
  }

  /// Counts all triplets that pass, and lists them up to the limit.
  std::uint32_t cut() {
    const float cos_01 = std::cos(max_azimuth_01), cos_12 = std::cos(max_azimuth_12);
    std::uint32_t count = 0;
    triplets_.clear();
    for (std::size_t i = starts_[0]; i < starts_[1]; ++i) {
      for (std::size_t j = starts_[1]; j < starts_[2]; ++j) {
        const Hit a = hits_[i], b = hits_[j];
        const float rb = radii_[j];
        if (!(a.x * b.x + a.y * b.y > cos_01 * radii_[i] * rb)) continue;
        const float slope = (b.z - a.z) / (rb - radii_[i]);
        const float ux = b.x - a.x, uy = b.y - a.y;
        for (std::size_t k = starts_[2]; k < starts_[3]; ++k) {
          const Hit& c = hits_[k];
          if (!(std::abs((c.z - b.z) / (radii_[k] - rb) - slope) < max_slope_change)) continue;
          if (!(b.x * c.x + b.y * c.y > cos_12 * rb * radii_[k])) continue;
          const float vx = c.x - b.x, vy = c.y - b.y, wx = c.x - a.x, wy = c.y - a.y;
          const float cross = 2 * (ux * vy - uy * vx);
          const float chords2 = (ux * ux + uy * uy) * (vx * vx + vy * vy) * (wx * wx + wy * wy);
          if (chords2 <= min_radius * min_radius * cross * cross || chords2 > max_radius * max_radius * cross * cross)
            continue;
          if (++count > config_.max_triplets) continue;
          triplets_.push_back(
              {static_cast<std::uint16_t>(i), static_cast<std::uint16_t>(j), static_cast<std::uint16_t>(k)});
        }
      }
    }
    return count;
  }

  [[nodiscard]] std::optional<std::size_t> nearest_in_last_layer(const Hit& point) const {
    std::optional<std::size_t> nearest;
    float least = std::numeric_limits<float>::infinity();
    for (std::size_t i = starts_[3]; i < starts_[4]; ++i) {
      const float dx = hits_[i].x - point.x, dy = hits_[i].y - point.y, dz = hits_[i].z - point.z;
      const float distance2 = dx * dx + dy * dy + dz * dz;
      if (distance2 < least) {
        least = distance2;
        nearest = i;
      }
    }
    return nearest;
  }

  void fit_track(const HitNumbers& h) {
    const Triplet inner = fit(hits_[h[0]], hits_[h[1]], hits_[h[2]], thickness(1), config_.bz);
    if (!(inner.ok && inner.residual < max_triplet_chi2 * inner.k * inner.k)) return;
    const auto point = extrapolate(hits_[h[2]], inner.second, inner.k);
    const auto fourth = point ? nearest_in_last_layer(*point) : std::nullopt;
    if (!fourth) return;
    const Triplet outer = fit(hits_[h[1]], hits_[h[2]], hits_[*fourth], thickness(2), config_.bz);
    const float weight = inner.weight + outer.weight;
    const float k = (inner.weight * inner.k + outer.weight * outer.k) / weight;
    const auto part = [&](const Triplet& t) { return t.residual + t.weight * (t.k - k) * (t.k - k); };
    const float chi2 = (part(inner) + part(outer)) / (k * k);
    if (!(outer.ok && chi2 < max_track_chi2)) return;
    tracks_.push_back({.chi2 = chi2,
                       .charge = k * config_.bz < 0 ? 1 : -1,
                       .k = k,
                       .sigma_k = std::abs(k) / std::sqrt(weight),
                       .phi = inner.first.phi_at_start(k),
                       .theta = inner.first.theta_for(k),
                       .hits = {h[0], h[1], h[2], static_cast<std::uint16_t>(*fourth)}});
  }

  [[nodiscard]] Circle circle_of(const PlainFrameTrack& track) const {
    return {hits_[track.hits[0]], track, config_.bz};
  }

  PlainDecision best_vertex() {
    PlainDecision best;
    const auto positive = static_cast<std::size_t>(std::ranges::count(tracks_, 1, &PlainFrameTrack::charge));
    if (positive < 2 || positive == tracks_.size()) return best;
    positrons_.clear();
    electrons_.clear();
    for (const PlainFrameTrack& track : tracks_)
      (track.charge > 0 ? positrons_ : electrons_).push_back(circle_of(track));
    for (std::size_t i = 0; i < positrons_.size(); ++i) {
      for (std::size_t j = i + 1; j < positrons_.size(); ++j) {
        for (const Circle& electron : electrons_) {
          const auto vertex = find_vertex(positrons_[i], positrons_[j], electron);
          if (vertex && (!best.kept() || vertex->score < best.score)) best = *vertex;
        }
      }
    }
    return best;
  }

  PlainSelectionConfig config_;
  std::array<std::size_t, layers + 1> starts_{};
  std::vector<Hit> hits_;
  std::vector<float> radii_;
  std::vector<HitNumbers> triplets_;
  std::vector<PlainFrameTrack> tracks_;
  std::vector<Circle> positrons_, electrons_;
};

}  // namespace

PlainChunkResult select_plainly(const PlainSelectionConfig& config, std::span<const std::uint32_t> words,
                                bool wants_tracks) {
  PlainChunkResult result;
  if (!is_sound(words)) {
    result.status = "bad_input";
    return result;
  }
  Selector selector(config);
  result.frames.reserve(words.back());
  result.track_offsets.reserve(std::size_t{words.back()} + 1);
  for (std::size_t frame = 0; frame < words.back(); ++frame) {
    result.frames.push_back(selector.decide(words, frame));
    if (wants_tracks) selector.append_tracks(result.tracks);
    result.track_offsets.push_back(static_cast<std::uint32_t>(result.tracks.size()));
  }
  return result;
}

}  // namespace bench
