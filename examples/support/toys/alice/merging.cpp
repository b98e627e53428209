// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/merging.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

namespace alice::simulation {
namespace {

constexpr double reach_in_pads = 2;
constexpr double reach_in_z = 1.2;

/// Returns the signals group after group, and the groups' ends. `signals` are sorted by z.
std::vector<Signal> group(std::span<const Signal> signals, double reach_in_y, std::vector<std::size_t>& ends) {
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

}  // namespace

void MergedRow::add(std::vector<Signal>& signals, double pad_width, float horizon) {
  std::ranges::sort(signals, {}, [](const Signal& signal) { return std::tuple(signal.z, signal.y, signal.particle); });
  const auto late = std::ranges::lower_bound(signals, horizon, {}, &Signal::z);
  std::vector<std::size_t> ends;
  std::vector<Signal> grouped = group({signals.begin(), late}, reach_in_pads * pad_width, ends), left;
  for (std::size_t first = 0; const std::size_t end : ends) {
    const std::span members = std::span(grouped).subspan(first, end - first);
    if (horizon - std::ranges::max(members, {}, &Signal::z).z < reach_in_z) {
      left.insert(left.end(), members.begin(), members.end());
    } else {
      add_group(members);
    }
    first = end;
  }
  left.insert(left.end(), late, signals.end());
  signals = std::move(left);
  std::ranges::stable_sort(clusters_, {}, [](const Cluster& cluster) { return std::pair(cluster.z, cluster.y); });
}

void MergedRow::add_group(std::span<Signal> members) {
  Vector sum;
  double weight = 0, charge = 0;
  for (const Signal& signal : members) {
    sum = sum + signal.weight * Vector{signal.x, signal.y, signal.z};
    weight += signal.weight;
    charge += signal.charge;
  }
  const auto first = static_cast<std::uint32_t>(labels_.size());
  std::ranges::sort(members, {}, &Signal::particle);
  for (std::uint32_t previous = no_particle; const Signal& signal : members) {
    if (signal.particle != no_particle && std::exchange(previous, signal.particle) != signal.particle) {
      labels_.push_back(signal.particle);
    }
  }
  const auto rounded = [](double value, double over) {
    return static_cast<float>(std::round(1000 * value / over) / 1000);
  };
  clusters_.push_back({rounded(sum.x, weight), rounded(sum.y, weight), rounded(sum.z, weight), rounded(charge, 1),
                       first, static_cast<std::uint32_t>(labels_.size()) - first});
}

void MergedRow::drop_first(std::size_t count) {
  clusters_.erase(clusters_.begin(), clusters_.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<std::uint32_t> kept;
  for (Cluster& cluster : clusters_) {
    const auto own = labels_.begin() + std::exchange(cluster.first_label, static_cast<std::uint32_t>(kept.size()));
    kept.insert(kept.end(), own, own + cluster.labels);
  }
  labels_ = std::move(kept);
}

void MergedRow::add_labels(const Cluster& cluster, Truth& truth) const {
  for (std::uint32_t i = 0; i < cluster.labels; ++i) truth.labels.push_back(labels_[cluster.first_label + i]);
  truth.label_offsets.push_back(static_cast<std::uint32_t>(truth.labels.size()));
}

SimulatedEvent merge(RowSignals signals, const Layout& layout, std::vector<TrueParticle> particles) {
  SimulatedEvent event;
  Clusters& clusters = event.clusters;
  auto next = signals.begin();
  for (int sector = 0; sector < sector_count; ++sector) {
    for (int row = 0; row < layout.rows(); ++row, ++next) {
      MergedRow merged;
      merged.add(*next, layout.groups[layout.group_of(row)].pad_width);
      for (const MergedRow::Cluster& cluster : merged.clusters()) {
        clusters.x.push_back(cluster.x);
        clusters.y.push_back(cluster.y);
        clusters.z.push_back(cluster.z);
        clusters.charge.push_back(cluster.charge);
        clusters.sector.push_back(static_cast<std::uint8_t>(sector));
        clusters.row.push_back(static_cast<std::uint8_t>(row));
        merged.add_labels(cluster, event.truth);
      }
    }
  }
  for (const std::uint32_t label : event.truth.labels) ++particles[label].clusters;
  event.truth.particles = std::move(particles);
  return event;
}

}  // namespace alice::simulation
