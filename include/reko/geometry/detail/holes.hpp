// SPDX-License-Identifier: Apache-2.0
// Finds the first material that a track crosses within one step.
#pragma once

#include <reko/core/detail/pack_memory.hpp>
#include <reko/geometry/detail/planes.hpp>
#include <reko/geometry/detector.hpp>

namespace reko::detail::geo {

/// mm along a track. Surfaces that are closer than this count as one, with the material of all.
inline constexpr float same_place = 0.02F;

template <class Real>
struct Hole {
  IntsOf<Real> surface = broadcast<lanes_of<Real>>(-1);  ///< negative for none
  IntsOf<Real> count{};                                  ///< of the surfaces at that place
  Real sense{}, distance = as<Real>(unbounded);
  ThinMaterial<Real> material;
};

/// The points from `start` to start + 1 / per_chord, those within `margin` of them, and their range of radii.
template <class Real>
struct Sweep {
  Real start[3], per_chord[3], margin, r_low, r_high;

  /// For W of a node's children from `child` on, or for one child and all lanes of the sweep.
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto touches(const BoxNode& node, int child) const {
    const auto apart = greater(load<W>(node.low[3] + child) - r_high, r_low - load<W>(node.high[3] + child));
    std::remove_const_t<decltype(apart)> first{}, last = first + 1;  // the part of the sweep that is within the box
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      const auto a = (load<W>(node.low[k] + child) - (start[k] + margin)) * per_chord[k];
      const auto b = (load<W>(node.high[k] + child) - (start[k] - margin)) * per_chord[k];
      first = greater(lesser(a, b), first);
      last = lesser(greater(a, b), last);
    }
    return greater(first - last, apart) <= 0;
  }
};

/// Lists the surfaces whose boxes one sweep touches.
template <int W>
class BoxWalk {
 public:
  KOKKOS_FORCEINLINE_FUNCTION void start(const BoxNode* tree, const Sweep<float>& sweep) {
    sweep_ = sweep;
    depth_ = -1;
    enter(tree, 0);
  }

  /// Negative after the last.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t next(const BoxNode* tree) {
    while (depth_ >= 0) {
      const unsigned left = left_[depth_];
      const std::int32_t child =
          tree[nodes_[depth_]].child[Kokkos::Experimental::countr_zero_builtin(left) % BoxNode::width];
      left_[depth_] = left & (left - 1);
      depth_ -= left_[depth_] == 0 ? 1 : 0;
      if (child < 0) return ~child;
      enter(tree, child);
    }
    return -1;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void enter(const BoxNode* tree, std::int32_t number) {
    const BoxNode& node = tree[number];
    unsigned touched = 0;
    for (int i = 0; i < BoxNode::width; i += W) touched |= lane_bits(sweep_.template touches<W>(node, i)) << i;
    nodes_[depth_ + 1] = number;
    left_[depth_ + 1] = touched;
    depth_ += touched != 0 ? 1 : 0;
  }

  Sweep<float> sweep_;
  int depth_;
  std::int32_t nodes_[BoxNode::max_depth];
  unsigned left_[BoxNode::max_depth];  // a bit for each child that is still to be visited
};

/// A step, as the parabola through its two ends.
template <class Real>
class HoleSearch {
 public:
  /// `path` is negative against the flight.
  KOKKOS_FORCEINLINE_FUNCTION HoleSearch(const Ray<Real>& start, const Ray<Real>& end, Real path)
      : start_(start),
        end_(end),
        chord_(end.point - start.point),
        bow_(path / 2 * (start.direction - end.direction)),
        path_(path) {}

  /// is_own(surface, sense, mask) gives the lanes of the mask whose tracks are to pass over that crossing.
  template <class IsOwn>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Hole<Real> first(const Detector<AnyMemory>& detector,
                                                             const MaskOf<Real>& wanted, const IsOwn& is_own) const {
    const Vector3<Real>&a = start_.point, &b = end_.point;
    const Real margin = square_root(dot(bow_, bow_)) * 0.3F;
    const Real across2 = chord_.x * chord_.x + chord_.y * chord_.y + 1e-20F;
    const Real share = lesser(greater(-(a.x * chord_.x + a.y * chord_.y) * reciprocal(across2), Real{}), as<Real>(1));
    const Vector3<Real> nearest = a + share * chord_;
    const auto r2 = [](const Vector3<Real>& p) { return p.x * p.x + p.y * p.y; };
    const auto per = [](Real length) { return reciprocal(magnitude(length) > 1e-6F ? length : as<Real>(1e-6F)); };
    const Sweep<Real> sweep{{a.x, a.y, a.z},
                            {per(chord_.x), per(chord_.y), per(chord_.z)},
                            margin,
                            square_root(r2(nearest)) - margin,
                            lesser(square_root(greater(r2(a), r2(b))) + margin, as<Real>(1e30F))};

    constexpr int W = lanes_of<Real>;
    Hole<Real> hole;
    if (W > 1 && detector.boxes.size() <= 12) {  // the lanes share most of so few surfaces
      for (Index n = 0; n < detector.boxes.size(); ++n) {
        for (int i = 0; i < BoxNode::width; ++i) {
          const BoxNode& node = detector.boxes[n];
          if (node.child[i] >= 0) continue;
          const MaskOf<Real> near = both(wanted, sweep.template touches<1>(node, i));
          if (anywhere(near)) visit(detector.surfaces, ~node.child[i], near, is_own, hole);
        }
      }
      return hole;
    }
    // Each lane walks the tree alone, and all then try their next surfaces together.
    BoxWalk<(W < BoxNode::width ? W : BoxNode::width)> walks[W];
    for_each_lane(wanted, [&](int l) {
      Sweep<float> own;
      for (int i = 0; i < members_of<float, Sweep<float>>; ++i)
        set_member(own, i, static_cast<float>(lane(member<Real>(sweep, i), l)));
      walks[l].start(detector.boxes.data(), own);
    });
    for (MaskOf<Real> going = wanted;;) {
      IntsOf<Real> rows = broadcast<W>(-1);
      for_each_lane(going, [&](int l) { set_lane(rows, l, walks[l].next(detector.boxes.data())); });
      going = rows >= 0;
      if (!anywhere(going)) return hole;
      visit(detector.surfaces, greater(rows, IntsOf<Real>{}), going, is_own, hole);
    }
  }

 private:
  /// `row` is one for all lanes, or one for each.
  template <class Rows, class IsOwn>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const SurfaceFields<ConstPointer>& surfaces, const Rows& row,
                                         const MaskOf<Real>& near, const IsOwn& is_own, Hole<Real>& hole) const {
    const IntsOf<Real> rows = row + IntsOf<Real>{};
    const Shape<Real> shape = [&] {
      if constexpr (std::is_same_v<Rows, IntsOf<Real>>) {
        return shape_of<Real>(surfaces, row);
      } else {
        return shape_of<Real>(surfaces.kind[row], surfaces.placement[row], surfaces.radius[row]);
      }
    }();
    // Signs at the ends decide, so that a crossing belongs to just one of two steps that share an end.
    const Gap<Real> first = shape.gap(start_);
    const Real last = shape.gap(end_).value, slope = first.slope * path_;
    const Gap<Real> gap{first.value, slope, 2 * (last - first.value - slope)};
    const auto changes = (first.value > 0) != (last > 0);
    const auto dips =
        both(both(slope * gap.value < 0, slope * (slope + gap.bend) < 0), slope * slope > 2 * gap.value * gap.bend);
    REKO_DETAIL_KEEP_LOOP
    for (int side = -1; side < 2; side += 2) {
      const Real rise = as<Real>(side), sense = rise * sign_of(path_);
      auto crosses = both(near, changes ? last * rise > gap.value * rise : dips);
      crosses = both(crosses, either(!shape.is_line(), sense > 0));
      if (!anywhere(crosses)) continue;
      crosses = both(crosses, !is_own(rows, sense, crosses, false));
      if (!anywhere(crosses)) continue;
      const Real share = lesser(greater(gap.root(rise), Real{}), as<Real>(1)), distance = share * magnitude(path_);
      crosses = both(crosses, distance < hole.distance + same_place);
      crosses = is_within(shape, surfaces.bounds, rows, share, crosses);
      if (!anywhere(crosses)) continue;
      crosses = both(crosses, !is_own(rows, sense, crosses, true));
      const auto is_first = both(crosses, distance < hole.distance - same_place);
      const ThinMaterial<Real> own = gather_records<Real>(surfaces.material, rows);
      assign_where<Real>(is_first, hole.material, ThinMaterial<Real>{{}, {}, own.z_over_a, own.excitation});
      hole.material.x_over_x0 += crosses ? own.x_over_x0 : Real{};
      hole.material.grams += crosses ? own.grams : Real{};
      hole.count = is_first ? 1 : crosses ? hole.count + 1 : hole.count;
      hole.surface = is_first ? rows : hole.surface;
      hole.sense = is_first ? sense : hole.sense;
      hole.distance = is_first ? distance : hole.distance;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_within(const Shape<Real>& shape, const Bounds* all,
                                                                   const IntsOf<Real>& rows, Real share,
                                                                   const MaskOf<Real>& wanted) const {
    const Ray<Real> ray{start_.point + share * (chord_ + (1 - share) * bow_),
                        sign_of(path_) * (chord_ + (1 - 2 * share) * bow_)};
    const Real angle = shape.angle_at(ray);
    const TrackParameters<Real> x = meet(shape.plane(angle), angle, ray, Real{}).x;
    const Real u = x.u + shape.cylinder_radius() * angle, r = square_root(u * u + x.v * x.v);
    MaskOf<Real> within{};
    for_each_lane(wanted, [&](int l) {
      const Bounds& bounds = all[lane(rows, l)];
      const auto v = lane(x.v, l), beyond = greater(magnitude(lane(u, l)) - (bounds.half_u + bounds.taper * v),
                                                    magnitude(v) - bounds.half_v);
      if (greater(beyond, greater(bounds.r_min - lane(r, l), lane(r, l) - bounds.r_max)) <= 0) set_lane(within, l, -1);
    });
    return within;
  }

  Ray<Real> start_, end_;
  Vector3<Real> chord_, bow_;
  Real path_;
};

}  // namespace reko::detail::geo
