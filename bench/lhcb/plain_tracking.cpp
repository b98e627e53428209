// SPDX-License-Identifier: Apache-2.0
// Search by Triplet with Allen's default settings.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "lhcb/plain_velo.hpp"
#include "support/formats/lhcb/geometry.hpp"

namespace bench {
namespace {

constexpr int phi_tolerance = 469;
constexpr float max_scatter = 0.08F;
constexpr float hit_variance = 1.0F / 6400;

const std::array<float, lhcb::module_count> module_z = [] {
  std::array<float, lhcb::module_count> z{};
  const lhcb::Geometry geometry = lhcb::built_in_geometry();
  for (int sensor = 0; sensor < lhcb::sensor_count; ++sensor) {
    z[sensor / lhcb::sensors_per_module] += geometry.placement[sensor][11] / lhcb::sensors_per_module;
  }
  return z;
}();

std::int16_t phi_of(float x, float y) {
  const float a = std::abs(y);
  const float ratio = (std::abs(x) - a) / (std::abs(x) + a + 1e-20F);
  const float size = x > 0 ? 8192 - 8192 * ratio : 24576 + 8192 * ratio;
  return static_cast<std::int16_t>(static_cast<int>(std::copysign(size, y)));
}

}  // namespace

void PlainTracking::sort(const std::vector<PlainHit>& hits) {
  start_.fill(0);
  for (const PlainHit& hit : hits) ++start_[hit.module / 2 + 1];
  std::partial_sum(start_.begin(), start_.end(), start_.begin());
  auto next = start_;
  keys_.resize(hits.size());
  for (std::size_t i = 0; i < hits.size(); ++i) {
    keys_[next[hits[i].module / 2]++] = static_cast<std::uint64_t>(phi_of(hits[i].x, hits[i].y) + 32768) << 32U | i;
  }
  for (int pair = 0; pair < lhcb::pair_count; ++pair)
    std::sort(keys_.begin() + start_[pair], keys_.begin() + start_[pair + 1]);
  hits_.resize(hits.size());
  for (std::size_t i = 0; i < hits.size(); ++i) {
    hits_[i] = hits[keys_[i] & 0xFFFFFFFFU];
    hits_[i].phi = static_cast<std::int16_t>(static_cast<int>(keys_[i] >> 32U) - 32768);
  }
}

int PlainTracking::first_from(int pair, int phi) const {
  const PlainHit* found = std::partition_point(hits_.data() + start_[pair], hits_.data() + start_[pair + 1],
                                               [phi](const PlainHit& hit) { return hit.phi < phi; });
  return static_cast<int>(found - hits_.data());
}

PlainTracking::Match PlainTracking::best(const PlainHit& h0, const PlainHit& h1, int pair, float dz,
                                         bool unused_only) const {
  const float per_z = 1 / (h1.z - h0.z);
  const float tx = (h1.x - h0.x) * per_z;
  const float ty = (h1.y - h0.y) * per_z;
  const std::int16_t phi = phi_of(h0.x + tx * dz, h0.y + ty * dz);
  Match match{-1, max_scatter};
  int i = first_from(pair, static_cast<std::int16_t>(phi - phi_tolerance));
  for (int left = start_[pair + 1] - start_[pair]; left > 0; --left, ++i) {
    if (i == start_[pair + 1]) i = start_[pair];
    const PlainHit& hit = hits_[i];
    if (std::abs(static_cast<std::int16_t>(hit.phi - phi)) > phi_tolerance) break;
    if (unused_only && used_[i] != 0) continue;
    const float dx = h0.x + tx * (hit.z - h0.z) - hit.x;
    const float dy = h0.y + ty * (hit.z - h0.z) - hit.y;
    if (dx * dx + dy * dy < match.scatter) match = {i, dx * dx + dy * dy};
  }
  return match;
}

void PlainTracking::forward(int pair) {
  std::erase_if(live_, [&](int index) {
    Candidate& track = candidates_[index];
    const PlainHit& h0 = hits_[track.hits[track.length - 2]];
    const int hit =
        best(h0, hits_[track.hits[track.length - 1]], pair, module_z[2 * pair + h0.module % 2] - h0.z, false).hit;
    if (hit >= 0) {
      if (track.length == 3) used_[track.hits[0]] = used_[track.hits[1]] = used_[track.hits[2]] = 1;
      used_[hit] = 1;
      track.hits[track.length++] = static_cast<std::uint16_t>(hit);
      track.misses = 0;
    } else if (track.misses++ == 1) {
      stopped_.push_back(index);
      return true;
    }
    return false;
  });
}

void PlainTracking::seed(int pair) {
  const int first = start_[pair + 2];
  const int count = start_[pair + 3] - first;
  const int wanted = pair == lhcb::pair_count - 3 ? 8 : 4;
  const float dz = module_z[2 * pair] - module_z[2 * pair + 4];
  int nearest = 0;  // rises with the middle hit's phi
  for (int h1 = start_[pair + 1]; h1 < first; ++h1) {
    if (used_[h1] != 0) continue;
    while (nearest < count && hits_[first + nearest].phi < hits_[h1].phi) ++nearest;
    Match third{-1, max_scatter};
    int chosen = 0;
    for (int visit = 0, tried = 0; visit < count && tried < wanted; ++visit) {
      int h0 = nearest + (visit % 2 == 1 ? (visit + 1) / 2 : -visit / 2);
      h0 = first + (h0 < 0 ? h0 + count : h0 >= count ? h0 - count : h0);
      if (used_[h0] != 0) continue;
      ++tried;
      const Match match = best(hits_[h0], hits_[h1], pair, dz, true);
      if (match.scatter < third.scatter) {
        third = match;
        chosen = h0;
      }
    }
    if (third.hit < 0) continue;
    live_.push_back(static_cast<int>(candidates_.size()));
    candidates_.push_back(
        {{static_cast<std::uint16_t>(chosen), static_cast<std::uint16_t>(h1), static_cast<std::uint16_t>(third.hit)},
         3,
         0});
  }
}

bool PlainTracking::passes_filter(const Candidate& candidate) const {
  const auto& h = candidate.hits;
  if (used_[h[0]] + used_[h[1]] + used_[h[2]] != 0) return false;
  const PlainHit& a = hits_[h[0]];
  const PlainHit& b = hits_[h[1]];
  const PlainHit& c = hits_[h[2]];
  const float first = b.z - a.z;
  const float second = c.z - b.z;
  const float x = second * (a.x - b.x) + first * (c.x - b.x);
  const float y = second * (a.y - b.y) + first * (c.y - b.y);
  const float squared_residuals =
      (x * x + y * y) / (first * first + second * second + (first + second) * (first + second));
  return squared_residuals / hit_variance / 2 < 20;
}

void PlainTracking::keep(const Candidate& candidate) {
  for (int k = 0; k < candidate.length; ++k) track_hits_.push_back(hits_[candidate.hits[k]]);
  offsets_.push_back(static_cast<std::uint32_t>(track_hits_.size()));
}

void PlainTracking::fit(const PlainHit* hits, int count) {
  const PlainHit& high = hits[0];
  const PlainHit& low = hits[count - 1];
  float tx = (low.x - high.x) / (low.z - high.z);
  float ty = (low.y - high.y) / (low.z - high.z);
  const bool backward = tx * high.x + ty * high.y < 0;
  const float noise = 1e-8F + 7e-6F * (tx * tx + ty * ty);
  const PlainHit* hit = backward ? &low : &high;
  float x = hit->x, y = hit->y, z = hit->z, a = hit_variance, b = 0, c = 1, determinant = hit_variance, chi2 = 0;
  const auto move = [&](float d) {
    c += noise;
    determinant += noise * a;
    x += tx * d, y += ty * d, z += d;
    a += d * (2 * b + d * c);
    b += d * c;
  };
  for (int k = 1; k < count; ++k) {
    hit += backward ? -1 : 1;
    move(hit->z - z);
    const float weight = 1 / (hit_variance + a);
    const float rx = hit->x - x;
    const float ry = hit->y - y;
    x += a * weight * rx, y += a * weight * ry, tx += b * weight * rx, ty += b * weight * ry;
    chi2 += (rx * rx + ry * ry) * weight;
    c = (c * hit_variance + determinant) * weight;
    a *= hit_variance * weight, b *= hit_variance * weight, determinant *= hit_variance * weight;
  }
  move(-(tx * x + ty * y) / (tx * tx + ty * ty));
  states_.push_back({x, y, z, tx, ty, a, b, c, chi2});
}

void PlainTracking::search() {
  used_.assign(hits_.size(), 0);
  candidates_.clear();
  live_.clear();
  stopped_.clear();
  for (int pair = lhcb::pair_count - 3; pair >= 0; --pair) {
    forward(pair);
    seed(pair);
  }
  stopped_.insert(stopped_.end(), live_.begin(), live_.end());
  track_hits_.clear();
  offsets_.assign(1, 0);
  for (const int index : stopped_) {
    if (candidates_[index].length > 3 || passes_filter(candidates_[index])) keep(candidates_[index]);
  }
}

void PlainTracking::fit() {
  states_.clear();
  for (std::size_t t = 0; t + 1 < offsets_.size(); ++t) {
    fit(&track_hits_[offsets_[t]], static_cast<int>(offsets_[t + 1] - offsets_[t]));
  }
}

lhcb::EventResult PlainTracking::result() const {
  lhcb::EventResult result;
  result.clusters = static_cast<std::uint32_t>(hits_.size());
  result.hit_offsets = offsets_;
  for (const PlainHit& hit : track_hits_) result.hits.push_back(hit.id);
  for (std::size_t t = 0; t < states_.size(); ++t) {
    const State& s = states_[t];
    const auto ndf = static_cast<std::uint16_t>(2 * (offsets_[t + 1] - offsets_[t]) - 4);
    result.tracks.push_back({s.x, s.y, s.z, s.tx, s.ty, s.a, s.b, s.c, s.chi2, ndf, 0, reko::FitStatus::ok});
  }
  return result;
}

}  // namespace bench
