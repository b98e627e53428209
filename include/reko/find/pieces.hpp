// SPDX-License-Identifier: Apache-2.0
// Pieces of tracks, as following leaves them for the merger.
#pragma once

#include <cstddef>
#include <cstdint>

#include <Kokkos_Macros.hpp>

#include <reko/core/fields.hpp>
#include <reko/find/follow_config.hpp>

namespace reko {

/// A piece's hits rise in layer, with at most one in each.
template <template <class> class Field>
struct PieceHitFields {
  Field<std::uint32_t> place;  ///< in the RowGrids

  static constexpr ColumnInfo columns[] = {{"place"}};
};

template <template <class> class Field>
struct HitIdFields {
  Field<std::uint32_t> id;  ///< the hit's position in its event's input

  static constexpr ColumnInfo columns[] = {{"id"}};
};

/// Room with which the pieces of this many hits cannot overflow. The configuration must be valid.
KOKKOS_INLINE_FUNCTION std::size_t most_pieces(const FollowConfig& config, std::size_t hits) {
  return hits / static_cast<std::size_t>(config.min_hits);
}
/// The same for the hits of those pieces.
KOKKOS_INLINE_FUNCTION std::size_t most_piece_hits(const FollowConfig& config, std::size_t hits) {
  return hits + static_cast<std::size_t>(1.000001 * config.max_shared * static_cast<double>(hits));
}

}  // namespace reko
