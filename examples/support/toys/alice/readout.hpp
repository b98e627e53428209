// SPDX-License-Identifier: Apache-2.0
// From crossings to what the pads record: errors, losses, charges, drift and noise.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "support/toys/alice/rows.hpp"
#include "support/toys/random.hpp"

namespace alice::simulation {

/// The readout goes on for this much drift beyond the central electrode.
inline constexpr double overrun = 8;

/// A cluster before it merges with its neighbours.
struct Signal {
  float x, y, z;
  float weight;  // in a merged position: the ionisation, without the gain and the spread that the pads add
  std::uint32_t particle;
  float charge = 0;
};

/// Row `row` of `sector` is at sector * rows + row.
using RowSignals = std::vector<std::vector<Signal>>;

struct Chambers {
  bool bent_rows = true;           // by row_shift
  std::span<const float> gains{};  // as in a Calibration, or none for even ones
};

class Readout {
 public:
  /// `seed` chooses the dead pads.
  Readout(int run, std::uint64_t seed, Chambers chambers = {});

  /// For a collision `delay` us after the trigger.
  void add(const Crossing& crossing, double delay, std::uint32_t particle, common::Random& random);
  /// In proportion to what has been added.
  void add_noise(common::Random& random);
  RowSignals take_signals() { return std::move(signals_); }

 private:
  struct Row {
    double x, half_width, pad_length, pad_width, charge_width;
    ClusterVariances variances;
  };

  [[nodiscard]] bool is_dead(int sector, int row, double y) const;
  /// `landau` is the variate that spreads the `expected` charge.
  void record(int sector, int row, const Vector& position, double expected, double landau, std::uint32_t particle);

  std::vector<Row> rows_;
  Chambers chambers_;
  double drift_velocity_;  // cm/us
  std::uint64_t dead_pad_seed_;
  RowSignals signals_;
  std::size_t recorded_ = 0;
};

}  // namespace alice::simulation
