// SPDX-License-Identifier: Apache-2.0
// A track's energy loss, and the mass that follows from it. Needs no Kokkos.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

template <template <class> class Field>
struct EnergyLossFields {
  Field<float> dedx;          ///< charge in a mm
  Field<std::uint16_t> hits;  ///< before truncation; 0, like dedx, if none was left after it

  static constexpr ColumnInfo columns[] = {{"dedx", units::per_mm}, {"hits"}};
};

template <template <class> class Field>
struct MassFields {
  Field<float> mass;  ///< GeV

  static constexpr ColumnInfo columns[] = {{"mass", units::gev}};
};

}  // namespace reko
