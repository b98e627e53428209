// SPDX-License-Identifier: Apache-2.0
// The three-threshold algorithm, written for plainness, and conditions to try it on.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <reko/cluster.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {

using StripDigis = std::vector<Row<StripDigiFields>>;

struct StripCluster {
  int first_strip;
  std::vector<std::uint8_t> amplitudes;
  std::uint32_t charge;
  float barycentre;

  friend bool operator==(const StripCluster&, const StripCluster&) = default;
};

/// A list for each event and module.
using ModuleClusters = std::vector<std::vector<StripCluster>>;

struct StripDetector {
  std::vector<Row<StripModuleFields>> modules;
  std::vector<std::uint16_t> strips;
  std::vector<float> inverse_gains;
  Index strips_per_gain = 128;
  float noise_step = 0.1F;

  /// With a gain of 1.
  void add_module(int count, std::uint16_t condition, float thickness = 0.029F) {
    modules.push_back({static_cast<Index>(strips.size()), static_cast<std::uint16_t>(count), thickness});
    strips.resize(strips.size() + count, condition);
    inverse_gains.resize((strips.size() + strips_per_gain - 1) / strips_per_gain, 1);
  }

  /// Few values of noise, so that sums often tie with the cluster threshold.
  void randomise(Random& random) {
    const Index bad_in_100 = std::array<Index, 3>{0, 4, 40}.at(below(random, 3));
    const Index codes = std::array<Index, 4>{1, 5, 12, 400}.at(below(random, 4)), least = 10 * below(random, 5);
    for (std::uint16_t& strip : strips) {
      strip = static_cast<std::uint16_t>(least + below(random, codes) * (codes == 400 ? 1 + 9 * below(random, 2) : 10));
      if (below(random, 100) < bad_in_100) strip |= bad_strip;
    }
    for (float& inverse : inverse_gains) inverse = 1.0F / (static_cast<float>(10 + below(random, 190)) / 100);
    for (auto& module : modules) module.thickness = below(random, 2) == 0 ? 0.029F : 0.047F;
  }

  [[nodiscard]] StripConditions<Memory> in(Pool& pool) const {
    return {pool.columns<StripModuleFields>(modules), pool.hold(strips), pool.hold(inverse_gains), strips_per_gain,
            noise_step};
  }
};

inline StripClusterConfig random_strip_config(Random& random) {
  const auto pick = [&](auto... values) { return std::array{values...}.at(below(random, sizeof...(values))); };
  return {pick(2.0F, 2.0F, 0.0F, 1.3F),
          pick(3.0F, 3.0F, 0.5F, 4.7F),
          pick(5.0F, 5.0F, 0.0F, 3.3F),
          pick(0, 0, 1, 3, 5000),
          pick(0, 1, 2, 40),
          pick(0, 0, 0, 1, 3, 5000),
          pick(768, 1, 8, 32, 5000),
          pick(0.0F, 0.0F, 800.0F, 1945.0F)};
}

class SerialStrips {
 public:
  SerialStrips(const StripClusterConfig& config, const StripDetector& detector, std::size_t module)
      : config_(config), detector_(&detector), module_(detector.modules[module]) {}

  std::vector<StripCluster> cluster(const StripDigis& digis) {
    StripDigis chain;
    for (const auto& digi : digis) {
      if (is_bad(digi.strip) || digi.adc < threshold(digi.strip, config_.channel)) continue;
      if (!chain.empty() && !are_linked(chain.back().strip, digi.strip)) close(std::exchange(chain, {}));
      chain.push_back(digi);
    }
    if (!chain.empty()) close(chain);
    return clusters_;
  }

 private:
  static float product(float a, float b) {
    const volatile float rounded = a * b;
    return rounded;
  }
  [[nodiscard]] bool is_bad(int strip) const {
    return strip >= 0 && strip < module_.strips && detector_->strips[module_.first_strip + strip] >= bad_strip;
  }
  [[nodiscard]] float noise(int strip) const {
    return detector_->noise_step * static_cast<float>(detector_->strips[module_.first_strip + strip]);
  }
  [[nodiscard]] int threshold(int strip, float factor) const {
    return std::min(static_cast<int>(noise(strip) * factor), 255);
  }
  [[nodiscard]] bool are_linked(int left, int right) const {
    bool all_bad = true;
    for (int strip = left + 1; strip < right; ++strip) all_bad = all_bad && is_bad(strip);
    return right - left - 1 <= config_.max_holes || (right - left - 1 <= config_.max_bad && all_bad);
  }
  [[nodiscard]] std::uint8_t gained(const Row<StripDigiFields>& digi) const {
    const float inverse = detector_->inverse_gains[(module_.first_strip + digi.strip) / detector_->strips_per_gain];
    const auto q = static_cast<int>(product(digi.adc, inverse) + 0.5F);
    if (digi.adc >= 254) return static_cast<std::uint8_t>(digi.adc);
    return static_cast<std::uint8_t>(q > 1022 ? 255 : std::min(q, 254));
  }

  void close(const StripDigis& chain) {
    int first = chain.front().strip, last = chain.back().strip, sum = 0;
    bool seeded = false;
    float variance = 0;
    for (const auto& digi : chain) {
      seeded = seeded || digi.adc >= threshold(digi.strip, config_.seed);
      sum += digi.adc;
      variance += product(noise(digi.strip), noise(digi.strip));
    }
    if (!seeded || last - first + 1 > config_.max_size) return;
    if (variance * (config_.cluster * config_.cluster) > static_cast<float>(sum) * static_cast<float>(sum)) return;
    for (int k = 0; k < config_.max_adjacent_bad && is_bad(first - 1); ++k) --first;
    for (int k = 0; k < config_.max_adjacent_bad && is_bad(last + 1); ++k) ++last;
    StripCluster found{first, std::vector<std::uint8_t>(last - first + 1), 0, 0};
    int moment = 0;
    for (const auto& digi : chain) {
      found.charge += found.amplitudes[digi.strip - first] = gained(digi);
      moment += (digi.strip - first) * gained(digi);
    }
    const auto charge = static_cast<float>(found.charge);
    if (config_.min_charge > 0 && !(charge * (1.0F / module_.thickness) > config_.min_charge)) return;
    found.barycentre = found.charge > 0 ? static_cast<float>(first) + static_cast<float>(moment) / charge + 0.5F
                                        : static_cast<float>(first + last + 1) / 2;
    clusters_.push_back(found);
  }

  StripClusterConfig config_;
  const StripDetector* detector_;
  Row<StripModuleFields> module_;
  std::vector<StripCluster> clusters_;
};

inline ModuleClusters serial_clusters(const StripClusterConfig& config, const StripDetector& detector,
                                      const Segments<StripDigiFields>& digis) {
  ModuleClusters all;
  for (std::size_t s = 0; s < digis.size(); ++s)
    all.push_back(SerialStrips(config, detector, s % detector.modules.size()).cluster(digis[s]));
  return all;
}

/// Rows of StripCountFields.
using LeftOut = std::vector<std::array<std::size_t, 4>>;

/// From what the serial algorithm finds as its cuts are lifted, one after the other.
inline LeftOut serial_left_out(const StripClusterConfig& config, const StripDetector& detector,
                               const Segments<StripDigiFields>& digis, const std::vector<Index>& part_of_module = {},
                               std::size_t parts = 1) {
  StripClusterConfig any_charge = config, uncut = config;
  any_charge.min_charge = uncut.min_charge = 0;
  uncut.max_size = max_module_strips;
  const std::size_t modules = detector.modules.size();
  LeftOut rows(digis.size() / modules * parts);
  for (std::size_t s = 0; s < digis.size(); ++s) {
    const std::size_t module = s % modules, part = part_of_module.empty() ? 0 : part_of_module[module];
    if (part >= parts) continue;
    const auto found = [&](const StripClusterConfig& own) {
      return SerialStrips(own, detector, module).cluster(digis[s]).size();
    };
    auto& [all, masked, wide, faint] = rows[s / modules * parts + part];
    all += digis[s].size();
    for (const auto& digi : digis[s])
      masked += digi.adc > 0 && detector.strips[detector.modules[module].first_strip + digi.strip] >= bad_strip ? 1 : 0;
    wide += found(uncut) - found(any_charge);
    faint += found(any_charge) - found(config);
  }
  return rows;
}

inline Columns<StripCountFields, Memory> junk_counts(Pool& pool, std::size_t rows) {
  return pool.columns<StripCountFields>(std::vector<Row<StripCountFields>>(rows, {9, 9, 9, 9}));
}

inline LeftOut left_out_of(const StripClusters<Memory>& output) {
  LeftOut rows;
  for (const auto& row : read(output.counts))
    rows.push_back({row.digis, row.masked_digis, row.wide_clusters, row.faint_clusters});
  return rows;
}

struct StripCapacity {
  std::size_t clusters = 0, amplitudes = 0;

  [[nodiscard]] StripClusters<Memory> in(Pool& pool, std::size_t segments) const {
    return {pool.ragged<StripClusterFields>(segments, clusters), pool.junk<std::uint8_t>(amplitudes)};
  }
};

inline StripCapacity room_for(const ModuleClusters& all) {
  StripCapacity room;
  for (const auto& module : all) {
    room.clusters += module.size();
    for (const StripCluster& cluster : module) room.amplitudes += cluster.amplitudes.size();
  }
  return room;
}

inline ModuleClusters read(const StripClusters<Memory>& output, std::size_t modules) {
  const auto amplitudes = read(output.amplitudes);
  ModuleClusters all;
  std::size_t next = 0;
  bool consistent = true;
  for (const auto& segment : read(output.clusters)) {
    all.emplace_back();
    for (const auto& row : segment) {
      consistent = consistent && row.module == (all.size() - 1) % modules && row.first_amplitude == next &&
                   next + row.width <= amplitudes.size();
      if (!consistent) break;
      all.back().push_back(
          {row.first_strip, {&amplitudes[next], &amplitudes[next] + row.width}, row.charge, row.barycentre});
      next += row.width;
    }
  }
  REQUIRE(consistent);
  return all;
}

}  // namespace reko::test
