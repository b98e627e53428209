// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <reko/cluster/strip_config.hpp>
#include <reko/raw/fed_config.hpp>

#include "support/app/settings.hpp"

namespace cms {

struct Settings {
  reko::StripClusterConfig clustering;
  reko::FedConfig unpacking;
  float thickness = 0;     // cm; 0 leaves each module its own
  bool fused = true;       // otherwise FED buffers go through digis in memory
  bool positions = false;  // every module then has a Sensor
  // Shares, from 0 to 1.
  float max_uncabled = 0.05F, max_masked = 0.45F, max_missing = 0.05F, max_unclustered = 0.3F;
};

inline void register_settings(common::Settings& registry, Settings& settings) {
  reko::StripClusterConfig& cuts = settings.clustering;
  registry.add("channel", cuts.channel, "", "Signal over noise for a strip to be used");
  registry.add("seed", cuts.seed, "", "Signal over noise for a seed");
  registry.add("cluster", cuts.cluster, "", "Signal over noise for a cluster");
  registry.add("max_holes", cuts.max_holes, "strips", "Widest gap in a cluster");
  registry.add("max_bad", cuts.max_bad, "strips", "Widest gap of bad strips only");
  registry.add("max_adjacent_bad", cuts.max_adjacent_bad, "strips", "Bad strips appended on each side");
  registry.add("max_size", cuts.max_size, "strips", "Wider clusters are dropped");
  registry.add("min_charge", cuts.min_charge, "1/cm", "Cut on charge over thickness; 0 for none");
  registry.add("thickness", settings.thickness, "cm", "Of every module; 0 for each its own");
  registry.add("check_status", settings.unpacking.check_status, "", "Drop channels whose status bits are not good");
  registry.add("check_crc", settings.unpacking.check_crc, "", "Drop FEDs whose CRC is wrong");
  registry.add("check_unit_address", settings.unpacking.check_unit_address, "",
               "Drop units whose APV address is wrong");
  registry.add("fused", settings.fused, "", "From FED buffers to clusters with no digis in memory");
  registry.add("max_uncabled", settings.max_uncabled, "", "Share of the data that the conditions may lack");
  registry.add("max_masked", settings.max_masked, "", "Share of the digis that may be on bad strips");
  registry.add("max_unclustered", settings.max_unclustered, "",
               "Share of busy events' digis that may be in no cluster");
  registry.add("max_missing", settings.max_missing, "", "Share of the cabled FEDs that an event may lack");
}

}  // namespace cms
