// SPDX-License-Identifier: Apache-2.0
// Exact helices in a small time projection chamber, read out as pads and times.
#pragma once

#include <cmath>
#include <numbers>
#include <reko/find.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

struct DriftToy {
  static constexpr Index sectors = 12, layers = 40;
  static constexpr int pads = 700;
  static constexpr float drift_length = 2000, velocity = 0.025F, pad_width = 2, pad_length = 25, bz = 0.5F;
  static constexpr double angle = 2 * std::numbers::pi / sectors;

  struct Particle {
    double t0, z0, phi, tan_dip, q_over_pt;
    double impact = 0;  ///< to the left of the beam
  };

  float distortion = 0;  ///< mm, at the electrode
  std::vector<Row<DriftHitFields>> hits{};
  std::vector<Row<FrameHitFields>> truth{};  ///< for each hit
  std::vector<float> paths{};                ///< likewise: across its layer
  std::vector<Index> starts{0};              ///< of each particle's hits

  static double x_of(Index layer) { return 800 + double{pad_length} * layer; }
  static double side_of(Index sector) { return sector < sectors ? 1 : -1; }

  /// Bilinear in the share of the pads and of the drift.
  [[nodiscard]] SplineValue<3> correction(Index sector, Index layer, double u, double v) const {
    const double size = distortion * v * (1 - 0.5 * layer / layers);
    return {{static_cast<float>(size), static_cast<float>(size * (u - 0.3)),
             static_cast<float>(0.2 * size * side_of(sector))}};
  }

  void add(const Particle& particle) {
    for (Index layer = 0; layer < layers; ++layer) {
      Index sector = 0;
      SplineValue<3> shift{};
      Row<FrameHitFields> at{};
      double pad = 0, drift = 0, cos_phi = 0;
      for (int round = 0; round < 12; ++round) {  // the crossing depends on its correction, and that on the crossing
        const double x = x_of(layer) + shift.components[0], k = -0.299792458e-3 * bz * particle.q_over_pt;
        const double azimuth = particle.phi + std::asin(k * x / 2) + particle.impact / x;
        const double turns = std::floor(azimuth / angle), alpha = (turns + 0.5) * angle, phi = particle.phi - alpha;
        const double sin_phi = std::sin(phi) + k * (x + particle.impact * std::sin(phi));
        cos_phi = std::sqrt(1 - sin_phi * sin_phi);
        const double y = particle.impact * std::cos(phi) + (std::cos(phi) - cos_phi) / k;
        const double z = particle.z0 + particle.tan_dip * (std::asin(sin_phi) - phi) / k;
        sector = static_cast<Index>(turns + sectors) % sectors + (z < 0 ? sectors : 0);
        pad = side_of(sector) * (y - shift.components[1]) / pad_width + (pads - 1) / 2.0;
        drift = drift_length - side_of(sector) * (z - shift.components[2]);
        shift = correction(sector, layer, pad / (pads - 1), std::min(drift / drift_length, 1.0));
        at = {static_cast<float>(x),
              static_cast<float>(y),
              static_cast<float>(z),
              static_cast<float>(alpha),
              static_cast<std::uint8_t>(layer),
              0};
      }
      hits.push_back({static_cast<float>(pad), static_cast<float>(particle.t0 + drift / velocity),
                      static_cast<std::uint8_t>(sector), at.layer});
      truth.push_back(at);
      paths.push_back(static_cast<float>(pad_length * std::hypot(1.0, particle.tan_dip) / cos_phi));
    }
    starts.push_back(static_cast<Index>(hits.size()));
  }

  [[nodiscard]] DriftChamber<Memory> chamber(Pool& pool) const {
    std::vector<Row<PadRowFields>> rows;
    for (Index layer = 0; layer < layers; ++layer) rows.push_back({static_cast<float>(x_of(layer)), pad_width, pads});
    std::vector<SplineValue<3>> values;
    for (Index i = 0; distortion != 0 && i < 2 * sectors * layers * 6; ++i) {
      values.push_back(correction(i / 6 / layers, i / 6 % layers, i % 3 / 2.0, i % 6 < 3 ? 0 : 1));
    }
    return {pool.columns<PadRowFields>(rows),
            sectors,
            drift_length,
            velocity,
            pool.hold(spline_coefficients<3>({3, 2}, values)),
            {3, 2}};
  }

  static LayerGeometry<Memory> geometry(Pool& pool) {
    std::vector<Row<LayerFields>> rows;
    for (Index layer = 0; layer < layers; ++layer) {
      rows.push_back({static_cast<float>(x_of(layer)), static_cast<float>(x_of(layer) * std::tan(angle / 2))});
    }
    return {.layers = pool.columns<LayerFields>(rows),
            .sectors = sectors,
            .sides = 2,
            .first_alpha = static_cast<float>(angle / 2)};
  }

  /// One event, after one that is empty.
  [[nodiscard]] DriftHits<Memory> readout(Pool& pool) const { return {pool.ragged<DriftHitFields>({{}, hits})}; }

  /// A track for each particle.
  [[nodiscard]] MergedTracks<Memory> tracks(Pool& pool, std::vector<Row<HitIdFields>> ids = {}) const {
    for (auto i = static_cast<Index>(ids.size()); i < hits.size(); ++i) ids.push_back({i});
    return {pool.hold(std::vector<Index>{0, 0, static_cast<Index>(starts.size() - 1)}),
            {pool.hold(starts), pool.columns<FrameHitFields>(truth)},
            pool.columns<HitIdFields>(ids)};
  }
};

}  // namespace reko::test
