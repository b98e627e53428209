// SPDX-License-Identifier: Apache-2.0
#include "support/toys/silicon/simulation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "support/io/parallel.hpp"
#include "support/scoring/silicon/matching.hpp"
#include "support/toys/silicon/collisions.hpp"

namespace silicon {
namespace {
namespace toy {

using surfaces::Vector;

constexpr double beam_width = 0.015, beam_length = 55;

Vector in_double(const Point& a) { return {a.x, a.y, a.z}; }

/// Linear between the points of the map, and constant beyond its edges.
Vector field_at(const reko::FieldMap& map, const Vector& at) {
  const reko::GridShape& shape = map.shape();
  const auto locate = [](const reko::GridAxis& axis, double value) {
    const double place = std::clamp((value - axis.first) / axis.spacing, 0.0, axis.count - 1.0);
    const int below = std::min(static_cast<int>(place), axis.count - 2);
    return std::pair(static_cast<std::size_t>(below), place - below);
  };
  const auto mix = [](const Vector& a, const Vector& b, double share) { return a + share * (b - a); };
  const auto z = locate(shape.z, at.z);
  const auto along_z = [&](std::size_t column) {
    const auto* const node = &map.nodes()[column * shape.z.count + z.first];
    return mix(in_double(node[0].field), in_double(node[1].field), z.second);
  };
  if (shape.kind == reko::GridKind::rz) {
    const double r = std::sqrt(at.x * at.x + at.y * at.y) + 1e-9;
    const auto [i, share] = locate(shape.x, r);
    const Vector b = mix(along_z(i), along_z(i + 1), share);
    return {(b.x * at.x - b.y * at.y) / r, (b.x * at.y + b.y * at.x) / r, b.z};
  }
  const auto x = locate(shape.x, at.x), y = locate(shape.y, at.y);
  const auto along_y = [&](std::size_t i) {
    return mix(along_z(i * shape.y.count + y.first), along_z(i * shape.y.count + y.first + 1), y.second);
  };
  return mix(along_y(x.first), along_y(x.first + 1), x.second);
}

struct Signal {
  reko::Index module;
  double u, v;
  std::int32_t particle = no_particle;

  [[nodiscard]] auto place() const { return std::tie(module, v, u); }
};

/// At the middle of its cell, or with a Gaussian error where the module states one.
Signal digitised(const Module& module, Signal signal, common::Random& random) {
  const auto read = [&](double value, double half, double pitch, const std::optional<float>& error) {
    return error ? value + *error * std::clamp(random.normal(), -3.0, 3.0)
                 : (std::floor((value + half) / pitch) + 0.5) * pitch - half;
  };
  signal.u = read(signal.u, std::max(module.min_half_u, module.max_half_u), module.pitch_u, module.error_u);
  signal.v = read(signal.v, module.half_v, module.pitch_v, module.error_v);
  return signal;
}

Signal noise_on(const Detector& detector, reko::Index module, common::Random& random) {
  const reko::Bounds& bounds = detector.surfaces[module].bounds;
  const double v = random.uniform(-1, 1) * bounds.half_v;
  return digitised(detector.modules[module], {module, random.uniform(-1, 1) * (bounds.half_u + bounds.taper * v), v},
                   random);
}

/// The hits of all particles with enough of them weigh the same, and 1 together.
void weigh(Truth& truth) {
  std::vector<std::uint32_t> hits(truth.particles.size());
  for (const Label& label : truth.labels) {
    if (label.particle != no_particle) ++hits[label.particle];
  }
  const auto counts = [&](const Label& own) {
    return own.particle != no_particle && hits[own.particle] >= min_particle_hits;
  };
  const auto total = static_cast<float>(std::ranges::count_if(truth.labels, counts));
  for (Label& label : truth.labels) label.weight = counts(label) ? 1 / total : 0;
}

}  // namespace toy
}  // namespace

void validate(const SimulationConfig& config) {
  const auto require = [](double value, double least, double most, const char* rule) {
    if (!(value >= least && value <= most)) throw std::invalid_argument(rule);
  };
  require(config.pile_up, 0, 3000, "--pileup must be from 0 to 3000");
  require(std::hypot(config.beam_x, config.beam_y, config.beam_z), 0, 1000, "the beam must be within 1000 mm");
  require(config.efficiency, 0, 1, "--efficiency must be from 0 to 1");
  require(config.noise, 0, 0.9, "--noise must be from 0 to 0.9");
  require(config.dead_modules, 0, 1, "--dead-modules must be from 0 to 1");
  require(config.noisy_modules, 0, 1, "--noisy-modules must be from 0 to 1");
  require(config.noisy_hits, 0, 1e5, "--noisy-hits must be from 0 to 100000");
  require(config.noisy_modules * config.noisy_hits, 0, 200, "--noisy-modules times --noisy-hits must be at most 200");
}

Simulation::Simulation(const Detector& detector, const SimulationConfig& config, std::uint64_t seed)
    : detector_(&detector), config_(config), seed_(seed) {
  validate(config);
  setup_.surfaces = detector.surfaces;
  setup_.field = [&detector](const surfaces::Vector& at) { return toy::field_at(detector.field, at); };
  setup_.max_turn = 4;
  setup_.grid.emplace(setup_.surfaces);
  common::Random random(seed, std::uint64_t{1} << 32U);
  for (std::size_t i = 0; i < detector.modules.size(); ++i) {
    is_dead_.push_back(random.chance(config.dead_modules));
    is_noisy_.push_back(random.chance(config.noisy_modules));
  }
}

Event Simulation::event(std::uint32_t index) const {
  using namespace toy;
  common::Random random(seed_, index);
  const std::uint64_t seed = random.bits();
  std::vector<std::vector<Flight>> collisions(random.poisson(config_.pile_up));
  common::for_each_index(collisions.size(), [&](std::size_t i) {
    common::Random own(seed, i);
    const Vector at{config_.beam_x + beam_width * own.normal(), config_.beam_y + beam_width * own.normal(),
                    config_.beam_z + beam_length * own.normal()};
    collisions[i] = collide(setup_, at, i + 1, own);
  });

  const std::vector<Module>& modules = detector_->modules;
  Truth truth;
  std::vector<Signal> signals;
  for (const std::vector<Flight>& flights : collisions) {
    for (const auto& [particle, crossings] : flights) {
      const auto number = static_cast<std::int32_t>(truth.particles.size());
      for (const auto& [row, at, sense] : crossings) {
        if (row < modules.size() && random.chance(config_.efficiency))
          signals.push_back(digitised(modules[row], {row, at.u, at.v, number}, random));
      }
      if (!crossings.empty()) truth.particles.push_back(particle);
    }
  }
  for (int left = random.poisson(static_cast<double>(signals.size()) * config_.noise / (1 - config_.noise)); left > 0;
       --left)
    signals.push_back(noise_on(*detector_, static_cast<reko::Index>(random.below(modules.size())), random));
  for (reko::Index row = 0; row < modules.size(); ++row) {
    for (int left = is_noisy_[row] ? random.poisson(config_.noisy_hits) : 0; left > 0; --left)
      signals.push_back(noise_on(*detector_, row, random));
  }
  std::erase_if(signals, [&](const Signal& signal) { return is_dead_[signal.module]; });
  // A cell gives one hit, which belongs to the first of its particles.
  std::ranges::stable_sort(signals, {}, &Signal::place);
  signals.erase(std::ranges::unique(signals, {}, &Signal::place).begin(), signals.end());

  Hits hits;
  for (const auto& [row, u, v, particle] : signals) {
    const reko::Placement<float>& place = detector_->surfaces[row].placement;
    hits.push_back({place.centre + (static_cast<float>(u) * place.u + static_cast<float>(v) * place.v), row});
    truth.labels.push_back({particle});
  }
  weigh(truth);
  return {std::move(hits), std::move(truth)};
}

}  // namespace silicon
