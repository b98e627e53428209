// SPDX-License-Identifier: Apache-2.0
// A toy of proton collisions in any table of modules. It shares no code with the finder or the fit. Units are mm and
// GeV. docs/silicon-files.md says what it has and lacks.
#pragma once

#include <cstdint>
#include <vector>

#include "support/formats/silicon/hit_file.hpp"
#include "support/toys/surfaces/flight.hpp"

namespace silicon {

struct SimulationConfig {
  double pile_up = 200;  // the mean number of collisions
  double beam_x = 0, beam_y = 0, beam_z = 0;
  double efficiency = 0.985;
  double noise = 0.1;                          // the share of all hits, apart from those of noisy modules
  double dead_modules = 0, noisy_modules = 0;  // shares
  double noisy_hits = 300;                     // the mean on each noisy module
};

/// Throws std::invalid_argument for a value that is out of range.
void validate(const SimulationConfig& config);

class Simulation {
 public:
  /// `detector` must outlive this object. Throws as validate() does.
  Simulation(const Detector& detector, const SimulationConfig& config, std::uint64_t seed);

  /// With its truth. Hits are in the order of their modules. Dead and noisy modules are the same in every event, and
  /// change no hit of another module. Uses all cores; any thread may call it.
  [[nodiscard]] Event event(std::uint32_t index) const;

 private:
  const Detector* detector_;
  SimulationConfig config_;
  std::uint64_t seed_;
  surfaces::Setup setup_;
  std::vector<bool> is_dead_, is_noisy_;
};

}  // namespace silicon
