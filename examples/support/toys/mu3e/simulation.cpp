// SPDX-License-Identifier: Apache-2.0
#include "support/toys/mu3e/simulation.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "support/toys/mu3e/flight.hpp"
#include "support/toys/random.hpp"

namespace mu3e {
namespace {

using common::Random;
using toy::Vector;

constexpr double highest_energy = 52.83;
constexpr double beam_width_x = 7.8, beam_width_y = 9.1;

Vector stopping_point(Random& random) {
  while (true) {
    const double x = beam_width_x * random.normal();
    const double y = beam_width_y * random.normal();
    if (const double r = std::sqrt(x * x + y * y); r < target_radius) {
      return {x, y, (random.chance(0.5) ? 1 : -1) * target_half_length * (1 - r / target_radius)};
    }
  }
}

Vector direction(double cos_theta, double phi) {
  const double sin_theta = std::sqrt(1 - cos_theta * cos_theta);
  return {sin_theta * std::cos(phi), sin_theta * std::sin(phi), cos_theta};
}

/// The muon's spin is along -z.
Vector michel_momentum(Random& random) {
  while (true) {
    const double y = random.uniform();
    const double c = random.uniform(-1, 1);
    if (random.uniform(0, 2) < y * y * (3 - 2 * y - c * (2 * y - 1)) && highest_energy * y > electron_mass) {
      return toy::momentum_of(highest_energy * y) * direction(c, random.angle());
    }
  }
}

/// Flat in phase space.
std::array<Vector, 3> signal_momenta(Random& random) {
  while (true) {
    const double e1 = random.uniform(0, highest_energy);
    const double e2 = random.uniform(0, highest_energy);
    const double e3 = muon_mass - e1 - e2;
    if (std::min({e1, e2, e3}) <= electron_mass) continue;
    const double p1 = toy::momentum_of(e1), p2 = toy::momentum_of(e2), p3 = toy::momentum_of(e3);
    const double cos_opening = (p3 * p3 - p1 * p1 - p2 * p2) / (2 * p1 * p2);
    if (std::abs(cos_opening) > 1) continue;
    const double cos_theta = random.uniform(-1, 1);
    const Vector axis = direction(cos_theta, random.angle());
    const Vector local = direction(cos_opening, random.angle());
    const Vector first = p1 * axis, second = p2 * toy::in_frame_of(axis, local.z, local.x, local.y);
    return {first, second, -1 * (first + second)};
  }
}

reko::ChunkHit pixel_centre(double radius, double phi, double z) {
  const auto centre = [](double place) { return (std::floor(place / pixel_size) + 0.5) * pixel_size; };
  const double angle = centre(radius * phi) / radius;
  return {static_cast<float>(radius * std::cos(angle)), static_cast<float>(radius * std::sin(angle)),
          static_cast<float>(centre(z))};
}

class FrameMaker {
 public:
  FrameMaker(const SimulationConfig& config, Random& random) : config_(config), random_(&random) {
    for (auto& layer : layers_) layer.reserve(32);
  }

  void add_particle(Vector origin, Vector momentum, int charge, bool is_signal) {
    const auto particle = static_cast<std::uint32_t>(particles_.size());
    toy::Flight flight(origin, momentum, charge, config_.bz, config_.tails, *random_);
    std::uint32_t hits_in_order = 0;
    for (std::uint32_t crossing = 0; const auto layer = flight.next_layer(); ++crossing) {
      if (config_.efficiency < 1 && !random_->chance(config_.efficiency)) continue;
      const Vector at = flight.position();
      add_hit(*layer, std::atan2(at.y, at.x), at.z, {particle, crossing});
      hits_in_order += crossing == *layer ? 1 : 0;
    }
    const auto narrow = [](double value) { return static_cast<float>(value); };
    particles_.push_back({narrow(momentum.x), narrow(momentum.y), narrow(momentum.z), narrow(origin.x),
                          narrow(origin.y), narrow(origin.z), static_cast<std::int16_t>(charge), is_signal,
                          hits_in_order == reko::frame_layers});
  }

  void add_noise_hit() {
    const auto area = [](const Cylinder& layer) { return layer.radius * layer.half_length; };
    std::size_t layer = 0;
    do {
      layer = random_->below(pixel_layers.size());
    } while (!random_->chance(area(pixel_layers[layer]) / area(pixel_layers.back())));
    const double z = pixel_layers[layer].half_length * random_->uniform(-1, 1);
    add_hit(layer, random_->angle(), z, {});
  }

  SimulatedFrame finish() {
    SimulatedFrame frame;
    frame.truth.particles = std::move(particles_);
    frame.truth.labels.reserve(layers_[0].size() + layers_[1].size() + layers_[2].size() + layers_[3].size());
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
      std::vector<LabelledHit>& hits = layers_[layer];
      frame.hits.layers[layer].reserve(hits.size());
      for (std::size_t i = 0; i < hits.size(); ++i) {
        std::swap(hits[i], hits[i + random_->below(hits.size() - i)]);
        frame.hits.layers[layer].push_back(hits[i].hit);
        frame.truth.labels.push_back(hits[i].label);
      }
    }
    return frame;
  }

 private:
  struct LabelledHit {
    reko::ChunkHit hit;
    HitLabel label;
  };

  void add_hit(std::size_t layer, double phi, double z, HitLabel label) {
    layers_[layer].push_back({pixel_centre(pixel_layers[layer].radius, phi, z), label});
  }

  SimulationConfig config_;
  Random* random_;
  std::vector<TrueParticle> particles_;
  std::array<std::vector<LabelledHit>, reko::frame_layers> layers_;
};

}  // namespace

SimulatedFrame simulate_frame(const SimulationConfig& config, std::uint64_t seed, std::uint64_t index) {
  Random random(seed, index);
  FrameMaker maker(config, random);
  if (random.chance(config.signal)) {
    const Vector origin = stopping_point(random);
    const std::array<Vector, 3> momenta = signal_momenta(random);
    for (std::size_t i = 0; i < momenta.size(); ++i) maker.add_particle(origin, momenta[i], i < 2 ? 1 : -1, true);
  }
  for (int left = random.poisson(config.rate * frame_seconds); left > 0; --left) {
    const Vector origin = stopping_point(random);
    maker.add_particle(origin, michel_momentum(random), 1, false);
  }
  for (int left = random.poisson(config.noise); left > 0; --left) maker.add_noise_hit();
  return maker.finish();
}

SimulatedChunks simulate_chunks(const SimulationConfig& config, std::uint64_t seed, std::uint64_t first,
                                std::size_t frames, std::size_t words) {
  SimulatedChunks sample;
  sample.truths.reserve(frames);
  std::optional<reko::ChunkPacker> packer;
  for (std::size_t i = 0; i < frames; ++i) {
    SimulatedFrame frame = simulate_frame(config, seed, first + i);
    while (!packer || !packer->add(frame.hits.spans())) {
      packer.emplace(sample.chunks.emplace_back(Chunk{std::vector<std::uint32_t>(words)}).words.own());
    }
    sample.truths.push_back(std::move(frame.truth));
  }
  return sample;
}

}  // namespace mu3e
