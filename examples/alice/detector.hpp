// SPDX-License-Identifier: Apache-2.0
// The TPC's constants. Lengths are cm.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

namespace alice {

inline constexpr int sectors_per_side = 18;
inline constexpr int sector_count = 2 * sectors_per_side;  // the first half reads z > 0
inline constexpr double sector_angle = 2 * std::numbers::pi / sectors_per_side;
inline constexpr double full_drift_length = 249.725;
inline constexpr double gas_density = 1.025e-3;  // g/cm^3
inline constexpr double gas_radiation_length = 28812;
inline constexpr double nominal_bz = -0.500668;  // tesla

/// The azimuth of a sector's x axis.
constexpr double alpha_of(int sector) { return (sector % sectors_per_side + 0.5) * sector_angle; }

/// Pads count from 0, and may lie this far beyond a row's first and last: the layout's numbers of pads are good to 2.
inline constexpr int pad_slack = 3;

/// Rows with pads of one size.
struct RowGroup {
  int rows;
  double first_x;
  double pad_length;
  double pad_width;
};

struct Layout {
  std::array<RowGroup, 4> groups;

  [[nodiscard]] constexpr int rows() const { return groups[0].rows + groups[1].rows + groups[2].rows + groups[3].rows; }
  /// For a row below rows().
  [[nodiscard]] constexpr int group_of(int row) const {
    int group = 0;
    while (row >= groups[group].rows) row -= groups[group++].rows;
    return group;
  }
  [[nodiscard]] constexpr double x(int row) const {
    const int own = group_of(row);
    for (int group = 0; group < own; ++group) row -= groups[group].rows;
    return groups[own].first_x + row * groups[own].pad_length;
  }
  [[nodiscard]] double half_width(int row) const { return x(row) * std::tan(sector_angle / 2); }
  [[nodiscard]] int pads(int row) const {
    return 2 * static_cast<int>(std::lround((half_width(row) - 1.5) / groups[group_of(row)].pad_width));
  }
};

inline constexpr Layout run1_layout{{{{63, 85.195, 0.75, 0.4}, {64, 135.18, 1, 0.6}, {32, 199.43, 1.5, 0.6}, {}}}};
inline constexpr Layout run3_layout{
    {{{63, 85.225, 0.75, 0.426}, {34, 135.2, 1, 0.6}, {30, 171.4, 1.2, 0.598}, {25, 209.65, 1.5, 0.606}}}};

/// Runs 1 and 2 of the LHC share a layout.
constexpr const Layout& layout_of_run(int run) { return run < 3 ? run1_layout : run3_layout; }

/// In cm/us.
constexpr double drift_velocity_of(int run) { return run < 3 ? 2.65 : 2.58; }

/// The silicon tracker's cylinders, and the planes of the TRD, which stand in the sectors' frames.
inline constexpr std::array<double, 6> its_radii{3.9, 7.3, 15.3, 24.0, 38.3, 43.3};
inline constexpr std::array<double, 6> trd_planes{300.2, 312.8, 325.4, 338.0, 350.6, 363.2};
/// A hit of theirs has the middle of its readout frame for a time, in us.
inline constexpr double its_frame_length = 5;
inline constexpr double trd_frame_length = 0.1;

/// By layer, as built for Run 1: two of pixels, two of drift detectors, two of strips.
inline constexpr std::array<double, 6> its_half_lengths{14.1, 14.1, 22.2, 29.7, 43.1, 48.9};
inline constexpr std::array<double, 6> its_y_resolutions{0.0012, 0.0012, 0.0035, 0.0035, 0.002, 0.002};  // around
inline constexpr std::array<double, 6> its_z_resolutions{0.01, 0.01, 0.0025, 0.0025, 0.083, 0.083};

inline constexpr double trd_half_length = 297;
inline constexpr double trd_edge_gap = 5;  // a plane is blind this close to its sector's edges
inline constexpr double trd_y_resolution = 0.05;
inline constexpr double trd_pad_length = 9;  // a point's z is the middle of its pad; two pads meet at z = 0

/// Thin material around the beam. Thicknesses are at normal incidence.
struct MaterialCylinder {
  double radius;
  double radiation_lengths;
};

/// The beam pipe, six layers of silicon, and the TPC's inner vessel and field cage: 10 % of X0 in all.
inline constexpr std::array<MaterialCylinder, 9> inner_material{{{3, 0.003},
                                                                 {its_radii[0], 0.011},
                                                                 {its_radii[1], 0.011},
                                                                 {its_radii[2], 0.011},
                                                                 {its_radii[3], 0.011},
                                                                 {its_radii[4], 0.011},
                                                                 {its_radii[5], 0.011},
                                                                 {61, 0.014},
                                                                 {79, 0.017}}};
inline constexpr MaterialCylinder outer_material{278, 0.1};  // all between the TPC and the TRD
inline constexpr double trd_radiation_lengths = 0.03;        // at each plane
inline constexpr double solid_radiation_length = 30;         // g/cm^2, of all these

/// Each global component of the field, over the nominal Bz, as the factors of 1, X, Y, Z, XX, XY, XZ, YY, YZ and ZZ.
inline constexpr std::array<std::array<double, 10>, 3> field_map{{
    {-2.58e-5, 2.26e-6, -4.15e-8, -2.75e-6, -8.72e-9, 1.72e-9, 3.194e-7, -3.28e-9, 5.6e-10, 8.92e-9},
    {6.38e-6, -4.46e-8, 9.01e-7, 8.26e-6, 8.0e-10, -7.45e-9, 4.8e-10, 8.4e-10, 3.147e-7, -1.18e-9},
    {0.999664, -3.55e-6, 7.73e-6, -2.91e-6, 1.697e-7, 5.0e-10, 2.10e-8, 1.668e-7, -2.64e-9, -3.026e-7},
}};

/// A cluster's variance in y and in z, as the factors of 1, L, a, LL, aa and La. L is the drift length; a is
/// tan^2 phi for y, and tan^2 dip / cos^2 phi for z.
struct ClusterVariances {
  std::array<double, 6> y, z;
};

constexpr ClusterVariances variances_of(int run, int group) {
  if (run >= 3) {
    const double pad = run3_layout.groups[group].pad_length, per_drift = 1 / (full_drift_length * pad);
    return {{0.06 * 0.06, 0.12 * 0.12 * per_drift, 0.24 * 0.24 * pad},
            {0.06 * 0.06, 0.15 * 0.15 * per_drift, 0.24 * 0.24 * pad}};
  }
  constexpr std::array<ClusterVariances, 3> measured{{
      {{6.46e-4, 2.52e-5, 0.0158, 2.00e-8, -0.00587, 9.16e-5}, {1.47e-3, 6.36e-6, 0.0129, 1.19e-7, 0.0116, 1.32e-4}},
      {{9.72e-4, 1.71e-5, 0.0217, 3.90e-8, -0.00169, 8.40e-5}, {1.16e-3, 1.30e-5, 0.0187, 5.40e-8, 0.0165, 1.44e-4}},
      {{7.27e-5, 2.64e-5, 0.0330, -2.19e-8, 0.0177, 3.27e-5}, {6.28e-4, 1.79e-5, 0.0284, 1.17e-8, 0.0503, 1.89e-4}},
  }};
  return measured[group < 2 ? group : 2];
}

}  // namespace alice
