// SPDX-License-Identifier: Apache-2.0
// Where a batch's columns lie. Input and Output are each one block, laid out alike on the host and the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core.hpp>
#include <reko/find.hpp>

#include "alice/layers_batch.hpp"
#include "alice/reconstructor.hpp"

namespace alice {

/// What the events of a batch hold.
struct Contents {
  bool slices = false;  // times, and not z
  bool x = false;       // a slice's x and y, and not pads
  bool charges = false;
  std::size_t its = 0, trd = 0;  // their hits

  [[nodiscard]] bool points() const { return its + trd > 0; }
};

struct Sizes {
  std::size_t layers = 0;
  std::size_t corrections = 0, gains = 0;
  Contents has;
  std::size_t events = 0;
  std::size_t clusters = 0;
  std::size_t pieces = 0, piece_hits = 0;  // the most that these clusters can give
  Capacities room;
  std::size_t dead_regions = 0;

  [[nodiscard]] std::size_t rows() const { return sector_count * layers; }
};

template <class Memory>
struct Detector {
  reko::LayerGeometry<Memory> geometry;
  reko::Columns<reko::LayerFields, Memory> layers;
  reko::Columns<reko::PadRowFields, Memory> pad_rows;
  reko::Span<reko::SplineValue<3>, Memory> corrections;
  reko::Span<float, Memory> pad_lengths, gains;
  LayerConstants<Memory> its, trd;
  reko::Columns<reko::DeadRegionFields, Memory> dead;

  Detector() = default;
  Detector(reko::Carver<Memory>& carver, const Sizes& sizes)
      : layers(carver.template columns<reko::LayerFields>(sizes.layers)),
        pad_rows(carver.template columns<reko::PadRowFields>(sizes.layers)),
        corrections(carver.template span<reko::SplineValue<3>>(sizes.corrections)),
        pad_lengths(carver.template span<float>(sizes.layers)),
        gains(carver.template span<float>(sizes.gains)),
        its(carver, its_layers),
        trd(carver, trd_layers),
        dead(carver.template columns<reko::DeadRegionFields>(sizes.dead_regions)) {
    geometry.layers = layers;
    geometry.sectors = sectors_per_side;
    geometry.sides = 2;
    geometry.first_alpha = static_cast<float>(alpha_of(0));
    geometry.dead = dead;
  }
};

/// Either `placed` or `read` has the clusters.
template <class Memory>
struct Input {
  reko::Span<reko::Index, Memory> offsets;
  reko::Columns<reko::LayerHitFields, Memory> placed;
  reko::Columns<reko::DriftHitFields, Memory> read;
  reko::Span<float, Memory> x, charge;
  LayerInput<Memory> its, trd;

  Input() = default;
  Input(reko::Carver<Memory>& carver, const Sizes& sizes)
      : offsets(carver.template span<reko::Index>(sizes.events + 1)),
        placed(carver.template columns<reko::LayerHitFields>(sizes.has.slices ? 0 : sizes.clusters)),
        read(carver.template columns<reko::DriftHitFields>(sizes.has.slices ? sizes.clusters : 0)),
        x(carver.template span<float>(sizes.has.x ? sizes.clusters : 0)),
        charge(carver.template span<float>(sizes.has.charges ? sizes.clusters : 0)) {
    if (sizes.has.points()) its = {carver, sizes.events, sizes.has.its, sizes.has.slices};
    if (sizes.has.trd > 0) trd = {carver, sizes.events, sizes.has.trd, sizes.has.slices};
  }

  [[nodiscard]] const std::uint8_t* sectors() const { return read.size() > 0 ? read.sector : placed.sector; }
  [[nodiscard]] const std::uint8_t* rows() const { return read.size() > 0 ? read.layer : placed.layer; }
};

/// What tracks have beside their fit, where the input allows it.
template <class Memory>
struct TrackExtras {
  reko::Columns<reko::TrackTimeFields, Memory> times;
  reko::Columns<reko::EnergyLossFields, Memory> losses;
  reko::Columns<reko::MassFields, Memory> masses;
  LayerResults<Memory> layers;

  TrackExtras() = default;
  TrackExtras(reko::Carver<Memory>& carver, const Contents& has, std::size_t tracks)
      : times(carver.template columns<reko::TrackTimeFields>(has.slices ? tracks : 0)),
        losses(carver.template columns<reko::EnergyLossFields>(has.charges ? tracks : 0)),
        masses(carver.template columns<reko::MassFields>(losses.size())),
        layers(carver, has.its, has.trd, tracks) {}

  [[nodiscard]] reko::Span<const float, Memory> mass_values() const { return {masses.mass, masses.size()}; }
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
  TrackExtras<Memory> extras;
  reko::Columns<reko::SearchCountFields, Memory> searches;

  Output() = default;
  Output(reko::Carver<Memory>& carver, const Sizes& sizes)
      : status(carver.template columns<reko::StatusFields>(sizes.events)),
        tracks(carve_tracks(carver, sizes.events, sizes.room)),
        extras(carver, sizes.has, sizes.room.tracks),
        searches(carver.template columns<reko::SearchCountFields>(sizes.events)) {}
};

/// What stays on the device.
template <class Memory>
struct Intermediate {
  reko::Columns<reko::LayerHitFields, Memory> placed;  // a slice's clusters
  reko::RowGrids<Memory> grids;
  reko::Columns<reko::LinkFields, Memory> links;
  reko::Span<reko::Index, Memory> piece_offsets;
  reko::Ragged<reko::PieceHitFields, Memory> pieces;
  reko::HelixTracks<Memory> merged;
  reko::Ragged<reko::FrameHitFields, Memory> merged_hits;
  reko::Span<std::uint8_t, Memory> hit_used;
  TrackExtras<Memory> extras;
  reko::Span<reko::Index, Memory> sources;  // of each selected track, among the merged ones
  reko::RowGrids<Memory> its_grids, trd_grids;
  reko::Span<float, Memory> z_per_time;
  reko::Span<reko::Index, Memory> heavy, heavy_count;  // the tracks that are not taken as pions

  Intermediate() = default;
  Intermediate(reko::Carver<Memory>& carver, const Sizes& sizes)
      : placed(carver.template columns<reko::LayerHitFields>(sizes.has.slices ? sizes.clusters : 0)),
        grids(carver, sizes.rows(), {.events = sizes.events, .rows = sizes.clusters}),
        links(carver.template columns<reko::LinkFields>(sizes.clusters)),
        piece_offsets(carver.template span<reko::Index>(sizes.events + 1)),
        pieces(carver.template ragged<reko::PieceHitFields>(sizes.pieces, sizes.piece_hits)),
        merged(carve_tracks(carver, sizes.events, {sizes.pieces, sizes.piece_hits})),
        merged_hits(merged.hits.offsets, carver.template columns<reko::FrameHitFields>(sizes.piece_hits)),
        hit_used(carver.template span<std::uint8_t>(sizes.piece_hits)),
        extras(carver, sizes.has, sizes.pieces),
        sources(carver.template span<reko::Index>(sizes.room.tracks)) {
    heavy = carver.template span<reko::Index>(extras.masses.size());
    heavy_count = carver.template span<reko::Index>(sizes.has.charges ? 1 : 0);
    if (!sizes.has.points()) return;
    its_grids = {carver, its_rows(sizes.has.slices), {.events = sizes.events, .rows = sizes.has.its}};
    if (sizes.has.trd > 0)
      trd_grids = {carver, trd_rows(sizes.has.slices), {.events = sizes.events, .rows = sizes.has.trd}};
    z_per_time = carver.template span<float>(extras.times.size());
  }
};

}  // namespace alice
