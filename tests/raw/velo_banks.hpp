// SPDX-License-Identifier: Apache-2.0
// Banks of super-pixels or of Retina clusters, as the decoders take them.
#pragma once

#include <cstdint>
#include <reko/raw/super_pixel_banks.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

struct VeloBank {
  std::uint16_t source;
  std::uint8_t version;
  std::vector<std::uint32_t> body;
};
using VeloBanks = std::vector<VeloBank>;

/// `damage` may change the banks' word offsets.
inline SuperPixelBanks<Memory> hold_banks(Pool& pool, const std::vector<VeloBanks>& events,
                                          void (*damage)(std::vector<Index>&) = nullptr) {
  Segments<BankFields> banks;
  std::vector<Index> offsets{0};
  std::vector<std::uint32_t> words;
  for (const VeloBanks& event : events) {
    banks.emplace_back();
    for (const VeloBank& bank : event) {
      banks.back().push_back({bank.source, bank.version});
      words.insert(words.end(), bank.body.begin(), bank.body.end());
      offsets.push_back(static_cast<Index>(words.size()));
    }
  }
  if (damage != nullptr) damage(offsets);
  return {pool.ragged<BankFields>(banks), pool.hold(offsets), pool.hold(words)};
}

}  // namespace reko::test
