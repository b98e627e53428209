// SPDX-License-Identifier: Apache-2.0
// Digis to FED buffers, as the hardware writes them.
#pragma once

#include <cstdint>

#include "support/app/cms/event.hpp"

namespace cms {

/// CMS simulates the first, and records the second.
enum class ReadoutMode : std::uint8_t { zero_suppressed = 0xA, lite = 0xC };

/// A buffer with a full-debug header for each FED that has a cabled channel. `digis` has the modules of `conditions`.
FedEvent pack_feds(const Conditions& conditions, const DigiEvent& digis, std::uint64_t event_number,
                   ReadoutMode mode = ReadoutMode::zero_suppressed);

}  // namespace cms
