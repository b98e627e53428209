// SPDX-License-Identifier: Apache-2.0
// Toy events for reko-barrel, and the score of its tracks.
// Usage: reko-barrel-toy simulate SEED PARTICLES HITS.csv
//        reko-barrel-toy score SEED PARTICLES TRACKS.csv [LEAST_EFFICIENCY MOST_FAKES]

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "support/io/csv_reader.hpp"
#include "support/io/table.hpp"
#include "support/toys/random.hpp"

namespace {

struct Cylinder {
  int volume_id, layer_id;
  double radius, half_length, error_across, error_along;  // mm
};
constexpr std::array<Cylinder, 6> cylinders{{{8, 2, 32, 490, 0.015, 0.015},
                                             {8, 4, 72, 490, 0.015, 0.015},
                                             {8, 6, 116, 490, 0.015, 0.015},
                                             {8, 8, 172, 490, 0.015, 0.015},
                                             {13, 2, 260, 1080, 0.023, 0.35},
                                             {13, 4, 360, 1080, 0.023, 0.35}}};

struct Particle {
  double charge, pt;
  std::size_t hits = 0;
};
struct Hit {
  double x, y, z;
  std::size_t layer, particle;  // particle 0 is noise
};
struct Toy {
  std::vector<Particle> particles{{0, 0}};
  std::vector<Hit> hits;  // a hit's id is its place here
};

/// In 2 T, through layers of 2 % of a radiation length whose modules stand 1.5 mm in or out and miss 1 % of hits.
void fly(common::Random& random, Toy& toy) {
  const double charge = random.chance(0.5) ? 1 : -1, pt = 0.15 + 0.5 * random.exponential();
  const double k = -0.299792458e-3 * 2 * charge / pt;
  double x = 0, y = 0, z = 55 * random.normal(), phi = random.angle(), tan_dip = std::sinh(random.uniform(-1.5, 1.5));
  Particle& particle = toy.particles.emplace_back(Particle{charge, pt});
  for (std::size_t layer = 0; layer < cylinders.size(); ++layer) {
    const Cylinder& cylinder = cylinders[layer];
    const double radius = cylinder.radius + (random.chance(0.5) ? 1.5 : -1.5);
    for (double gap = radius - std::hypot(x, y); gap > 1e-6; gap = radius - std::hypot(x, y)) {
      if (x * std::cos(phi) + y * std::sin(phi) < 0) return;  // it has turned back
      x += (std::sin(phi + k * gap) - std::sin(phi)) / k;
      y -= (std::cos(phi + k * gap) - std::cos(phi)) / k;
      z += tan_dip * gap;
      phi += k * gap;
    }
    if (std::abs(z) > cylinder.half_length) return;
    const double azimuth = std::atan2(y, x), seen = azimuth + cylinder.error_across / radius * random.normal();
    if (random.chance(0.99)) {
      toy.hits.push_back({radius * std::cos(seen), radius * std::sin(seen), z + cylinder.error_along * random.normal(),
                          layer, toy.particles.size() - 1});
      ++particle.hits;
    }
    const double stretch = std::hypot(1, tan_dip), crossed = 0.02 * stretch / std::max(std::cos(phi - azimuth), 0.1);
    const double angle = 0.0136 / (pt * stretch) * std::sqrt(crossed) * (1 + 0.038 * std::log(crossed));
    phi += angle * stretch * random.normal();
    tan_dip += angle * stretch * stretch * random.normal();
  }
}

/// One hit in ten is noise.
Toy simulate(std::uint64_t seed, std::size_t particles) {
  common::Random random(seed);
  Toy toy;
  while (toy.particles.size() <= particles) fly(random, toy);
  for (std::size_t left = toy.hits.size() / 9; left > 0; --left) {
    const std::size_t layer = random.below(cylinders.size());
    const double radius = cylinders[layer].radius, azimuth = random.angle();
    const double z = cylinders[layer].half_length * random.uniform(-1, 1);
    toy.hits.push_back({radius * std::cos(azimuth), radius * std::sin(azimuth), z, layer, 0});
  }
  for (std::size_t i = toy.hits.size(); i > 1; --i) std::swap(toy.hits[i - 1], toy.hits[random.below(i)]);
  return toy;
}

void write_hits(const Toy& toy, const std::string& path) {
  common::TableWriter table(path, "hit_id,x,y,z,volume_id,layer_id,module_id");
  for (std::size_t id = 0; id < toy.hits.size(); ++id) {
    const auto& [x, y, z, layer, particle] = toy.hits[id];
    table.add_row(id, static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), cylinders[layer].volume_id,
                  cylinders[layer].layer_id, 1);
  }
  table.file().commit();
}

/// A track is a fake unless all of its hits are one particle's. A particle counts with four hits and 0.5 GeV.
bool score(const Toy& toy, const std::string& path, double min_efficiency, double max_fakes) {
  struct Track {
    std::size_t particle;
    double q_over_pt;
  };
  std::map<std::int64_t, Track> tracks;
  common::InputFile file(path);
  for (common::CsvReader table(file, {"hit_id", "track_id", "charge", "pt"}); table.next();) {
    const std::size_t particle = toy.hits.at(table.whole(0)).particle;
    Track& track = tracks.try_emplace(table.whole(1), Track{particle, table.real(2) / table.real(3)}).first->second;
    if (track.particle != particle) track.particle = 0;
  }
  const auto counts = [](const Particle& particle) { return particle.hits >= 4 && particle.pt > 0.5; };
  double fakes = 0;
  std::vector<double> errors;  // for each particle that is found: six layers leave no room for a clone
  for (const auto& [id, track] : tracks) {
    const Particle& particle = toy.particles[track.particle];
    fakes += track.particle == 0 ? 1 : 0;
    if (counts(particle)) errors.push_back(std::abs(track.q_over_pt * particle.pt * particle.charge - 1));
  }
  std::ranges::sort(errors);
  const auto wanted = static_cast<double>(std::ranges::count_if(toy.particles, counts));
  const double efficiency = static_cast<double>(errors.size()) / wanted;
  const double fake_rate = fakes / static_cast<double>(tracks.size()), error = errors.at(errors.size() / 2);
  std::printf("efficiency %.1f %% of %.0f; fakes %.1f %% of %zu tracks; median error of q/pT %.1f %%\n",
              100 * efficiency, wanted, 100 * fake_rate, tracks.size(), 100 * error);
  return efficiency >= min_efficiency && fake_rate <= max_fakes && error < 0.03;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 4 || (words[0] != "simulate" && words[0] != "score"))
    throw std::invalid_argument("usage: reko-barrel-toy simulate|score SEED PARTICLES FILE");
  const Toy toy = simulate(std::stoull(words[1]), std::stoul(words[2]));
  const bool has_limits = words.size() == 6;
  if (words[0] == "score")
    return score(toy, words[3], has_limits ? std::stod(words[4]) : 0, has_limits ? std::stod(words[5]) : 1) ? 0 : 1;
  write_hits(toy, words[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
