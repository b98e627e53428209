// SPDX-License-Identifier: Apache-2.0
// From crossings to what the pads record: errors, losses, charges, drift and noise.
#pragma once

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "alice/simulation/rows.hpp"
#include "common/random.hpp"

namespace alice::simulation {

inline constexpr std::uint32_t no_particle = std::numeric_limits<std::uint32_t>::max();

/// A cluster before it merges with its neighbours.
struct Signal {
  float x, y, z;
  float charge;  // 1 is the likeliest for 1 cm at the minimum of ionisation
  std::uint32_t particle;
};

/// Row `row` of `sector` is at sector * rows + row.
using RowSignals = std::vector<std::vector<Signal>>;

class Readout {
 public:
  /// `seed` chooses the dead pads.
  Readout(int run, std::uint64_t seed);

  /// For a collision `delay` us after the trigger.
  void add(const Crossing& crossing, double delay, std::uint32_t particle, common::Random& random);
  /// In proportion to what has been added.
  void add_noise(common::Random& random);
  RowSignals take_signals() { return std::move(signals_); }

 private:
  struct Row {
    double x, half_width, pad_length, pad_width;
    ClusterVariances variances;
  };

  [[nodiscard]] bool is_dead(int sector, int row, double y) const;
  void record(int sector, int row, const Vector& position, double charge, std::uint32_t particle);

  std::vector<Row> rows_;
  double drift_velocity_;  // cm/us
  std::uint64_t dead_pad_seed_;
  RowSignals signals_;
  std::size_t recorded_ = 0;
};

}  // namespace alice::simulation
