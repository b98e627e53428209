// SPDX-License-Identifier: Apache-2.0
// What the helix launchers share.
#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/kalman/detail/helix/helix_lanes.hpp>
#include <reko/math/detail/check_model.hpp>

namespace reko::detail {

inline void check_model(const Require& require, const ConstantErrors& errors) {
  require.that(errors.var_y > 0 && errors.var_z > 0 && std::isfinite(errors.var_y + errors.var_z),
               "var_y and var_z must be finite and positive");
}
inline void check_model(const Require& require, const DriftErrors& errors) {
  require.that(errors.least_variance > 0 && std::isfinite(errors.least_variance + errors.drift_length),
               "least_variance must be positive, and it and drift_length finite");
  require.that(errors.max_sin_phi >= 0 && errors.max_sin_phi < 1, "max_sin_phi must be at least 0 and below 1");
  for (int i = 0; i < DriftErrors::max_zones; ++i) {
    require.that(all_finite(errors.zones[i].y) && all_finite(errors.zones[i].z), "the zones' factors must be finite");
    require.that(i < 2 || errors.zones[i].first_layer >= errors.zones[i - 1].first_layer,
                 "the zones' first layers must not fall");
  }
}

template <class States>
using RealOfStates = std::remove_const_t<std::remove_pointer_t<decltype(States::chi2)>>;

template <class Exec, template <template <class> class> class Fields, class Memory>
TrackBatch checked_batch(const Require& require, const Span<const Index, AnyMemory>& track_offsets,
                         const ConstRagged<FrameHitFields, AnyMemory>& track_hits,
                         const Columns<Fields, Memory>& states, const Span<const float, AnyMemory>& masses) {
  static_assert(std::is_base_of_v<HelixStateOf<RealOfStates<Fields<Pointer>>, Pointer>, Fields<Pointer>>,
                "reko: states must be Columns of HelixStateFields or DoubleHelixStateFields");
  assert_reachable<MemoryOf<Exec>, Memory>();
  require.bound("track_offsets", track_offsets);
  require.at_least("the number of track_offsets", track_offsets.size(), 1);
  require.ragged("track_hits", track_hits, track_hits.segments());
  require.bound("states", states);
  require.at_least("the size of states", states.size(), track_hits.segments());
  return {track_offsets.data() + track_offsets.size() - 1, track_hits,
          checked_masses(require, masses, track_hits.segments())};
}

template <class Kernel>
struct TrackInThread : PackClosure<Kernel, 1> {
  static constexpr const char* label = Kernel::label;
};

/// A track in each lane of a CPU, or in each thread of a GPU's small teams.
template <class Real, class Exec, class Kernel>
void launch_tracks(const Exec& exec, std::size_t count, const Kernel& kernel) {
  if constexpr (is_host<Exec>) {
    launch_packs<Real>(exec, count, kernel);
  } else {
    launch_uneven(exec, count, TrackInThread<Kernel>{{kernel}});
  }
}

}  // namespace reko::detail
