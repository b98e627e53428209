// SPDX-License-Identifier: Apache-2.0
// A medium as tracks with masses of their own see it.
#pragma once

#include <cstddef>
#include <type_traits>

#include <reko/core/detail/pack_memory.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/span.hpp>
#include <reko/math/material.hpp>

namespace reko::detail {

template <class Real>
struct MaterialForMass {
  const UniformMaterial& medium;
  Real mass;

  KOKKOS_FORCEINLINE_FUNCTION MaterialEffect<Real> operator()(Real length, Real per_p2) const {
    return medium(length, per_p2, mass * mass);
  }
};

/// The masses of some tracks, if there are any, or else 0.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real read_masses(const float* masses, Ints<lanes_of<Real>> tracks) {
  return masses == nullptr ? Real{} : convert<Real>(gather<lanes_of<Real>>(masses, tracks));
}

/// Where `mass` is not a positive number, the medium's own holds.
template <class Material, class Real>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) for_mass(const Material& medium, [[maybe_unused]] Real mass) {
  if constexpr (std::is_same_v<Material, UniformMaterial>) {
    return MaterialForMass<Real>{medium, mass > 0 && is_finite(mass) ? mass : as<Real>(medium.mass)};
  } else {
    return medium;
  }
}

/// Null if there are none.
inline const float* checked_masses(const Require& require, const Span<const float, AnyMemory>& masses,
                                   std::size_t tracks) {
  require.bound("masses", masses);
  if (masses.size() == 0) return nullptr;
  require.at_least("the size of masses", masses.size(), tracks);
  return masses.data();
}

}  // namespace reko::detail
