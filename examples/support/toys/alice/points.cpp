// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/points.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

namespace alice::simulation {
namespace {

using common::Random;

constexpr double its_loss = 0.03, trd_loss = 0.08;
// For each hit. The TRD's stands also for the secondaries of the material around it.
constexpr double its_noise = 0.1, trd_noise = 0.3;

TruePoint point_at(const Vector& p, std::size_t layer, std::uint32_t particle) {
  return {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z), static_cast<std::uint8_t>(layer),
          particle};
}

TruePoint its_point(std::size_t layer, double phi, double z, std::uint32_t particle) {
  return point_at(turned({its_radii[layer], 0, z}, phi), layer, particle);
}

TruePoint trd_point(std::size_t plane, int sector, double y, double z, std::uint32_t particle) {
  const double pad_middle = (std::floor(z / trd_pad_length) + 0.5) * trd_pad_length;
  return point_at(turned({trd_planes[plane], y, pad_middle}, alpha_of(sector)), plane, particle);
}

double trd_half_width(std::size_t plane) { return trd_planes[plane] * std::tan(sector_angle / 2) - trd_edge_gap; }

}  // namespace

std::uint16_t add_its_hits(std::span<const Step> path, std::uint32_t particle, Random& random,
                           std::vector<TruePoint>& hits) {
  unsigned crossed = 0;
  for (const Step& step : path) {
    const double from = step.from.transverse(), to = step.to.transverse();
    if (std::min(from, to) > its_radii.back()) continue;
    for (std::size_t layer = 0; layer < its_radii.size(); ++layer) {
      const double radius = its_radii[layer];
      if ((from < radius) == (to < radius)) continue;
      const Vector at = step.position(step.share_at_zero([&](const Vector& p) { return p.transverse() - radius; }));
      if (std::abs(at.z) > its_half_lengths[layer]) continue;
      crossed |= 1U << layer;
      if (random.chance(its_loss)) continue;
      const double phi = std::atan2(at.y, at.x) + its_y_resolutions[layer] / radius * random.normal();
      hits.push_back(its_point(layer, phi, at.z + its_z_resolutions[layer] * random.normal(), particle));
    }
  }
  return static_cast<std::uint16_t>(std::popcount(crossed));
}

std::uint16_t add_trd_hits(std::span<const TrdPassage> passages, std::uint32_t particle, Random& random,
                           std::vector<TruePoint>& hits) {
  std::uint16_t crossed = 0;
  for (const TrdPassage& passage : passages) {
    const int sector = sector_at(passage.position);
    const Vector local = turned(passage.position, -alpha_of(sector));
    if (std::abs(local.y) > trd_half_width(passage.plane) || std::abs(local.z) >= trd_half_length) continue;
    if (!passage.by_daughter) ++crossed;
    if (random.chance(trd_loss)) continue;
    hits.push_back(trd_point(passage.plane, sector, local.y + trd_y_resolution * random.normal(), local.z,
                             passage.by_daughter ? no_particle : particle));
  }
  return crossed;
}

void add_its_noise(Random& random, std::vector<TruePoint>& hits) {
  for (std::size_t i = hits.size(); i-- > 0;) {
    if (!random.chance(its_noise)) continue;
    const std::size_t layer = hits[i].layer;
    const double phi = random.angle();
    hits.push_back(its_point(layer, phi, its_half_lengths[layer] * random.uniform(-1, 1), no_particle));
  }
}

void add_trd_noise(Random& random, std::vector<TruePoint>& hits) {
  for (std::size_t i = hits.size(); i-- > 0;) {
    if (!random.chance(trd_noise)) continue;
    const std::size_t plane = hits[i].layer;
    const auto sector = static_cast<int>(random.below(sectors_per_side));
    const double y = trd_half_width(plane) * random.uniform(-1, 1);
    hits.push_back(trd_point(plane, sector, y, trd_half_length * random.uniform(-1, 1), no_particle));
  }
}

void move_points(std::vector<TruePoint>& hits, double end, Points& points, std::vector<std::uint32_t>& labels) {
  std::ranges::stable_sort(hits, {}, [](const TruePoint& p) { return std::tuple(p.time, p.layer, p.z, p.y); });
  auto hit = hits.begin();
  for (; hit != hits.end() && hit->time < end; ++hit) {
    points.x.push_back(hit->x);
    points.y.push_back(hit->y);
    points.z.push_back(hit->z);
    points.time.push_back(hit->time);
    points.layer.push_back(hit->layer);
    labels.push_back(hit->particle);
  }
  hits.erase(hits.begin(), hit);
}

}  // namespace alice::simulation
