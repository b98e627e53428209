// SPDX-License-Identifier: Apache-2.0
// A toy of the TPC, the ITS and the TRD, from pp to central Pb-Pb. It shares only the detector's constants with the
// reconstruction.
#pragma once

#include <cstdint>

#include "alice/detector.hpp"
#include "support/app/alice/event.hpp"
#include "support/scoring/alice/truth.hpp"

namespace alice {

enum class Beams : std::uint8_t { protons, lead };

struct SimulationConfig {
  double dn_deta = 6;  // the triggered collision's mean number of charged primaries in a unit of eta
  Beams beams = Beams::protons;
  bool minimum_bias = false;  // the multiplicity spreads as widely as these beams' does, and not as a Poisson count
  double pile_up = 0;         // the mean number of minimum-bias collisions within 100 us either side of the trigger
  int run = 1;
  double bz = nominal_bz;  // tesla
};

inline constexpr SimulationConfig pp_system{.dn_deta = 6, .beams = Beams::protons, .minimum_bias = true, .pile_up = 6};
inline constexpr SimulationConfig pbpb_system{
    .dn_deta = 500, .beams = Beams::lead, .minimum_bias = true, .pile_up = 0.2};
inline constexpr SimulationConfig central_system{.dn_deta = 1943, .beams = Beams::lead, .pile_up = 0.2};

/// The unit of charge is the truncated mean that 1 cm of path gives where ALICE's curve of dE/dx is 1.
struct SimulatedEvent {
  Clusters clusters;  // by sector, row and z; the ITS and TRD hits by layer and z
  Truth truth;
};

/// The same arguments give the same event. The dead pads follow from `seed` alone.
SimulatedEvent simulate_event(const SimulationConfig& config, std::uint64_t seed, std::uint64_t index);

}  // namespace alice
