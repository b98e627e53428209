// SPDX-License-Identifier: Apache-2.0
// Where a batch's columns lie. Input and Output are each one block, laid out alike on the host and the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core.hpp>
#include <reko/find.hpp>

#include "alice/reconstructor.hpp"

namespace alice {

struct Sizes {
  std::size_t layers = 0;
  std::size_t events = 0;
  std::size_t clusters = 0;
  std::size_t pieces = 0, piece_hits = 0;  // the most that these clusters can give
  Capacities room;

  [[nodiscard]] std::size_t rows() const { return sector_count * layers; }
};

template <class Memory>
struct Detector {
  reko::LayerGeometry<Memory> geometry;
  reko::Columns<reko::LayerFields, Memory> layers;

  Detector() = default;
  Detector(reko::Carver<Memory>& carver, const Sizes& sizes)
      : layers(carver.template columns<reko::LayerFields>(sizes.layers)) {
    geometry = {
        .layers = layers, .sectors = sectors_per_side, .sides = 2, .first_alpha = static_cast<float>(alpha_of(0))};
  }
};

template <class Memory>
struct Input {
  reko::Ragged<reko::LayerHitFields, Memory> clusters;

  Input() = default;
  Input(reko::Carver<Memory>& carver, const Sizes& sizes)
      : clusters(carver.template ragged<reko::LayerHitFields>(sizes.events, sizes.clusters)) {}
};

template <class Memory>
reko::HelixTracks<Memory> carve_tracks(reko::Carver<Memory>& carver, std::size_t events, const Capacities& room) {
  return {carver.template span<reko::Index>(events + 1),
          carver.template ragged<reko::HitIdFields>(room.tracks, room.track_hits),
          carver.template columns<reko::HelixStateFields>(room.tracks)};
}

template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::HelixTracks<Memory> tracks;

  Output() = default;
  Output(reko::Carver<Memory>& carver, const Sizes& sizes)
      : status(carver.template columns<reko::StatusFields>(sizes.events)),
        tracks(carve_tracks(carver, sizes.events, sizes.room)) {}
};

/// What stays on the device.
template <class Memory>
struct Intermediate {
  reko::RowGrids<Memory> grids;
  reko::Columns<reko::LinkFields, Memory> links;
  reko::Span<reko::Index, Memory> piece_offsets;
  reko::Ragged<reko::PieceHitFields, Memory> pieces;
  reko::HelixTracks<Memory> merged;
  reko::Ragged<reko::FrameHitFields, Memory> merged_hits;
  reko::Span<std::uint8_t, Memory> hit_used;

  Intermediate() = default;
  Intermediate(reko::Carver<Memory>& carver, const Sizes& sizes)
      : grids(carver, sizes.rows(), {.events = sizes.events, .rows = sizes.clusters}),
        links(carver.template columns<reko::LinkFields>(sizes.clusters)),
        piece_offsets(carver.template span<reko::Index>(sizes.events + 1)),
        pieces(carver.template ragged<reko::PieceHitFields>(sizes.pieces, sizes.piece_hits)),
        merged(carve_tracks(carver, sizes.events, {sizes.pieces, sizes.piece_hits})),
        merged_hits(merged.hits.offsets, carver.template columns<reko::FrameHitFields>(sizes.piece_hits)),
        hit_used(carver.template span<std::uint8_t>(sizes.piece_hits)) {}
};

}  // namespace alice
