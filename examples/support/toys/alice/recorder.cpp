// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/recorder.hpp"

#include <cmath>
#include <utility>

#include "support/toys/alice/merging.hpp"

namespace alice::simulation {
namespace {

TrueParticle truth_of(const Particle& particle, bool piled_up, std::uint32_t collision) {
  const Vector& p = particle.momentum;
  return {.pt = static_cast<float>(p.transverse()),
          .eta = static_cast<float>(std::asinh(p.z / p.transverse())),
          .phi = static_cast<float>(std::atan2(p.y, p.x)),
          .vx = static_cast<float>(particle.position.x),
          .vy = static_cast<float>(particle.position.y),
          .vz = static_cast<float>(particle.position.z),
          .charge = static_cast<std::int8_t>(particle.charge),
          .species = particle.species,
          .origin = particle.origin,
          .piled_up = piled_up,
          .collision = collision};
}

}  // namespace

Recorder::Recorder(const SimulationConfig& config, std::uint64_t seed, Streams streams,
                   std::optional<Distortions> distortions, std::span<const float> gains)
    : bz_(config.bz),
      streams_(streams),
      rows_(layout_of_run(config.run), distortions),
      readout_(config.run, seed, {!distortions, gains}) {}

void Recorder::add(const Collision& collision, std::uint32_t number) {
  std::vector<Step> path;
  std::vector<Crossing> crossings;
  std::vector<TrdPassage> passages;
  std::vector<Particle> born = draw_particles(collision, *streams_.particles);
  for (std::size_t i = 0; i < born.size(); ++i) {
    const auto label = static_cast<std::uint32_t>(recording_.particles.size());
    TrueParticle& truth = recording_.particles.emplace_back(truth_of(born[i], !collision.triggered, number));
    const std::optional<Particle> daughter = fly(born[i], bz_, *streams_.particles, path);
    if (daughter) born.push_back(*daughter);
    rows_.cross(path, crossings);
    if (!crossings.empty()) truth.inner_pt = static_cast<float>(crossings.front().pt);
    for (const Crossing& crossing : crossings) readout_.add(crossing, collision.delay, label, *streams_.pads);
    if (std::abs(collision.delay) < its_frame_length / 2) {
      truth.its_layers = add_its_hits(path, label, *streams_.points, recording_.its);
    }
    if (std::abs(collision.delay) < trd_frame_length / 2 && !daughter && !path.empty()) {
      fly_through_trd(born[i], path.back(), bz_, *streams_.points, passages);
      truth.trd_planes = add_trd_hits(passages, label, *streams_.points, recording_.trd);
    }
  }
}

Recording Recorder::finish() {
  readout_.add_noise(*streams_.pads);
  add_its_noise(*streams_.points, recording_.its);
  add_trd_noise(*streams_.points, recording_.trd);
  recording_.signals = readout_.take_signals();
  return std::move(recording_);
}

SimulatedEvent triggered_event(Recording recording, int run, std::vector<TrueCollision> collisions) {
  SimulatedEvent event = merge(std::move(recording.signals), layout_of_run(run), std::move(recording.particles));
  event.truth.collisions = std::move(collisions);
  move_points(recording.its, HUGE_VAL, event.clusters.its, event.truth.its_labels);
  move_points(recording.trd, HUGE_VAL, event.clusters.trd, event.truth.trd_labels);
  event.clusters.its.time.clear();
  event.clusters.trd.time.clear();
  return event;
}

}  // namespace alice::simulation
