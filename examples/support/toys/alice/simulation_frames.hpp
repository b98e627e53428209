// SPDX-License-Identifier: Apache-2.0
// The toy with continuous readout. Times are us, from the start of the frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "alice/calibration.hpp"
#include "support/toys/alice/merging.hpp"
#include "support/toys/alice/recorder.hpp"
#include "support/toys/alice/simulation.hpp"

namespace alice {

inline constexpr double max_simulated_length = 32'000;  // up to here a float holds a time to 0.001
inline constexpr double max_distortions = 5;

struct FrameConfig {
  SimulationConfig system = pbpb_system;  // its pile_up is not used
  double rate = 50;                       // kHz, above 0
  double length = 1000;                   // in which the collisions happen; their clusters go on for a drift time
  double distortions = 0;                 // the largest, in cm. Any at all also make the gains uneven
  int threads = 1;                        // they never change the result
  double piece_length = 100;              // it changes only the order of the clusters
};

/// The same for all frames of a seed. Nothing without distortions.
std::optional<Calibration> simulate_calibration(const FrameConfig& config, std::uint64_t seed);

/// One frame, in memory that does not grow with its length. Its collisions and particles do not depend on the
/// distortions, and a longer frame starts with the same ones.
class FrameSimulation {
 public:
  FrameSimulation(const FrameConfig& config, std::uint64_t seed, std::uint64_t index = 0);

  /// By time.
  [[nodiscard]] const std::vector<TrueCollision>& collisions() const { return true_collisions_; }

  /// The k-th piece has all clusters and hits from k piece lengths to before k + 1. Clusters have sector, row, pad,
  /// time and charge, and are ordered by sector, row and time. Its truth has the particles and collisions that no
  /// earlier piece had, with no count of clusters; labels are those of the whole frame. Nothing after the last piece.
  std::optional<SimulatedEvent> next_piece();

  /// A collision as a triggered event: the same particles, errors, losses and noise as in the frame without
  /// distortions, but no other collision. It keeps its `on_ramp`, so that the same particles are scored.
  [[nodiscard]] SimulatedEvent alone(std::size_t collision) const;

 private:
  [[nodiscard]] std::vector<simulation::Recording> record(std::size_t first, std::size_t end, bool distorted) const;
  void advance(Truth& truth);
  void move_clusters(double end, SimulatedEvent& piece);

  FrameConfig config_;
  std::uint64_t seed_, frame_seed_;
  std::vector<float> gains_;
  std::vector<simulation::Collision> collisions_;
  std::vector<TrueCollision> true_collisions_;

  std::size_t pieces_ = 0, advances_ = 0, next_collision_ = 0;
  std::uint32_t particles_ = 0;
  double complete_until_ = 0;
  simulation::Recording waiting_;  // its z is the time, as a length of drift
  std::vector<simulation::MergedRow> rows_;
};

/// Joins the truth of a frame's next piece to that of the earlier ones, and counts the particles' clusters.
void append_piece(Truth& frame, const Truth& piece);

/// All pieces, joined.
SimulatedEvent simulate_frame(const FrameConfig& config, std::uint64_t seed, std::uint64_t index = 0);

}  // namespace alice
