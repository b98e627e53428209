// SPDX-License-Identifier: Apache-2.0
// The columns that the VELO's pipeline takes and returns.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include <reko/cluster/hits.hpp>
#include <reko/cluster/pixel_geometry.hpp>
#include <reko/core.hpp>
#include <reko/find/phi_sectors.hpp>
#include <reko/find/pieces.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/raw/super_pixel_banks.hpp>
#include <reko/vertex/beam_line.hpp>
#include <reko/vertex/primary_vertices.hpp>

#include "lhcb/dead_map.hpp"
#include "lhcb/detector.hpp"
#include "lhcb/finders.hpp"

namespace lhcb {

template <class Memory>
struct Detector {
  reko::Columns<reko::SensorFields, Memory> sensors;
  reko::Columns<reko::PixelColumnFields, Memory> columns;
  reko::Span<float, Memory> pair_z;
  reko::Span<reko::PhiSectors, Memory> dead;
};

template <class Memory>
Detector<Memory> cut_detector(reko::Carver<Memory>& carver) {
  return {carver.template columns<reko::SensorFields>(sensor_count),
          carver.template columns<reko::PixelColumnFields>(sensor_columns), carver.template span<float>(pair_count),
          carver.template span<reko::PhiSectors>(pair_count)};
}

/// The sectors that a sensor covers, seen from the beam. It lies askew, so a box around it would cover too many.
inline reko::PhiSectors sectors_of_sensor(const Geometry& geometry, std::size_t sensor, const reko::BeamLine& beam) {
  constexpr float pi = std::numbers::pi_v<float>, width = sensor_rows * row_pitch;
  const float length = geometry.column_centre.back() + geometry.column_pitch.back() / 2;
  const auto azimuth = [&t = geometry.placement[sensor], &beam](float u, float v) {
    const float z = t[11] + t[6] * u + t[7] * v;
    return std::atan2(t[10] + t[3] * u + t[4] * v - beam.y_at(z), t[9] + t[0] * u + t[1] * v - beam.x_at(z));
  };
  const float middle = azimuth(length / 2, width / 2);
  const auto turn = [&](float u, float v) { return std::remainder(azimuth(u, v) - middle, 2 * pi); };
  const auto [least, most] = std::minmax({turn(0, 0), turn(length, 0), turn(0, width), turn(length, width)});
  return most - least < pi ? reko::phi_sectors_between(middle + least, middle + most) : reko::all_phi_sectors;
}

/// The kernels get x and y less the beam's.
template <class Memory>
void pack_detector(const Geometry& geometry, const Detector<Memory>& detector, const reko::BeamLine& beam = {},
                   const DeadMap& dead = {}) {
  constexpr std::size_t sensors_in_pair = sensor_count / pair_count;
  std::fill_n(detector.pair_z.data(), pair_count, 0.0F);
  std::fill_n(detector.dead.data(), pair_count, reko::PhiSectors{});
  for (std::size_t sensor = 0; sensor < sensor_count; ++sensor) {
    const auto& t = geometry.placement[sensor];
    const auto pair = static_cast<std::uint32_t>(sensor / sensors_in_pair);
    detector.sensors.set_row(
        sensor, {t[9] - beam.x_at(t[11]), t[10] - beam.y_at(t[11]), t[11], t[0] - beam.tx * t[6], t[3] - beam.ty * t[6],
                 t[6], t[1] - beam.tx * t[7], t[4] - beam.ty * t[7], t[7], pair});
    detector.pair_z[pair] += t[11] / sensors_in_pair;
    if (dead.sensors[sensor]) detector.dead[pair] |= sectors_of_sensor(geometry, sensor, beam);
  }
  std::ranges::copy(geometry.column_centre, detector.columns.centre);
  std::ranges::copy(geometry.column_pitch, detector.columns.pitch);
}

/// Banks or hits; the other kind is empty.
template <class Memory>
struct Input {
  reko::Ragged<reko::BankFields, Memory> banks{};
  reko::Span<reko::Index, Memory> word_offsets{};
  reko::Span<std::uint32_t, Memory> words{};
  reko::Ragged<reko::HitFields, Memory> hits{};
  bool retina = false;  // the banks have clusters, not super-pixels

  [[nodiscard]] bool is_raw() const { return word_offsets.size() > 0; }
};

/// Empty if the finder does not run.
template <class Memory>
struct FinderOutput {
  reko::Status<Memory> status;
  reko::Span<reko::Index, Memory> seed_counts;
  reko::PrimaryVertices<Memory> vertices;
};

template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::Ragged<reko::HitFields, Memory> clusters;  // of banks; without details, only the offsets
  reko::Span<reko::Index, Memory> dropped_words;   // of banks
  reko::ConstRagged<reko::LineStateFields, Memory> lines;
  reko::Ragged<reko::HitIdFields, Memory> track_hits;
  ByFinder<FinderOutput<Memory>> found{};
  reko::Span<float, Memory> histograms{};  // empty without details
};

}  // namespace lhcb
