// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "support/io/bytes.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace lhcb {
namespace {

using Placement = std::array<float, 12>;
using Padding = std::array<float, 4>;  // follows each placement in the file, and may hold anything

constexpr std::size_t file_bytes = sizeof(Geometry) + sensor_count * sizeof(Padding);
// Since 2019 a file also has the modules' z, and five lengths, but no padding. A mask of missing modules may end it.
constexpr std::size_t counted_file_bytes = sizeof(Geometry) + module_count * sizeof(float) + 5 * sizeof(std::uint64_t);

constexpr double pixel_size = 0.055;
constexpr double wide_pixel_size = 2.5 * pixel_size;  // the two columns that span each gap between chips
constexpr std::size_t chip_columns = 256;
constexpr double half_station_spacing = 12.5;
constexpr double sensor_offset = 0.581;  // in z, either side of the module

constexpr std::array<double, pair_count> even_module_z{
    -287.5, -262.5, -237.5, -212.5, -137.5, -62.5, -37.5, -12.5, 12.5,  37.5,  62.5,  87.5,  112.5,
    137.5,  162.5,  187.5,  212.5,  237.5,  262.5, 312.5, 387.5, 487.5, 587.5, 637.5, 687.5, 737.5};

/// A vector along the detector's diagonals: a = (x + y) / sqrt 2 and b = (y - x) / sqrt 2.
struct Diagonal {
  double a, b;
};

struct SensorLayout {
  Diagonal corner, along_columns, along_rows;
  double side;  // of the module in z
};

/// An even module is an L of four sensors, 5.1 mm from the beam. An odd one is the same, turned half round the beam.
constexpr std::array<SensorLayout, sensors_per_module> even_module{{
    {{-19.18, -37.47}, {0, 1}, {1, 0}, -1},
    {{-33.15, 4.1}, {0, -1}, {1, 0}, 1},
    {{5.1, 19.18}, {-1, 0}, {0, -1}, 1},
    {{-37.47, 33.15}, {1, 0}, {0, -1}, -1},
}};

double column_width(std::size_t column) {
  const std::size_t in_chip = column % chip_columns;
  const bool at_gap = (in_chip == 0 && column > 0) || (in_chip == chip_columns - 1 && column < sensor_columns - 1);
  return at_gap ? wide_pixel_size : pixel_size;
}

Placement nominal_placement(std::size_t sensor) {
  const std::size_t module = sensor / sensors_per_module;
  const bool odd = module % 2 == 1;
  const SensorLayout& layout = even_module.at(sensor % sensors_per_module);
  const double scale = (odd ? -1 : 1) / std::numbers::sqrt2;
  const auto x = [&](Diagonal d) { return static_cast<float>(scale * (d.a - d.b)); };
  const auto y = [&](Diagonal d) { return static_cast<float>(scale * (d.a + d.b)); };
  const double z = even_module_z.at(module / 2) + (odd ? half_station_spacing : 0) + layout.side * sensor_offset;
  const Diagonal u = layout.along_columns;
  const Diagonal v = layout.along_rows;
  const auto normal = static_cast<float>(layout.side);
  return {x(u), x(v), 0, y(u), y(v), 0, 0, 0, normal, x(layout.corner), y(layout.corner), static_cast<float>(z)};
}

template <class Values>
bool all_finite(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); });
}

}  // namespace

Geometry built_in_geometry() {
  Geometry geometry;
  double edge = 0;
  for (std::size_t column = 0; column < sensor_columns; ++column) {
    const double width = column_width(column);
    const double next_width = column + 1 < sensor_columns ? column_width(column + 1) : width;
    geometry.column_centre.at(column) = static_cast<float>(edge + width / 2);
    geometry.column_pitch.at(column) = static_cast<float>((width + next_width) / 2);  // from centre to next centre
    edge += width;
  }
  for (std::size_t sensor = 0; sensor < sensor_count; ++sensor) {
    geometry.placement.at(sensor) = nominal_placement(sensor);
  }
  return geometry;
}

Geometry read_geometry(const std::filesystem::path& file) {
  const std::string bytes = common::read_whole_file(file);
  const bool is_counted = bytes.size() == counted_file_bytes || bytes.size() == counted_file_bytes + 4 ||
                          bytes.size() == counted_file_bytes + 8;
  if (!is_counted && bytes.size() != file_bytes) {
    throw common::InputError(file, "not a VELO geometry: it has " + std::to_string(bytes.size()) + " bytes, not " +
                                       std::to_string(counted_file_bytes) + ", 4 or 8 more, or " +
                                       std::to_string(file_bytes));
  }
  common::ByteReader reader(bytes);
  const auto expect_count = [&](std::uint64_t count, const char* what) {
    const std::size_t place = reader.position();
    if (is_counted && reader.read<std::uint64_t>() != count) {
      throw common::InputError(
          file, "at byte " + std::to_string(place) + ": a VELO geometry has " + std::to_string(count) + " " + what);
    }
  };
  Geometry geometry;
  expect_count(module_count, "modules");
  if (is_counted) reader.take(module_count * sizeof(float));
  expect_count(sensor_columns, "column centres");
  geometry.column_centre = reader.read<decltype(geometry.column_centre)>();
  expect_count(sensor_columns, "pitches");
  geometry.column_pitch = reader.read<decltype(geometry.column_pitch)>();
  expect_count(sensor_count, "sensors");
  expect_count(Placement{}.size(), "numbers for a sensor");
  if (!all_finite(geometry.column_centre) || !all_finite(geometry.column_pitch) ||
      *std::min_element(geometry.column_pitch.begin(), geometry.column_pitch.end()) <= 0) {
    throw common::InputError(file, "a column's centre is not finite, or its pitch is not positive");
  }
  for (std::size_t sensor = 0; sensor < sensor_count; ++sensor) {
    geometry.placement.at(sensor) = reader.read<Placement>();
    if (!is_counted) reader.take(sizeof(Padding));
    if (!all_finite(geometry.placement.at(sensor))) {
      throw common::InputError(file, "the placement of sensor " + std::to_string(sensor) + " is not finite");
    }
  }
  return geometry;
}

std::string encode_geometry(const Geometry& geometry) {
  std::string bytes;
  common::append_value(bytes, geometry.column_centre);
  common::append_value(bytes, geometry.column_pitch);
  for (const Placement& placement : geometry.placement) {
    common::append_value(bytes, placement);
    common::append_value(bytes, Padding{});
  }
  return bytes;
}

}  // namespace lhcb
