// SPDX-License-Identifier: Apache-2.0
#include "alice/simulation/merging.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

namespace alice::simulation {
namespace {

constexpr double reach_in_pads = 2;
constexpr double reach_in_z = 1.2;

struct Merged {
  float x, y, z;
  std::size_t first, count;  // of its signals
};

/// Returns the signals group after group, and the groups' ends. `signals` are sorted by z.
std::vector<Signal> group(const std::vector<Signal>& signals, double reach_in_y, std::vector<std::size_t>& ends) {
  std::vector<std::size_t> order;
  std::vector<bool> taken(signals.size());
  const auto take = [&](std::size_t i) {
    taken[i] = true;
    order.push_back(i);
  };
  for (std::size_t seed = 0; seed < signals.size(); ++seed) {
    if (taken[seed]) continue;
    take(seed);
    for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
      const Signal& member = signals[order[next]];
      for (std::size_t i = seed + 1; i < signals.size() && signals[i].z - member.z < reach_in_z; ++i) {
        if (!taken[i] && member.z - signals[i].z < reach_in_z && std::abs(signals[i].y - member.y) < reach_in_y)
          take(i);
      }
    }
    ends.push_back(order.size());
  }
  std::vector<Signal> grouped;
  grouped.reserve(order.size());
  for (const std::size_t i : order) grouped.push_back(signals[i]);
  return grouped;
}

Merged mean_of(std::span<const Signal> signals, std::size_t first, std::size_t count) {
  Vector sum;
  double charge = 0;
  for (const Signal& signal : signals.subspan(first, count)) {
    sum = sum + signal.charge * Vector{signal.x, signal.y, signal.z};
    charge += signal.charge;
  }
  const auto rounded = [&](double weighted) { return static_cast<float>(std::round(1000 * weighted / charge) / 1000); };
  return {rounded(sum.x), rounded(sum.y), rounded(sum.z), first, count};
}

void add_labels(std::span<Signal> members, Truth& truth) {
  std::ranges::sort(members, {}, &Signal::particle);
  std::uint32_t previous = no_particle;
  for (const Signal& signal : members) {
    if (signal.particle == no_particle || std::exchange(previous, signal.particle) == signal.particle) continue;
    truth.labels.push_back(signal.particle);
    ++truth.particles[signal.particle].clusters;
  }
  truth.label_offsets.push_back(static_cast<std::uint32_t>(truth.labels.size()));
}

void add_row(int sector, int row, std::vector<Signal> signals, double pad_width, SimulatedEvent& event) {
  std::ranges::sort(signals, {}, [](const Signal& signal) { return std::tuple(signal.z, signal.y, signal.particle); });
  std::vector<std::size_t> ends;
  signals = group(signals, reach_in_pads * pad_width, ends);
  std::vector<Merged> merged;
  merged.reserve(ends.size());
  for (std::size_t first = 0; const std::size_t end : ends) {
    merged.push_back(mean_of(signals, first, end - first));
    first = end;
  }
  std::ranges::sort(merged, {}, [](const Merged& cluster) { return std::tuple(cluster.z, cluster.y, cluster.first); });
  for (const Merged& cluster : merged) {
    event.clusters.x.push_back(cluster.x);
    event.clusters.y.push_back(cluster.y);
    event.clusters.z.push_back(cluster.z);
    event.clusters.sector.push_back(static_cast<std::uint8_t>(sector));
    event.clusters.row.push_back(static_cast<std::uint8_t>(row));
    add_labels(std::span(signals).subspan(cluster.first, cluster.count), event.truth);
  }
}

}  // namespace

SimulatedEvent merge(RowSignals signals, const Layout& layout, std::vector<TrueParticle> particles) {
  SimulatedEvent event;
  event.truth.particles = std::move(particles);
  auto next = signals.begin();
  for (int sector = 0; sector < sector_count; ++sector) {
    for (int row = 0; row < layout.rows(); ++row, ++next) {
      if (!next->empty()) add_row(sector, row, std::move(*next), layout.groups[layout.group_of(row)].pad_width, event);
    }
  }
  return event;
}

}  // namespace alice::simulation
