// SPDX-License-Identifier: Apache-2.0
// The units of columns. Needs no Kokkos.
#pragma once

#include <cstdint>
#include <string>

namespace reko {

/// Powers of mm, GeV and ns. Counts, codes, slopes and angles in radians have none.
struct Unit {
  int length = 0, momentum = 0, time = 0;

  friend constexpr Unit operator*(Unit a, Unit b) {
    return {a.length + b.length, a.momentum + b.momentum, a.time + b.time};
  }
  friend constexpr bool operator==(const Unit&, const Unit&) = default;
};

namespace units {
inline constexpr Unit mm{1, 0, 0}, mm2{2, 0, 0}, per_mm{-1, 0, 0}, per_mm2{-2, 0, 0};
inline constexpr Unit gev{0, 1, 0}, per_gev{0, -1, 0};
inline constexpr Unit ns{0, 0, 1};
}  // namespace units

/// An experiment's own units. Each value is the power of ten of the kernels' unit.
struct UnitSystem {
  enum Length : std::int8_t { mm = 0, cm = 1 } length = mm;
  enum Momentum : std::int8_t { mev = -3, gev = 0 } momentum = gev;
  enum Time : std::int8_t { ns = 0, us = 3 } time = ns;

  /// A value in the kernels' units, in these.
  template <class Real>
  [[nodiscard]] constexpr Real convert(Real value, Unit unit) const {
    const int exponent = unit.length * length + unit.momentum * momentum + unit.time * time;
    Real factor = 1;
    for (int i = 0; i < exponent || i < -exponent; ++i) factor *= 10;
    return exponent > 0 ? value / factor : value * factor;
  }
};

/// Such as "mm^2" or "cm GeV^-1". Empty for a pure number.
inline std::string name(Unit unit, const UnitSystem& system = {}) {
  std::string text;
  const auto add = [&text](const char* base, int power) {
    if (power != 0) text += (text.empty() ? "" : " ") + (base + (power == 1 ? "" : "^" + std::to_string(power)));
  };
  add(system.length == UnitSystem::mm ? "mm" : "cm", unit.length);
  add(system.momentum == UnitSystem::gev ? "GeV" : "MeV", unit.momentum);
  add(system.time == UnitSystem::ns ? "ns" : "us", unit.time);
  return text;
}

}  // namespace reko
