// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/geometry.hpp"

#include <cmath>
#include <numbers>

#include <reko/cluster/strip_config.hpp>

#include "support/formats/cms/tables.hpp"
#include "support/io/table.hpp"

namespace cms {
namespace {

using Vector = std::array<float, 3>;

float dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector turned(const Vector& from, const Vector& towards, float angle) {
  const float c = std::cos(angle), s = std::sin(angle);
  return {c * from[0] + s * towards[0], c * from[1] + s * towards[1], c * from[2] + s * towards[2]};
}

/// The share of a full turn.
float turn_of(const Part& part, const Slot& slot) {
  const auto share = [](int index, float offset, int count) {
    return (static_cast<float>(index) + offset) / static_cast<float>(std::max(count, 1));
  };
  const float half_step = 0.5F * static_cast<float>(slot.face);
  if (part.subdetector != Subdetector::end_caps) return share(slot.around, half_step, part.around[slot.face]);
  const int on_both = part.around[0] + part.around[1];
  return share(slot.petal * on_both + slot.face * part.around[0] + slot.around, 0, 8 * on_both);
}

namespace sensor_table {

enum Column : std::uint8_t {
  id,
  x,
  across = x + 3,
  along = across + 3,
  pitch = along + 3,
  length,
  apex,
  shift,
  strips,
  version
};

Sensor read_sensor(const common::CsvReader& table) {
  const auto vector = [&](std::size_t first) {
    return Vector{table.finite(first), table.finite(first + 1), table.finite(first + 2)};
  };
  const auto or_zero = [&](Column column) { return table.has(column) ? table.finite(column) : 0; };
  const Sensor sensor{vector(x),
                      vector(across),
                      vector(along),
                      table.positive(pitch),
                      table.positive(length),
                      or_zero(apex),
                      or_zero(shift),
                      static_cast<int>(table.has(strips) ? table.whole(strips, 1, reko::max_module_strips)
                                                         : nominal_strips(module_id(table, id)))};
  constexpr float tolerance = 2e-3F;
  if (!(std::abs(dot(sensor.across, sensor.across) - 1) < tolerance &&
        std::abs(dot(sensor.along, sensor.along) - 1) < tolerance &&
        std::abs(dot(sensor.across, sensor.along)) < tolerance)) {
    table.fail("across and along must be unit vectors at right angles");
  }
  if (sensor.apex != 0 && std::abs(sensor.apex) <= sensor.length / 2) table.fail(apex, "0, or beyond the strips' ends");
  const float width = sensor.pitch * static_cast<float>(sensor.strips > 0 ? sensor.strips : max_strips);
  if (sensor.apex != 0 && width > 2 * std::abs(sensor.apex))
    table.fail(pitch, "in cm: this wedge would span over 2 rad");
  return sensor;
}

}  // namespace sensor_table
}  // namespace

std::optional<Sensor> approximate_sensor(ModuleId id) {
  constexpr float stereo_angle = 0.1F, tan_lorentz_angle = 0.025F * 3.8F;
  const Part* part = part_of(id);
  if (part == nullptr) return std::nullopt;
  const Slot slot = slot_of(*part, id);
  const float phi = 2 * std::numbers::pi_v<float> * turn_of(*part, slot);
  const Vector outwards{std::cos(phi), std::sin(phi), 0}, around{-std::sin(phi), std::cos(phi), 0};
  const float sign = slot.side == 1 ? 1.0F : -1.0F;
  const auto step = static_cast<float>(slot.along);
  // Faces, and the two sides of a stereo module, lie behind each other.
  const float depth =
      (part->around[1] > 0 ? 3 * static_cast<float>(slot.face) - 1.5F : 0) + (slot.stereo == 1 ? 0.3F : 0);

  Sensor sensor{{}, around, {0, 0, 1}, part->pitch, part->strip_length, 0, 0, part->strips};
  if (part->subdetector == Subdetector::inner_barrel || part->subdetector == Subdetector::outer_barrel) {
    const float radius = part->radius + depth;
    const float z = part->subdetector == Subdetector::inner_barrel
                        ? 22 * step + 5.5F + 11 * static_cast<float>(slot.face)
                        : 18 * step + 9;
    sensor.centre = {radius * outwards[0], radius * outwards[1], sign * z};
    sensor.lorentz_shift = -0.5F * part->thickness * tan_lorentz_angle / part->pitch;
  } else {
    const float z = part->subdetector == Subdetector::inner_disks ? 78 + 13 * step : 132 + 17 * step;
    sensor.centre = {part->radius * outwards[0], part->radius * outwards[1], sign * (z + depth)};
    sensor.along = outwards;
    sensor.apex = part->radius;
  }
  if (slot.stereo == 1) {
    sensor.across = turned(around, sensor.along, stereo_angle);
    sensor.along = turned(sensor.along, around, -stereo_angle);
  }
  return sensor;
}

Geometry::Geometry(const std::filesystem::path& file) : file_(file) {
  if (is_approximate()) return;
  read_table(
      file,
      {"det_id", "x", "y", "z", "across_x", "across_y", "across_z", "along_x", "along_y", "along_z", "pitch", "length"},
      {"apex", "lorentz_shift", "strips", "format_version"}, [&](const common::CsvReader& table) {
        require_version(table, sensor_table::version);
        if (!sensors_.emplace(module_id(table, sensor_table::id), sensor_table::read_sensor(table)).second) {
          table.fail(sensor_table::id, "listed once");
        }
      });
}

std::optional<Sensor> Geometry::sensor(ModuleId id) const {
  if (is_approximate()) return approximate_sensor(id);
  const auto found = sensors_.find(id);
  return found == sensors_.end() ? std::nullopt : std::optional(found->second);
}

void write_approximate_geometry(const std::filesystem::path& file, const std::vector<ModuleId>& modules) {
  common::TableWriter table(
      file,
      "# An approximate geometry, in cm. It is not that of CMS.\n"
      "det_id,x,y,z,across_x,across_y,across_z,along_x,along_y,along_z,pitch,length,apex,lorentz_shift,"
      "strips,format_version");
  for (const ModuleId module : modules) {
    const Sensor s = approximate_sensor(module).value_or(Sensor{});
    table.add_row(module, s.centre[0], s.centre[1], s.centre[2], s.across[0], s.across[1], s.across[2], s.along[0],
                  s.along[1], s.along[2], s.pitch, s.length, s.apex, s.lorentz_shift, s.strips, table_version);
  }
  table.file().commit();
}

}  // namespace cms
