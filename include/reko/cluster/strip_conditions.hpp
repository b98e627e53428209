// SPDX-License-Identifier: Apache-2.0
// Noise, gain and bad strips. Launchers only read them, so all streams can share one copy, and each call may be given
// another.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

#include <reko/cluster/strip_config.hpp>
#include <reko/core/columns.hpp>
#include <reko/core/detail/require.hpp>

namespace reko {

template <template <class> class Field>
struct StripModuleFields {
  Field<Index> first_strip;     ///< its place in StripConditions::strips
  Field<std::uint16_t> strips;  ///< at most max_module_strips
  Field<float> thickness;       ///< mm, or any other unit that StripClusterConfig::min_charge has

  static constexpr ColumnInfo columns[] = {{"first_strip"}, {"strips"}, {"thickness", units::mm}};
};

template <class Memory>
struct StripConditions {
  ConstColumns<StripModuleFields, Memory> modules;
  Span<const std::uint16_t, Memory> strips;  ///< a noise code, plus bad_strip if the strip is bad
  Span<const float, Memory> inverse_gains;   ///< strips[i] has inverse_gains[i / strips_per_gain]
  Index strips_per_gain = 128;               ///< a power of two
  float noise_step = 0.1F;                   ///< the noise is this times the code, in ADC counts
};

namespace detail {

template <class Memory>
void require_conditions(const Require& require, const StripConditions<Memory>& conditions) {
  require.bound("conditions.modules", conditions.modules);
  require.bound("conditions.strips", conditions.strips);
  require.bound("conditions.inverse_gains", conditions.inverse_gains);
  const Index group = conditions.strips_per_gain;
  require.that(Kokkos::has_single_bit(group), "conditions.strips_per_gain must be a power of two");
  require.equal("the size of conditions.inverse_gains", conditions.inverse_gains.size(),
                (conditions.strips.size() + group - 1) / group);
  require.that(conditions.noise_step >= 1e-4F && conditions.noise_step <= 256,
               "conditions.noise_step must be from 0.0001 to 256");
}

}  // namespace detail

/// Throws std::invalid_argument, naming the first entry that is out of range. Call it on the host's copy, on loading.
inline void validate(const StripConditions<Kokkos::HostSpace>& conditions) {
  const detail::Require require("StripConditions");
  detail::require_conditions(require, conditions);
  const auto each = [&](const char* what, std::size_t count, const char* rule, const auto& holds) {
    for (std::size_t i = 0; i < count; ++i) {
      if (!holds(i)) require.that(false, std::string(what) + " " + std::to_string(i) + " must " + rule);
    }
  };
  const auto positive = [](float value) { return value > 0 && std::isfinite(value); };
  const auto& modules = conditions.modules;
  each("module", modules.size(), "have at most 2048 strips, all within conditions.strips", [&](std::size_t i) {
    return modules.strips[i] <= max_module_strips &&
           std::size_t{modules.first_strip[i]} + modules.strips[i] <= conditions.strips.size();
  });
  each("module", modules.size(), "have a positive, finite thickness",
       [&](std::size_t i) { return positive(modules.thickness[i]); });
  each("strip", conditions.strips.size(), "have a noise code of at most 4095",
       [&](std::size_t i) { return conditions.strips[i] % bad_strip <= max_noise_code; });
  each("inverse gain", conditions.inverse_gains.size(), "be positive and finite",
       [&](std::size_t i) { return positive(conditions.inverse_gains[i]); });
}

}  // namespace reko
