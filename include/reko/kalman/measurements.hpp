// SPDX-License-Identifier: Apache-2.0
// What fit_tracks() takes and gives. Lengths are mm. Needs no Kokkos.
#pragma once

#include <cstdint>

#include <reko/geometry/track_state.hpp>

namespace reko {

inline constexpr Index max_track_hits = 1024;

/// A hit, in its surface's coordinates.
template <template <class> class Field>
struct MeasurementFields {
  Field<Index> surface;  ///< its row in the detector
  /// 2 for a pixel. 1 for a strip or a wire, which measures only along the first axis. 0 for a surface on which the
  /// track's state is wanted, and nothing is measured.
  Field<std::uint8_t> dimensions;
  Field<float> u, v;  ///< for a strip, its middle
  /// Along the two measured axes. A strip needs only the first variance.
  Field<Symmetric<float, 2>> covariance;
  Field<float> angle;  ///< by which the measured axes are turned from u and v, towards v; radians

  static constexpr ColumnInfo columns[] = {
      {"surface"},           {"dimensions"},          {"u", units::mm},      {"v", units::mm},
      {"var_0", units::mm2}, {"cov_0_1", units::mm2}, {"var_1", units::mm2}, {"angle"}};
};

using Measurement = Row<MeasurementFields>;

struct TrackFitConfig {
  PropagationConfig propagation{};
  /// A hit is an outlier if it differs by more than this chi2 from what all the others predict. A hit of two dimensions
  /// may have 3.3 more, which is as rare.
  float outlier_chi2 = 16;
  int max_outliers = 4;  ///< for a track; at most 64
};

/// Unless the status is ok, all else is zero.
template <template <class> class Field>
struct TrackFitFields {
  Field<float> chi2;
  Field<std::uint16_t> ndf;
  Field<std::uint16_t> hits, outliers;  ///< the measurements that were used, and those that were left out
  Field<std::uint16_t> holes;           ///< crossings of material between the hits, passive material included
  Field<TrackStatus> status;

  static constexpr ColumnInfo columns[] = {{"chi2"}, {"ndf"}, {"hits"}, {"outliers"}, {"holes"}, {"status"}};
};

/// A measurement less what all the track's other hits predict, along its measured axes. That is, it is unbiased. What
/// is not measured is zero.
template <template <class> class Field>
struct ResidualFields {
  Field<float> residual_0, residual_1;
  Field<Symmetric<float, 2>> covariance;  ///< that of the measurement plus that of the prediction

  static constexpr ColumnInfo columns[] = {{"residual_0", units::mm},
                                           {"residual_1", units::mm},
                                           {"var_0", units::mm2},
                                           {"cov_0_1", units::mm2},
                                           {"var_1", units::mm2}};
};

}  // namespace reko
