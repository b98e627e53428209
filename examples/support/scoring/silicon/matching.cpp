// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/silicon/matching.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>

namespace silicon {
namespace {
namespace matching {

void match_tracks(const Truth& truth, const EventResult& result, Matches& matches) {
  matches.particles.resize(truth.particles.size());
  for (const Label& label : truth.labels) {
    if (label.particle == no_particle) continue;
    ++matches.particles[label.particle].hits;
    if (truth.particles[label.particle].is_primary()) matches.weight += label.weight;
  }
  for (std::uint32_t track = 0; track < result.tracks(); ++track) {
    const auto hits = result.hits_of(track);
    const auto owner = [&](std::uint32_t hit) { return truth.labels.at(hit).particle; };
    const auto shared = [&](std::uint32_t hit) { return std::ranges::count(hits, owner(hit), owner); };
    const auto leader = std::ranges::find_if(
        hits, [&](std::uint32_t hit) { return owner(hit) != no_particle && 2 * shared(hit) > std::ssize(hits); });
    matches.is_fake.push_back(leader == hits.end());
    if (leader == hits.end() || 2 * shared(*leader) <= matches.particles[owner(*leader)].hits) continue;
    matches.particles[owner(*leader)].track = track;
    if (!truth.particles[owner(*leader)].is_primary()) continue;
    for (const std::uint32_t hit : hits)
      matches.found_weight += owner(hit) == owner(*leader) ? truth.labels[hit].weight : 0;
  }
}

/// For each collision, the primaries that start at it. Where the ids name no collision, each start is one.
std::vector<std::vector<std::size_t>> prompt_particles(const Truth& truth) {
  std::map<std::tuple<std::uint64_t, float, float, float>, std::vector<std::size_t>> starts;
  for (std::size_t i = 0; i < truth.particles.size(); ++i) {
    const Particle& p = truth.particles[i];
    if (p.is_primary()) starts[{p.collision(), p.start.z, p.start.x, p.start.y}].push_back(i);
  }
  std::vector<std::vector<std::size_t>> collisions;
  std::uint64_t last = 0;
  for (const auto& [start, particles] : starts) {
    if (std::exchange(last, std::get<0>(start)) != std::get<0>(start) || last == 0) collisions.emplace_back();
    if (particles.size() > collisions.back().size()) collisions.back() = particles;
  }
  return collisions;
}

std::array<float, 3> pulls_of(const Particle& particle, const Perigee& fit, const PerigeeFrame& frame) {
  const Point& p = particle.momentum;
  const double pt = particle.pt();
  // The particle has turned on its way from the perigee to its start.
  const double path = ((particle.start.x - frame.x) * p.x + (particle.start.y - frame.y) * p.y) / pt;
  const double phi = std::atan2(p.y, p.x) + 0.299792458e-3 * frame.bz * particle.charge / pt * path;
  const auto pull = [&](Perigee::Parameter i, double truth) {
    const double residual = fit.values[i] - truth;
    return static_cast<float>((i == Perigee::phi ? std::remainder(residual, 2 * std::numbers::pi) : residual) /
                              fit.errors[i]);
  };
  return {pull(Perigee::phi, phi), pull(Perigee::theta, std::atan2(pt, p.z)),
          pull(Perigee::q_over_p, particle.charge / std::hypot(pt, p.z))};
}

void match_vertices(const common::Vertices& vertices, Matches& matches) {
  for (const auto& vertex : vertices) {
    const auto distance = [&](const CollisionMatch& collision) { return std::abs(vertex.z - collision.at.z); };
    const auto nearest = std::ranges::min_element(matches.collisions, {}, distance);
    if (nearest == matches.collisions.end() || !(distance(*nearest) < 5 * std::sqrt(vertex.var_z))) {
      ++matches.fake_vertices;
      continue;
    }
    ++nearest->vertices;
    if (distance(*nearest) < std::abs(nearest->z_residual.value_or(reko::unbounded)))
      nearest->z_residual = vertex.z - nearest->at.z;
  }
}

}  // namespace matching
}  // namespace

PerigeeFrame perigee_frame(const reko::FieldMap& field, const Point& beam) {
  const auto distance = [&](std::size_t i) {
    return dot(field.point(i).position - beam, field.point(i).position - beam);
  };
  std::size_t nearest = 0;
  for (std::size_t i = 1; i < field.nodes().size(); ++i) nearest = distance(i) < distance(nearest) ? i : nearest;
  return {beam.x, beam.y, field.point(nearest).field.z};
}

Matches match(const Truth& truth, const EventResult& result, const PerigeeFrame& frame) {
  Matches matches;
  matching::match_tracks(truth, result, matches);
  for (const std::vector<std::size_t>& prompt : matching::prompt_particles(truth)) {
    CollisionMatch collision{truth.particles[prompt.front()].start};
    for (const std::size_t i : prompt) {
      ParticleMatch& own = matches.particles[i];
      collision.particles += own.hits >= min_particle_hits ? 1 : 0;
      if (const auto fit = own.track ? result.perigee(*own.track) : std::nullopt)
        own.pulls = matching::pulls_of(truth.particles[i], *fit, frame);
    }
    matches.collisions.push_back(collision);
  }
  std::ranges::stable_sort(matches.collisions, {}, [](const CollisionMatch& collision) { return collision.at.z; });
  matching::match_vertices(result.vertices, matches);
  return matches;
}

}  // namespace silicon
