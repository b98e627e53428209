// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "support/formats/surfaces/detector_files.hpp"
#include "support/io/table.hpp"
#include "support/io/whole_table.hpp"

namespace surfaces {
namespace {
namespace surface_table {

// Vectors take three columns.
enum Column : std::uint8_t {
  kind,
  centre,
  u = 4,
  v = 7,
  x_over_x0 = 10,
  grams,
  number,
  radius,
  half_u,
  half_v,
  taper,
  r_min,
  r_max,
  z_over_a,
  excitation,
  shift,
  rotation = shift + 3,
  version = rotation + 3
};

constexpr int table_version = 1;
constexpr std::array<std::string_view, 3> kinds{"plane", "cylinder", "line"};

reko::Surface read_row(const common::CsvReader& table) {
  const auto value = [&](std::size_t column, float usual = 0) {
    return table.has(column) ? table.real(column) : usual;
  };
  const auto vector = [&](std::size_t first, bool is_optional = false) {
    const auto own = [&](std::size_t column) { return is_optional && !table.has(column) ? 0 : table.finite(column); };
    return reko::Vector3<float>{own(first), own(first + 1), own(first + 2)};
  };
  const auto* const named = std::ranges::find(kinds, common::lower_case(table.text(kind)));
  if (named == kinds.end()) table.fail(kind, "plane, cylinder or line");
  const reko::Vector3<float> own_u = vector(u), own_v = vector(v);
  if (std::abs(dot(own_u, own_u) - 1) + std::abs(dot(own_v, own_v) - 1) + std::abs(dot(own_u, own_v)) > 1e-3F)
    table.fail("u and v must be unit vectors at right angles, to 0.001");
  const reko::ThinMaterial<> usual;
  reko::Surface surface = reko::plane_surface(vector(centre), own_u, own_v,
                                              {value(half_u, reko::unbounded), value(half_v, reko::unbounded),
                                               value(taper), value(r_min), value(r_max, reko::unbounded)},
                                              {table.finite(x_over_x0), table.finite(grams),
                                               value(z_over_a, usual.z_over_a), value(excitation, usual.excitation)});
  surface.kind = static_cast<reko::SurfaceKind>(named - kinds.begin());
  surface.radius = value(radius);
  const reko::Alignment correction{vector(shift, true), vector(rotation, true)};
  if (dot(correction.rotation, correction.rotation) > 1) table.fail("the rotation must be at most 1 radian");
  surface = reko::aligned(surface, correction);
  if (const char* flaw = reko::flaw_of(surface)) table.fail(std::string("the surface is wrong: ") + flaw);
  return surface;
}

}  // namespace surface_table
}  // namespace

std::vector<reko::Surface> read_surfaces(const std::filesystem::path& file) {
  using namespace surface_table;
  std::vector<reko::Surface> all;
  common::read_whole_table(
      file, {"kind", "x", "y", "z", "u_x", "u_y", "u_z", "v_x", "v_y", "v_z", "x_over_x0", "grams"},
      {"surface", "radius", "half_u", "half_v", "taper", "r_min", "r_max", "z_over_a", "excitation", "shift_u",
       "shift_v", "shift_w", "rotation_u", "rotation_v", "rotation_w", "format_version"},
      reko::max_surfaces,
      [&](const common::CsvReader& table) {
        common::check_table_version(table, version, table_version);
        if (table.has(number) && static_cast<std::size_t>(table.whole(number)) != all.size())
          table.fail(number, common::number_text(all.size()) + ", since hits name a surface by its row, from 0");
        all.push_back(read_row(table));
      },
      false,
      {{centre, "mm"},
       {centre + 1, "mm"},
       {centre + 2, "mm"},
       {radius, "mm"},
       {half_u, "mm"},
       {half_v, "mm"},
       {r_min, "mm"},
       {r_max, "mm"},
       {shift, "mm"},
       {shift + 1, "mm"},
       {shift + 2, "mm"}});
  return all;
}

void write_surfaces(const std::filesystem::path& file, std::span<const reko::Surface> surfaces) {
  common::TableWriter table(
      file,
      "surface,kind,x,y,z,u_x,u_y,u_z,v_x,v_y,v_z,radius,half_u,half_v,taper,r_min,r_max,x_over_x0,"
      "grams,z_over_a,excitation,format_version");
  const auto bound = [](float value) { return value == reko::unbounded ? std::string() : common::number_text(value); };
  for (std::size_t row = 0; row < surfaces.size(); ++row) {
    const auto& [kind, place, radius, b, m] = surfaces[row];
    table.add_row(row, surface_table::kinds.at(static_cast<std::size_t>(kind)), place.centre.x, place.centre.y,
                  place.centre.z, place.u.x, place.u.y, place.u.z, place.v.x, place.v.y, place.v.z, radius,
                  bound(b.half_u), bound(b.half_v), b.taper, b.r_min, bound(b.r_max), m.x_over_x0, m.grams, m.z_over_a,
                  m.excitation, surface_table::table_version);
  }
  table.file().commit();
}

}  // namespace surfaces
