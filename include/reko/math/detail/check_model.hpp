// SPDX-License-Identifier: Apache-2.0
// Launchers check their fields and media on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include <reko/core/detail/require.hpp>
#include <reko/math/field.hpp>
#include <reko/math/material.hpp>

namespace reko::detail {

template <class Floats>
bool all_finite(const Floats& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// A user's model is not checked.
template <class Model>
void check_model(const Require& /*require*/, const Model& /*model*/) {
  static_assert(std::is_trivially_copyable_v<Model>, "reko: a field or a model of errors must be trivially copyable");
}
inline void check_model(const Require& require, const ConstantField& field) {
  require.that(std::isfinite(field.bz), "the field must be finite");
}
inline void check_model(const Require& require, const UniformField& field) {
  require.that(std::isfinite(field.bx + field.by + field.bz), "the field must be finite");
}
inline void check_model(const Require& require, const PolynomialField& field) {
  require.that(all_finite(field.bx) && all_finite(field.by) && all_finite(field.bz), "the field must be finite");
}
inline void check_model(const Require& require, const UniformMaterial& material) {
  require.that(material.radiation_length > 0, "the material's radiation_length must be positive");
  require.that(material.density >= 0 && material.mass > 0 && material.z_over_a > 0 && material.excitation > 0 &&
                   std::isfinite(material.density + material.mass + material.z_over_a + material.excitation),
               "the material's density must be finite and not negative, and its other values finite and positive");
}

}  // namespace reko::detail
