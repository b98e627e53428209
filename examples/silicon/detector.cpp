// SPDX-License-Identifier: Apache-2.0
#include "silicon/detector.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace silicon {
namespace {

/// Gives a module of TrackML the material and errors that its row leaves open. They were fitted to the residuals and
/// pulls of events 1001 and 21000. In its simulation a barrel's supports scatter a steep track little more than an
/// upright one, so here they thin out along z. Pixels know their charge, which makes them finer than their pitch.
void calibrate_for_trackml(Module& module) {
  const bool is_barrel = std::abs(module.v.z) > 0.7F;
  const int kind = module.volume < 10 ? 0 : module.volume < 15 ? 1 : 2;  // pixels, short strips, long strips
  constexpr float barrel_supports[] = {0.0118F, 0.026F, 0.035F}, discs[] = {0.014F, 0.03F, 0.04F};
  const float slope = module.centre.z / (std::hypot(module.centre.x, module.centre.y) + 30);
  const float in_barrel = reko::silicon(module.thickness).x_over_x0 + barrel_supports[kind] / (1 + slope * slope);
  module.x_over_x0 = module.x_over_x0.value_or(is_barrel ? in_barrel : discs[kind]);
  if (kind > 0) return;
  module.error_u = module.error_u.value_or(module.pitch_u * (is_barrel ? 0.145F : 0.289F));
  module.error_v = module.error_v.value_or(module.pitch_v * (is_barrel ? 0.16F : 0.19F));
}

}  // namespace

reko::Measurement Detector::measurement(reko::Index module, const Point& at) const {
  const Module& own = modules[module];
  const reko::Placement<float>& place = surfaces[module].placement;
  const auto variance = [](const std::optional<float>& error, float pitch) {
    return error ? *error * *error : pitch * pitch / 12;
  };
  return {module,
          2,
          dot(at - place.centre, place.u),
          dot(at - place.centre, place.v),
          reko::Symmetric<float, 2>::diagonal({variance(own.error_u, own.pitch_u), variance(own.error_v, own.pitch_v)}),
          0};
}

reko::Surface surface_of(const Module& module) {
  constexpr float with_supports = 8;  // times the sensor's material
  const reko::Bounds bounds{(module.min_half_u + module.max_half_u) / 2, module.half_v,
                            (module.max_half_u - module.min_half_u) / (2 * module.half_v)};
  const float sensor = reko::silicon(1).x_over_x0;
  return reko::plane_surface(
      module.centre, module.u, module.v, bounds,
      reko::silicon(module.x_over_x0 ? *module.x_over_x0 / sensor : with_supports * module.thickness));
}

bool is_trackml(std::span<const Module> modules) {
  // Each of its barrels, by its name and the radius of its modules.
  struct Barrel {
    int volume, layer;
    float radius;
  };
  constexpr Barrel barrels[] = {{8, 2, 32},   {8, 4, 72},   {8, 6, 116},  {8, 8, 172},  {13, 2, 260},
                                {13, 4, 360}, {13, 6, 500}, {13, 8, 660}, {17, 2, 820}, {17, 4, 1020}};
  return std::ranges::count_if(barrels, [&](const Barrel& barrel) {
           return std::ranges::any_of(modules, [&](const Module& module) {
             return module.volume == barrel.volume && module.layer == barrel.layer &&
                    std::abs(std::hypot(module.centre.x, module.centre.y) - barrel.radius) < 4;
           });
         }) >= 7;
}

Detector make_detector(std::vector<Module> modules, std::optional<reko::FieldMap> field, const Pipe& pipe) {
  if (!field && !is_trackml(modules))
    throw std::invalid_argument("only TrackML's field is built in; give yours with --field FILE, or --set bz=TESLA");
  if (!field) std::ranges::for_each(modules, calibrate_for_trackml);
  Detector detector{std::move(modules), {}, field ? std::move(*field) : trackml_field()};
  for (const Module& module : detector.modules) detector.surfaces.push_back(surface_of(module));
  if (pipe.x_over_x0 > 0) detector.surfaces.push_back(reko::cylinder_surface(pipe.radius, 1e4F, {pipe.x_over_x0}));
  return detector;
}

reko::FieldMap uniform_field(float bz) {
  constexpr float far = 1e5F;
  const Point b{0, 0, bz};
  const reko::FieldPoint corners[] = {{{0, 0, -far}, b}, {{0, 0, far}, b}, {{far, 0, -far}, b}, {{far, 0, far}, b}};
  return {reko::GridKind::rz, corners};
}

/// The challenge has published no map. This solenoid was fitted to the particles of events 1001 and 21000. Its axis is
/// parallel to the beam, but not on it.
reko::FieldMap trackml_field() {
  constexpr double axis_x = -146, axis_y = -147, half_length = 2750;
  constexpr double on_axis[] = {2.002, -0.032, -0.635, -0.288, -0.64, 0.2, 0.222};  // for powers of z / half_length
  constexpr double off_axis[] = {0.01, 0.07, 0.73, -0.155, -0.771, 0, 0};           // times (r / 1 m)^2
  std::vector<reko::FieldPoint> points;
  for (int x = -1400; x <= 1400; x += 200) {
    for (int y = -1400; y <= 1400; y += 200) {
      for (int z = -3400; z <= 3400; z += 100) {
        const double dx = x - axis_x, dy = y - axis_y, r2 = (dx * dx + dy * dy) / 1e6, s = z / half_length;
        double bz = 0, radial = 0;  // the second is Br / r, which leaves no divergence
        for (int k = 0; k < 7; ++k) {
          bz += (on_axis[k] + r2 * off_axis[k]) * std::pow(s, k);
          radial -= k * (on_axis[k] / 2 + r2 * off_axis[k] / 4) * std::pow(s, std::max(k - 1, 0)) / half_length;
        }
        const auto single = [](double a, double b, double c) {
          return Point{static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)};
        };
        points.push_back({single(x, y, z), single(radial * dx, radial * dy, bz)});
      }
    }
  }
  return {reko::GridKind::xyz, points};
}

}  // namespace silicon
