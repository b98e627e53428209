// SPDX-License-Identifier: Apache-2.0
// The columns that the TPC's pipeline takes and returns.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/session/time_frames.hpp>
#include <reko/vertex/primary_vertices.hpp>

#include "alice/detector.hpp"

namespace alice {

inline constexpr std::size_t its_layers = inner_material.size(), trd_layers = 1 + trd_planes.size();  // with walls

/// A slice's hits are binned by time, in all the sides that a geometry can have.
constexpr reko::Index sides_of(reko::Index sectors, bool slices) { return slices ? 256 / sectors : 1; }

/// Of the ITS or the TRD.
template <class Memory>
struct LayerConstants {
  reko::Columns<reko::LayerFields, Memory> places;
  reko::Columns<reko::ThinLayerFields, Memory> layers;
};

template <class Memory>
struct Detector {
  reko::Columns<reko::LayerFields, Memory> layers;
  reko::Columns<reko::PadRowFields, Memory> pad_rows;
  reko::Span<reko::SplineValue<3>, Memory> corrections;
  reko::Span<float, Memory> pad_lengths, gains;
  LayerConstants<Memory> its, trd;
  reko::Columns<reko::DeadRegionFields, Memory> dead;

  [[nodiscard]] reko::LayerGeometry<Memory> geometry() const {
    return {layers, sectors_per_side, 2, static_cast<float>(alpha_of(0)), false, dead};
  }
};

/// What the events of a batch hold.
struct Contents {
  bool slices = false;  // times, and not z
  bool x = false;       // a slice's x and y, and not pads
  bool charges = false;
  std::size_t its = 0, trd = 0;  // their hits

  [[nodiscard]] bool points() const { return its + trd > 0; }
};

template <class Memory>
struct LayerInput {
  reko::Ragged<reko::LayerHitFields, Memory> hits;
  reko::Span<float, Memory> times;
};

/// Either `placed` or `read` has the clusters.
template <class Memory>
struct Input {
  Contents has;
  reko::Span<reko::Index, Memory> offsets;
  reko::Columns<reko::LayerHitFields, Memory> placed;
  reko::Columns<reko::DriftHitFields, Memory> read;
  reko::Span<float, Memory> x, charge;
  LayerInput<Memory> its, trd;

  [[nodiscard]] const std::uint8_t* sectors() const { return read.size() > 0 ? read.sector : placed.sector; }
  [[nodiscard]] const std::uint8_t* rows() const { return read.size() > 0 ? read.layer : placed.layer; }
};

/// A row for each track, if there are such points.
template <class Memory>
struct LayerResults {
  reko::LayerMatches<Memory> its, trd;
  reko::Columns<reko::HelixStateFields, Memory> at_beam;
};

/// What tracks have beside their fit, where the input allows it.
template <class Memory>
struct TrackExtras {
  reko::Columns<reko::TrackTimeFields, Memory> times;
  reko::Columns<reko::EnergyLossFields, Memory> losses;
  reko::Columns<reko::MassFields, Memory> masses;
  LayerResults<Memory> layers;
};

template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::Columns<reko::SearchCountFields, Memory> searches;
  reko::HelixTracks<Memory> tracks;
  TrackExtras<Memory> extras;
  // Empty unless vertices are sought.
  reko::Status<Memory> vertex_status{};
  reko::PrimaryVertices<Memory> vertices{};
};

}  // namespace alice
