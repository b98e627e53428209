// SPDX-License-Identifier: Apache-2.0
// A field map on the host, from the points of a regular grid. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <reko/math/vector3.hpp>

namespace reko {

/// A point of a map, in mm and tesla. In an r-z map x is the radius and y is 0, so the field's x is Br and its y Bphi.
struct FieldPoint {
  Vector3<float> position, field;
};

/// A point that does not belong in its map, or next to which one is missing.
class FieldMapError : public std::invalid_argument {
 public:
  FieldMapError(std::size_t own_point, const std::string& own_cause)
      : std::invalid_argument("reko::FieldMap: point " + std::to_string(own_point) + ": " + own_cause),
        point(own_point),
        cause(own_cause) {}

  std::size_t point;  ///< counted from 0
  std::string cause;
};

enum class GridKind : std::uint8_t { xyz, rz };

/// Evenly spaced values of one coordinate.
struct GridAxis {
  float first = 0, spacing = 1;
  int count = 1;
};

struct GridShape {
  GridKind kind = GridKind::xyz;
  GridAxis x{}, y{}, z{};
  float max_step = 0;  ///< mm: the longest step within which no feature of the field can hide
};

namespace detail {

template <class Real>
struct alignas(std::max<std::size_t>(alignof(Real), 16)) GridNode {
  Vector3<Real> field;
  Real unused;
};

}  // namespace detail

inline constexpr std::size_t max_field_points = std::size_t{1} << 27U;

/// Owns the values of a grid. z runs fastest, then y.
class FieldMap {
 public:
  /// The points may come in any order. Throws FieldMapError unless they are each point of a regular grid, once.
  FieldMap(GridKind kind, std::span<const FieldPoint> points) {
    if (points.empty() || points.size() > max_field_points) throw FieldMapError(0, "a map has 1 to 2^27 points");
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& [at, b] = points[i];
      if (!(dot(at, at) <= 1e12F)) throw FieldMapError(i, "the position must be within 1e6 mm");
      if (!(dot(b, b) <= 2500)) throw FieldMapError(i, "the field must be within 50 tesla; is it in gauss?");
      if (kind == GridKind::rz && (at.x < 0 || at.y != 0)) throw FieldMapError(i, "r must be at least 0, and y be 0");
    }
    shape_ = {kind, axis_of(points, &Vector3<float>::x, kind == GridKind::rz ? "r" : "x"),
              kind == GridKind::rz ? GridAxis{} : axis_of(points, &Vector3<float>::y, "y"),
              axis_of(points, &Vector3<float>::z, "z")};
    fill(points);
    shape_.max_step =
        std::min({step_along(shape_.x, index(1, 0, 0)), step_along(shape_.y, index(0, 1, 0)), step_along(shape_.z, 1)});
  }

  [[nodiscard]] const GridShape& shape() const { return shape_; }
  [[nodiscard]] std::span<const detail::GridNode<float>> nodes() const { return nodes_; }
  /// Of that node.
  [[nodiscard]] FieldPoint point(std::size_t node) const {
    const auto at = [node](const GridAxis& axis, std::size_t stride) {
      return axis.first + axis.spacing * static_cast<float>(node / stride % axis.count);
    };
    return {{at(shape_.x, index(1, 0, 0)), at(shape_.y, index(0, 1, 0)), at(shape_.z, 1)}, nodes_[node].field};
  }

 private:
  static constexpr float slack = 0.01F;  // of a spacing

  static GridAxis axis_of(std::span<const FieldPoint> points, float Vector3<float>::*coordinate,
                          const std::string& name) {
    std::vector<float> values;
    for (const FieldPoint& point : points) {
      if (values.empty() || values.back() != point.position.*coordinate) values.push_back(point.position.*coordinate);
    }
    std::ranges::sort(values);
    const float length = values.back() - values.front();
    values.erase(std::ranges::unique(values, [&](float a, float b) { return b - a <= 1e-5F * length; }).begin(),
                 values.end());
    if (values.size() < 2) throw FieldMapError(0, "all points have the same " + name);
    std::vector<float> gaps;
    for (std::size_t i = 1; i < values.size(); ++i) gaps.push_back(values[i] - values[i - 1]);
    std::ranges::sort(gaps);
    const float usual = gaps[gaps.size() / 2];
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (std::abs(values[i] - values[i - 1] - usual) <= slack * usual) continue;
      const auto count = [&](float value) {
        return std::ranges::count(points, value, [&](const FieldPoint& point) { return point.position.*coordinate; });
      };
      const float odd = count(values[i - 1]) < count(values[i]) ? values[i - 1] : values[i];
      const auto at =
          std::ranges::find(points, odd, [&](const FieldPoint& point) { return point.position.*coordinate; });
      throw FieldMapError(at - points.begin(), "its " + name + " breaks the even spacing of the grid");
    }
    return {values.front(), length / static_cast<float>(gaps.size()), static_cast<int>(values.size())};
  }

  [[nodiscard]] std::size_t index(std::size_t i, std::size_t j, std::size_t k) const {
    return (i * shape_.y.count + j) * shape_.z.count + k;
  }

  void fill(std::span<const FieldPoint> points) {
    std::vector<std::pair<std::size_t, std::size_t>> order;  // each point's place in the grid, and its number
    order.reserve(points.size());
    for (const FieldPoint& point : points) {
      const auto place = [&](const GridAxis& axis, float value) {
        const float own = (value - axis.first) / axis.spacing;
        if (std::abs(own - std::round(own)) > 5 * slack) throw FieldMapError(order.size(), "it lies off the grid");
        return static_cast<std::size_t>(std::lround(own));
      };
      const auto& [x, y, z] = point.position;
      order.emplace_back(index(place(shape_.x, x), place(shape_.y, y), place(shape_.z, z)), order.size());
    }
    std::ranges::sort(order);
    nodes_.reserve(points.size());
    for (const auto& [place, number] : order) {
      if (place < nodes_.size()) throw FieldMapError(number, "an earlier point has the same position");
      if (place > nodes_.size()) throw FieldMapError(number, "the grid lacks the point before it in x, y and z");
      nodes_.push_back({points[number].field, 0});
    }
    if (nodes_.size() < index(shape_.x.count, 0, 0))
      throw FieldMapError(order.back().second, "the grid lacks the points after it; is the map cut short?");
  }

  /// A step reads the field every half of its length. Between two readings h apart, a bump of curvature c hides an
  /// integral of c h^3 / 12.
  [[nodiscard]] float step_along(const GridAxis& axis, std::size_t stride) const {
    constexpr float hidden = 1;  // T mm
    if (axis.count < 2) return 1e6F;
    float bend2 = 1e-20F;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (i / stride % axis.count + 2 >= static_cast<std::size_t>(axis.count)) continue;
      const Vector3<float> bend = nodes_[i].field + nodes_[i + 2 * stride].field - 2 * nodes_[i + stride].field;
      bend2 = std::max(bend2, dot(bend, bend));
    }
    const float smooth = 2 * std::cbrt(12 * hidden * axis.spacing * axis.spacing / std::sqrt(bend2));
    return std::min(std::max(smooth, 2 * axis.spacing), axis.spacing * static_cast<float>(axis.count - 1));
  }

  GridShape shape_;
  std::vector<detail::GridNode<float>> nodes_;
};

}  // namespace reko
