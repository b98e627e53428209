// SPDX-License-Identifier: Apache-2.0
// Cabling, noise, gains and bad strips, on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <reko/cluster/strip_config.hpp>
#include <reko/raw/fed_config.hpp>

#include "cms/detector.hpp"

namespace cms {

struct Module {
  ModuleId id = 0;
  std::uint32_t first_strip = 0;  // in Conditions::strips
  std::uint16_t strips = 0;
  float thickness = 0;  // cm
};

struct Conditions {
  std::vector<Module> modules;         // by rising id
  std::vector<std::uint16_t> cabling;  // as reko::FedCabling
  std::vector<std::uint16_t> strips;   // noise in tenths of a count, plus reko::bad_strip
  std::vector<float> gains;            // for each 128 strips

  /// Appends a module with no channels, no noise and a gain of 1. `count` is a multiple of 256.
  const Module& add_module(ModuleId id, int count, float thickness) {
    modules.push_back({id, static_cast<std::uint32_t>(strips.size()), static_cast<std::uint16_t>(count), thickness});
    cabling.resize(modules.size() * reko::fed_channels_in_module, reko::no_fed_channel);
    strips.resize(strips.size() + static_cast<std::size_t>(count));
    gains.resize(strips.size() / strips_in_apv, 1);
    return modules.back();
  }
};

}  // namespace cms
