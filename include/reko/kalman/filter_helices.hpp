// SPDX-License-Identifier: Apache-2.0
// One pass of a helix filter over each track of a batch, from given starts, with no hit left out.
#pragma once

#include <type_traits>

#include <reko/core/detail/require.hpp>
#include <reko/kalman/detail/helix/filter_kernels.hpp>
#include <reko/kalman/detail/helix/helix_launch.hpp>
#include <reko/kalman/frame_hits.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/kalman/hit_errors.hpp>
#include <reko/math/field.hpp>
#include <reko/math/material.hpp>

namespace reko {

namespace detail {

template <class Exec, class Steps, class Errors, template <template <class> class> class Fields, class Memory>
void launch_filter(const Exec& exec, const Require& require, const Steps& steps, const Errors& errors,
                   const Span<const Index, AnyMemory>& track_offsets,
                   const ConstRagged<FrameHitFields, AnyMemory>& track_hits,
                   const ConstColumns<Fields, MemoryOf<Exec>>& starts, const Columns<Fields, Memory>& states,
                   const Span<const float, AnyMemory>& masses = {}) {
  using Real = RealOfStates<Fields<Pointer>>;
  check_model(require, steps.field);
  check_model(require, errors);
  const TrackBatch batch = checked_batch<Exec>(require, track_offsets, track_hits, states, masses);
  require.bound("starts", starts);
  require.at_least("the size of starts", starts.size(), track_hits.segments());
  launch_tracks<Real>(exec, track_hits.segments(),
                      FilterHelices<Real, Steps, Errors>{steps, errors, batch, starts, states});
}

}  // namespace detail

/// FullFilter from each start's alpha, helix and covariance through the track's hits, in their order, in the scalar
/// type of `states`. The state is that at the last hit, with an ndf of twice the hits; flags are not read. `starts` may
/// be `states`. The last of `track_offsets` is the number of tracks; later rows of `states` are left as they were.
/// `masses` are as for fit_helices().
template <class Exec, class Field, class Material, class Errors, template <template <class> class> class Fields,
          class Memory>
void filter_helices(const Exec& exec, const Field& field, const Material& material, const Errors& errors,
                    const Span<const Index, MemoryOf<Exec>>& track_offsets,
                    const ConstRagged<FrameHitFields, MemoryOf<Exec>>& track_hits,
                    const std::type_identity_t<ConstColumns<Fields, MemoryOf<Exec>>>& starts,
                    const Columns<Fields, Memory>& states, const Span<const float, MemoryOf<Exec>>& masses = {}) {
  const detail::Require require("filter_helices");
  detail::check_model(require, material);
  detail::launch_filter(exec, require, detail::FullSteps<Field, Material>{field, material}, errors, track_offsets,
                        track_hits, starts, states, masses);
}

/// The same with SimplifiedFilter and its short step. It drops the covariances between bending and dip.
template <class Exec, class Errors, template <template <class> class> class Fields, class Memory>
void filter_helices_simplified(const Exec& exec, const ConstantField& field, const Errors& errors,
                               const Span<const Index, MemoryOf<Exec>>& track_offsets,
                               const ConstRagged<FrameHitFields, MemoryOf<Exec>>& track_hits,
                               const std::type_identity_t<ConstColumns<Fields, MemoryOf<Exec>>>& starts,
                               const Columns<Fields, Memory>& states) {
  detail::launch_filter(exec, detail::Require("filter_helices_simplified"), detail::SimplifiedSteps{field}, errors,
                        track_offsets, track_hits, starts, states);
}

}  // namespace reko
