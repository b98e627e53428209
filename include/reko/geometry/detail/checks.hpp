// SPDX-License-Identifier: Apache-2.0
// What the launchers that propagate check on the host.
#pragma once

#include <cmath>
#include <type_traits>

#include <reko/geometry/detail/navigator.hpp>
#include <reko/math/detail/check_model.hpp>

namespace reko::detail {

template <class Memory>
void check_model(const Require& require, const FieldGrid<Memory>& field) {
  const GridShape& shape = field.shape;
  require.bound("the field's nodes", field.nodes);
  require.that(shape.x.count > 1 && shape.z.count > 1 && shape.y.count > (shape.kind == GridKind::rz ? 0 : 1) &&
                   shape.max_step > 0 && std::isfinite(field.scale),
               "the field must have the shape of a FieldMap, and a finite scale");
  require.equal("the number of the field's nodes", field.nodes.size(),
                std::size_t{1} * shape.x.count * shape.y.count * shape.z.count);
}

namespace geo {

template <class Exec, class Memory>
void check_reachable(const FieldGrid<Memory>& /*field*/) {
  assert_reachable<MemoryOf<Exec>, Memory>();
}

template <class Exec, class Field>
Detector<AnyMemory> checked(const Require& require, const Detector<MemoryOf<Exec>>& detector, const Field& field) {
  if constexpr (is_grid<Field>) check_reachable<Exec>(field);
  check_model(require, field);
  require.that(max_step_in(field) > 0, "the field's max_step must be positive");
  require.bound("the detector's surfaces", detector.surfaces);
  require.bound("the detector's boxes", detector.boxes);
  require.at_least("the number of the detector's surfaces", detector.surfaces.size(), 1);
  return {detector.surfaces, detector.boxes};
}

/// The last of the events' offsets, on the device.
inline const Index* checked_count(const Require& require, const Span<const Index, AnyMemory>& track_offsets) {
  require.bound("track_offsets", track_offsets);
  require.at_least("the number of track_offsets", track_offsets.size(), 1);
  return track_offsets.data() + track_offsets.size() - 1;
}

}  // namespace geo
}  // namespace reko::detail
