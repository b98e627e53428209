// SPDX-License-Identifier: Apache-2.0
// What the TPC reconstruction reads and returns for one event, in host memory. Units are cm, GeV and us.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <reko/find/track_times.hpp>

#include "support/app/alice/dropped.hpp"
#include "support/app/fitted_vertex.hpp"

namespace alice {

/// Hits of the silicon tracker (ITS) or of the transition radiation detector (TRD), in any order, in the global frame.
struct Points {
  std::vector<float> x, y, z;
  std::vector<float> time;  // in a slice only: the middle of the hit's readout frame
  std::vector<std::uint8_t> layer;

  friend bool operator==(const Points&, const Points&) = default;
};

/// The clusters of one event, in any order, each in its sector's frame. A slice of a time frame has `time` in place of
/// `z`, and may have `pad` in place of `x` and `y`. Its times are counted from an origin of its own.
struct Clusters {
  std::vector<float> x, y, z;
  std::vector<std::uint8_t> sector, row;
  std::vector<float> pad{}, time{};
  std::vector<float> charge{};  // empty if there is none
  Points its{}, trd{};
};

/// No time in a slice is negative, or beyond this.
inline constexpr float max_slice_time = 1200;

/// The other detector is the ITS.
using reko::TimeSource;

inline constexpr std::uint32_t no_point = 0xFFFFFFFF;
inline constexpr std::array<std::uint32_t, 6> no_points{no_point, no_point, no_point, no_point, no_point, no_point};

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
  TimeSource time_source = TimeSource::none;
  float t0 = 0, t0_error = 0;  // of its collision, in a slice
  int dedx_clusters = 0;       // 0 if there is no dE/dx
  float dedx = 0;              // charge in a cm
  // For each layer, a position in the Points. If there is any, the values nearest the beam come from a fit with them.
  std::array<std::uint32_t, 6> its_hits = no_points, trd_hits = no_points;
  float mass = 0.13957F;  // that it was fitted with: a pion's, unless its dE/dx shows a slow kaon or proton

  friend bool operator==(const Track&, const Track&) = default;
};

using common::FittedVertex;

/// A flagged event has no tracks.
struct EventResult {
  std::string status = "ok";  // or the name of the fault
  std::string damage{};       // what a kernel found wrong with the input, if anything
  std::vector<Track> tracks;
  std::vector<std::uint32_t> hit_offsets{0};  // track t is hits[hit_offsets[t], hit_offsets[t + 1])
  std::vector<std::uint32_t> hits;            // positions in the Clusters; leg by leg, each outwards
  std::uint64_t repeated_clusters = 0;        // exact copies of an earlier one, which are left out
  std::uint64_t capped_searches = 0;          // that met more clusters than they look at

  Dropped dropped{};
  std::vector<FittedVertex> vertices{};  // only with Settings::vertices, and not in a slice

  friend bool operator==(const EventResult&, const EventResult&) = default;
};

}  // namespace alice
