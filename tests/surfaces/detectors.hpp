// SPDX-License-Identifier: Apache-2.0
// Detectors that the examples lack.
#pragma once

#include <cmath>
#include <numbers>

#include "support/toys/surfaces/setups.hpp"

namespace reko::test::on_surfaces {

/// Tilted planes that overlap: pixels with turned and correlated errors, then pairs of stereo strips.
inline surfaces::Setup module_barrel() {
  surfaces::Setup setup{.max_path = 900};
  int count = 8;
  for (const float r : {35.0F, 70.0F, 115.0F, 250.0F, 400.0F, 600.0F}) {
    count += 2;
    for (int i = 0; i < 3 * count; ++i) {
      const int stave = i / 3;
      const float phi = 2 * std::numbers::pi_v<float> * static_cast<float>(stave) / static_cast<float>(count);
      const auto z = static_cast<float>(i % 3 - 1);
      for (int side = 0; side < (r > 200 ? 2 : 1); ++side) {
        const float own = r + 2 * z * z + static_cast<float>(side);
        setup.add(plane_surface({own * std::cos(phi), own * std::sin(phi), 0.8F * z * r},
                                {-std::sin(phi + 0.15F), std::cos(phi + 0.15F), 0}, {0, 0, 1},
                                {.half_u = 3.4F * r / static_cast<float>(count), .half_v = 0.42F * r}, silicon(0.5F)),
                  r > 200 ? surfaces::Readout{1, 0.02F, 0, 0.04F * static_cast<float>(side)}
                          : surfaces::Readout{2, 0.01F, 0.02F, 0.3F, 0.5F});
      }
    }
  }
  return setup;
}

/// Axial and stereo straws, in a quarter of a barrel.
inline surfaces::Setup straws() {
  surfaces::Setup setup{.max_path = 1000};
  for (int layer = 0; layer < 16; ++layer) {
    const float r = 200 + 30 * static_cast<float>(layer), stereo = layer % 4 < 2 ? 0 : layer % 8 < 4 ? 0.06F : -0.06F;
    for (float phi = -0.8F + 0.01F * static_cast<float>(layer); phi < 0.8F; phi += 60 / r) {
      setup.add(
          line_surface({r * std::cos(phi), r * std::sin(phi), 0}, {-stereo * std::sin(phi), stereo * std::cos(phi), 1},
                       {.half_u = 26, .half_v = 1000}, {1e-3F, 0.04F}),
          {1, 0.12F});
    }
  }
  return setup;
}

/// Strips on the outer cylinders, with a stereo angle on some, and one that measures z alone.
inline surfaces::Setup strip_barrel() {
  surfaces::Setup setup = surfaces::barrel();
  for (int i = 5; i < 13; ++i) setup.readouts[i] = {1, 0.025F, 0, i == 8 ? 1.5708F : 0.04F * static_cast<float>(i % 2)};
  return setup;
}

}  // namespace reko::test::on_surfaces
