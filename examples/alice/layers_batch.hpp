// SPDX-License-Identifier: Apache-2.0
// Where a batch's columns for the ITS and the TRD lie. A batch without their hits has none of them but the constants.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core.hpp>
#include <reko/find.hpp>

#include "alice/detector.hpp"

namespace alice {

inline constexpr std::size_t its_layers = inner_material.size(), trd_layers = 1 + trd_planes.size();  // with walls

/// A slice's hits are binned by time, in all the sides that a geometry can have.
constexpr reko::Index sides_of(reko::Index sectors, bool slices) { return slices ? 256 / sectors : 1; }
constexpr std::size_t its_rows(bool slices) { return sides_of(1, slices) * its_layers; }
constexpr std::size_t trd_rows(bool slices) {
  return sides_of(sectors_per_side, slices) * sectors_per_side * trd_layers;
}

template <class Memory>
struct LayerConstants {
  reko::Columns<reko::LayerFields, Memory> places;
  reko::Columns<reko::ThinLayerFields, Memory> layers;

  LayerConstants() = default;
  LayerConstants(reko::Carver<Memory>& carver, std::size_t count)
      : places(carver.template columns<reko::LayerFields>(count)),
        layers(carver.template columns<reko::ThinLayerFields>(count)) {}
};

template <class Memory>
struct LayerInput {
  reko::Ragged<reko::LayerHitFields, Memory> hits;
  reko::Span<float, Memory> times;

  LayerInput() = default;
  LayerInput(reko::Carver<Memory>& carver, std::size_t events, std::size_t points, bool has_times)
      : hits(carver.template ragged<reko::LayerHitFields>(events, points)),
        times(carver.template span<float>(has_times ? points : 0)) {}
};

template <template <class> class Field>
struct CapFields {
  Field<std::uint8_t> caps;  // as prolong_tracks gives them
};

/// A row for each track, if there are such points.
template <class Memory>
struct LayerResults {
  reko::Columns<reko::LayerMatchFields, Memory> its, trd;
  reko::Columns<reko::HelixStateFields, Memory> at_beam;
  reko::Columns<CapFields, Memory> its_caps, trd_caps;

  LayerResults() = default;
  LayerResults(reko::Carver<Memory>& carver, std::size_t its_points, std::size_t trd_points, std::size_t tracks)
      : its(carver.template columns<reko::LayerMatchFields>(its_points + trd_points > 0 ? tracks : 0)),
        trd(carver.template columns<reko::LayerMatchFields>(trd_points > 0 ? tracks : 0)),
        at_beam(carver.template columns<reko::HelixStateFields>(its.size())),
        its_caps(carver.template columns<CapFields>(its.size())),
        trd_caps(carver.template columns<CapFields>(trd.size())) {}
};

}  // namespace alice
