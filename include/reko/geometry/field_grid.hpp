// SPDX-License-Identifier: Apache-2.0
// A field map in the form that kernels read.
#pragma once

#include <reko/core/detail/pack_records.hpp>
#include <reko/core/workspace.hpp>
#include <reko/geometry/field_map.hpp>
#include <reko/math/field.hpp>

namespace reko {
namespace detail {

/// A field at a point, and its derivatives by x, y and z.
template <class Real>
struct FieldReading {
  Vector3<Real> b;
  Vector3<Real> by[3];
  MaskOf<Real> is_known;  ///< if not, b is some finite field nearby
};

template <class Real>
struct GridCell {
  Ints<lanes_of<Real>> index;
  Real share;  ///< of the way to the next node
  MaskOf<Real> is_inside;

  KOKKOS_FORCEINLINE_FUNCTION GridCell(const GridAxis& axis, Real value) {
    const Real place = (value - axis.first) * reciprocal(ScalarOf<Real>{axis.spacing});
    const Real within = lesser(greater(place, Real{}), as<Real>(axis.count - 1));
    index = convert<Ints<lanes_of<Real>>>(lesser(within, as<Real>(axis.count - 2)));
    share = within - convert<Real>(index);
    is_inside = magnitude(place - within) < 0.01F;
  }
};

}  // namespace detail

/// A FieldMap in memory that the caller owns. It is linear between its points.
template <class Memory>
struct FieldGrid {
  Span<const detail::GridNode<float>, Memory> nodes;  ///< a copy of the map's
  GridShape shape;
  float scale = 1;               ///< -1 reverses the magnet
  bool is_zero_outside = false;  ///< if not, the field there is unknown, and a track that goes there fails

  /// NaN where the field is unknown.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION FieldVector<Real> operator()(Real x, Real y, Real z) const {
    const detail::FieldReading<Real> own = read(Vector3<Real>{x, y, z});
    const Real unknown = detail::as<Real>(Kokkos::Experimental::quiet_NaN_v<float>);
    return {own.is_known ? own.b.x : unknown, own.is_known ? own.b.y : unknown, own.is_known ? own.b.z : unknown};
  }

  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::FieldReading<Real> read(const Vector3<Real>& at) const {
    using namespace detail;
    const bool is_rz = shape.kind == GridKind::rz;
    const Real r = is_rz ? square_root(at.x * at.x + at.y * at.y + 1e-6F) : at.x;
    const GridCell<Real> i(shape.x, r), k(shape.z, at.z);
    const int next_x = shape.y.count * shape.z.count;
    auto is_inside = both(i.is_inside, k.is_inside);
    auto node = i.index * next_x + k.index;
    FieldReading<Real> own{};
    if (is_rz) {
      own = on_face(node, next_x, i.share, k.share);
    } else {
      const GridCell<Real> j(shape.y, at.y);
      is_inside = both(is_inside, j.is_inside);
      node += j.index * shape.z.count;
      const FieldReading<Real> low = on_face(node, next_x, i.share, k.share);
      const FieldReading<Real> high = on_face(node + shape.z.count, next_x, i.share, k.share);
      own.by[1] = as<Real>(reciprocal(shape.y.spacing)) * (high.b - low.b);
      own.b = low.b + j.share * (high.b - low.b);
      own.by[0] = low.by[0] + j.share * (high.by[0] - low.by[0]);
      own.by[2] = low.by[2] + j.share * (high.by[2] - low.by[2]);
    }
    if (is_rz) {
      const Real per_r = reciprocal(r), c = at.x * per_r, s = at.y * per_r;
      const auto turned = [&](const Vector3<Real>& a) {
        return Vector3<Real>{c * a.x - s * a.y, s * a.x + c * a.y, a.z};
      };
      own.b = turned(own.b);
      const Vector3<Real> outwards = turned(own.by[0]), around{-per_r * own.b.y, per_r * own.b.x, Real{}};
      own.by[0] = c * outwards - s * around;
      own.by[1] = s * outwards + c * around;
      own.by[2] = turned(own.by[2]);
    }
    const Real factor = is_inside ? as<Real>(scale) : as<Real>(is_zero_outside ? 0 : scale);
    return {factor * own.b,
            {factor * own.by[0], factor * own.by[1], factor * own.by[2]},
            is_zero_outside ? Real{} == Real{} : is_inside};
  }

  /// Within a cell's face of fixed y.
  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::FieldReading<Real> on_face(
      const detail::Ints<detail::lanes_of<Real>>& node, int next_x, Real share_x, Real share_z) const {
    const auto at = [&](int offset) { return detail::gather_records<Real>(nodes.data() + offset, node).field; };
    const Vector3<Real> low = at(0), high = at(next_x), low_rise = at(1) - low, high_rise = at(next_x + 1) - high;
    const Vector3<Real> first = low + share_z * low_rise, across = high + share_z * high_rise - first;
    const Vector3<Real> along = low_rise + share_x * (high_rise - low_rise);
    return {first + share_x * across,
            {detail::as<Real>(detail::reciprocal(shape.x.spacing)) * across, Vector3<Real>{},
             detail::as<Real>(detail::reciprocal(shape.z.spacing)) * along},
            detail::MaskOf<Real>{}};
  }
};

/// Cuts a map's grid, and fills it as DetectorBuilder::cut() does.
template <class Memory>
FieldGrid<Memory> cut_grid(Carver<Memory>& carver, const FieldMap& map) {
  const auto nodes = carver.template span<detail::GridNode<float>>(map.nodes().size());
  if (Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible && carver.fits())
    std::ranges::copy(map.nodes(), nodes.data());
  return {nodes, map.shape()};
}

}  // namespace reko
