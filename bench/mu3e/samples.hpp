// SPDX-License-Identifier: Apache-2.0
// Frames for the Mu3e benchmarks, made once and kept.
#pragma once

#include <cstddef>
#include <vector>

#include "support/toys/mu3e/simulation.hpp"

namespace bench {

/// In full chunks. `frames` is a power of two, and `signal` the share of them with a signal decay.
const mu3e::SimulatedChunks& mu3e_sample(double rate, std::size_t frames, double signal = 0);

/// Ordinary frames, each in a small chunk of its own.
std::vector<mu3e::Chunk> single_frames(double rate, std::size_t count);

}  // namespace bench
