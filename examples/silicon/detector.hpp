// SPDX-License-Identifier: Apache-2.0
// From a table of modules to the library's surfaces, measurements and field. Units are mm and tesla.
#pragma once

#include <optional>
#include <reko/geometry/field_map.hpp>
#include <reko/geometry/surface.hpp>
#include <reko/kalman/measurements.hpp>
#include <span>
#include <vector>

namespace silicon {

using Point = reko::Vector3<float>;

/// A row of the table: a flat sensor, which is a rectangle or a trapezoid.
struct Module {
  int volume = 0, layer = 0, number = 0;  // its name in the tables of hits
  Point centre{}, u{}, v{};               // u and v are unit vectors
  float thickness = 0;
  float min_half_u = 0, max_half_u = 0, half_v = 0;  // the first is at -half_v
  float pitch_u = 0, pitch_v = 0;
  std::optional<float> x_over_x0{};           // with its supports. Without it, that follows from the thickness
  std::optional<float> error_u{}, error_v{};  // of a hit. Without them, the pitch over the root of 12
};

struct Pipe {
  float radius = 0, x_over_x0 = 0;
};

struct Detector {
  std::vector<Module> modules;
  std::vector<reko::Surface> surfaces;  // one for each module, and then the passive ones
  reko::FieldMap field;

  /// Of a hit at this point on that row of `modules`.
  [[nodiscard]] reko::Measurement measurement(reko::Index module, const Point& at) const;
};

reko::Surface surface_of(const Module& module);

/// Whether these are the modules of the TrackML challenge, in any order and with any left out.
bool is_trackml(std::span<const Module> modules);

/// Without a field, the modules must be TrackML's, and get its field, material and errors. Throws
/// std::invalid_argument otherwise.
Detector make_detector(std::vector<Module> modules, std::optional<reko::FieldMap> field, const Pipe& pipe);

/// The same everywhere, along z.
reko::FieldMap uniform_field(float bz);
reko::FieldMap trackml_field();

}  // namespace silicon
