// SPDX-License-Identifier: Apache-2.0
// The fused network with memory of its own, and the measures by which its authors judge BF16.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <reko/nn/pvfinder.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

class Fused {
 public:
  Fused(const nn::PvFinderModel& model, nn::Precision precision)
      : network(nn::fuse_pvfinder(Exec{}, model, precision,
                                  pool_.workspace(nn::fused_pvfinder_bytes(Exec{}, model, precision)))) {}

  /// BF16 without tensor cores.
  explicit Fused(const nn::PvFinderModel& model) {
    const detail::Require require("Fused");
    detail::HostNetwork host(require, model, nn::Precision::bf16, false);
    network = host.place(Exec{}, require, pool_.workspace(host.bytes.size()));
  }

  [[nodiscard]] std::vector<float> unet(const std::vector<float>& latent) const {
    Pool pool;
    const auto bins = pool.junk<float>(latent.size() / network.latent_channels());
    nn::pvfinder_unet(Exec{}, network, pool.hold(latent), bins);
    return read(bins);
  }

  [[nodiscard]] std::vector<float> histograms(const Segments<TrackFeatureFields>& events) const {
    Pool pool;
    const auto bins = pool.junk<float>(events.size() * PvGrid::bins);
    nn::pvfinder_histograms(Exec{}, network, pool.ragged<TrackFeatureFields>(events), bins,
                            pool.workspace(nn::pvfinder_histograms_workspace_bytes(Exec{}, {.events = events.size()})),
                            pool.status(events.size()));
    return read(bins);
  }

 private:
  Pool pool_;

 public:
  nn::FusedPvFinder<Memory> network;
};

/// |actual - expected| over |expected|, as vectors. `actual` may be longer.
inline double overall_error(const std::vector<float>& actual, const std::vector<float>& expected) {
  double errors = 0, squares = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    errors += std::pow(double{actual.at(i)} - expected[i], 2);
    squares += std::pow(double{expected[i]}, 2);
  }
  return std::sqrt(errors / squares);
}

/// How far histograms are from exact ones. An interval has a peak if a bin reaches `peak_height`.
struct Bf16Errors {
  double bins_off = 0;     ///< the share of bins that are off by more than 0.01
  double height = 0;       ///< the median relative change of an interval's highest bin
  double peaks_moved = 0;  ///< the share of those that move by more than one bin
  std::size_t peaks = 0;

  Bf16Errors(const std::vector<float>& actual, const std::vector<float>& exact, float peak_height) {
    std::vector<double> changes;
    for (std::size_t first = 0; first < exact.size(); first += PvGrid::interval_bins) {
      const float* own = &actual.at(first);
      const float* right = &exact[first];
      for (int i = 0; i < PvGrid::interval_bins; ++i) bins_off += std::abs(own[i] - right[i]) <= 0.01F ? 0 : 1;
      const auto top = std::max_element(own, own + PvGrid::interval_bins) - own;
      const auto right_top = std::max_element(right, right + PvGrid::interval_bins) - right;
      if (right[right_top] < peak_height) continue;
      changes.push_back(std::abs(own[top] / right[right_top] - 1));
      peaks_moved += std::abs(top - right_top) > 1 ? 1 : 0;
    }
    std::ranges::sort(changes);
    peaks = changes.size();
    bins_off /= static_cast<double>(exact.size());
    height = changes.at(peaks / 2);
    peaks_moved /= static_cast<double>(peaks);
  }

  [[nodiscard]] bool are_tolerated() const { return bins_off < 0.01 && height < 0.02 && peaks_moved < 0.01; }
};

}  // namespace reko::test
