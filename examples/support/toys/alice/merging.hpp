// SPDX-License-Identifier: Apache-2.0
// From signals to clusters and their labels.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "support/toys/alice/readout.hpp"
#include "support/toys/alice/simulation.hpp"

namespace alice::simulation {

/// The clusters of one row. Signals that are closer than 2 pads in y and 1.2 cm in z, directly or through others,
/// become one cluster at their weighted mean, rounded to 0.001 cm, with the sum of their charges.
class MergedRow {
 public:
  struct Cluster {
    float x, y, z, charge;
    std::uint32_t first_label, labels;
  };

  /// Later signals may come at `horizon` and beyond. Those that they could join stay in `signals`, the lowest z first.
  void add(std::vector<Signal>& signals, double pad_width, float horizon = std::numeric_limits<float>::infinity());
  void drop_first(std::size_t count);

  /// By z.
  [[nodiscard]] std::span<const Cluster> clusters() const { return clusters_; }
  /// Adds a cluster's labels as those of the truth's next one.
  void add_labels(const Cluster& cluster, Truth& truth) const;

 private:
  void add_group(std::span<Signal> members);

  std::vector<Cluster> clusters_;
  std::vector<std::uint32_t> labels_;
};

/// Merges each row, and counts each particle's clusters.
SimulatedEvent merge(RowSignals signals, const Layout& layout, std::vector<TrueParticle> particles);

}  // namespace alice::simulation
