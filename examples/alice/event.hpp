// SPDX-License-Identifier: Apache-2.0
// What the TPC reconstruction reads and returns for one event, in host memory. Units are cm and GeV.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace alice {

/// The clusters of one event, in any order, each in its sector's frame.
struct Clusters {
  std::vector<float> x, y, z;
  std::vector<std::uint8_t> sector, row;
};

struct Track {
  float chi2 = 0;
  int ndf = 0;
  // Global, where the helix comes nearest to the beam. Without a field the charge is 0, and pT is given as 1.
  int charge = 0;
  float px = 0, py = 0, pz = 0;
  float vx = 0, vy = 0, vz = 0;
  // At the innermost cluster, in the frame that is turned by alpha about the beam.
  float alpha = 0, x = 0, y = 0, z = 0, sin_phi = 0, tan_dip = 0, q_over_pt = 0;
  std::array<float, 15> covariance{};  // of (y, z, sin_phi, tan_dip, q_over_pt): the lower triangle, row by row
  int legs = 1;                        // more for a looper, whose first leg is the fitted one

  friend bool operator==(const Track&, const Track&) = default;
};

/// A flagged event has no tracks.
struct EventResult {
  std::string status = "ok";  // or the name of the fault
  std::vector<Track> tracks;
  std::vector<std::uint32_t> hit_offsets{0};  // track t is hits[hit_offsets[t], hit_offsets[t + 1])
  std::vector<std::uint32_t> hits;            // positions in the Clusters; leg by leg, each outwards

  friend bool operator==(const EventResult&, const EventResult&) = default;
};

}  // namespace alice
