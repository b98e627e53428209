// SPDX-License-Identifier: Apache-2.0
// What the selection of frames gives. Units are mm and GeV.
// Needs no Kokkos.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>
#include <reko/vertex/keep_reason.hpp>

namespace reko {

template <template <class> class Field>
struct FrameDecisionFields {
  Field<KeepReason> reason;
  Field<Index> triplets;                          ///< that passed the cuts; counting ends at one more than the limit
  Field<std::uint16_t> tracks;                    ///< 0 in a frame that is kept unseen
  Field<float> x, y, z, score, energy, momentum;  ///< of the vertex with the least score, or 0

  static constexpr ColumnInfo columns[] = {{"reason"},       {"triplets"},           {"tracks"},
                                           {"x", units::mm}, {"y", units::mm},       {"z", units::mm},
                                           {"score"},        {"energy", units::gev}, {"momentum", units::gev}};
  bool operator==(const FrameDecisionFields&) const = default;
};

/// Positions among the frame's hits.
struct alignas(8) FourHits {
  using value_type = std::uint16_t;
  std::uint16_t in_layer[4];
};

template <template <class> class Field>
struct FrameTrackFields {
  Field<FourHits> hits;
  Field<float> k, sigma_k;  ///< 1 / mm, as in TrackPoint
  Field<float> chi2;        ///< with three degrees of freedom
  Field<float> phi, theta;  ///< at the first hit

  static constexpr ColumnInfo columns[] = {
      {"hit_0"}, {"hit_1"}, {"hit_2"}, {"hit_3"}, {"k", units::per_mm}, {"sigma_k", units::per_mm},
      {"chi2"},  {"phi"},   {"theta"}};
};

}  // namespace reko
