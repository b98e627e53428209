// SPDX-License-Identifier: Apache-2.0
// The ITS and the TRD, and the settings for following tracks into them, in the library's types and units.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <reko/find.hpp>

#include "alice/tuning.hpp"

namespace alice {

/// Six layers with hits, and the walls that a track passes with them.
struct LayerTuning {
  static constexpr std::size_t first_with_hits = 1;  // after the beam pipe, or the TPC's outer wall
  static constexpr std::size_t with_hits = 6;
  static constexpr auto time_bin = static_cast<float>(ns_in_us * its_frame_length);

  reko::Index sectors = 1;  // 1 for cylinders
  std::vector<reko::Row<reko::LayerFields>> places;
  std::vector<reko::Row<reko::ThinLayerFields>> layers;
  reko::UniformMaterial medium;
  reko::Mismatch mismatch;
  reko::ProlongConfig search;

  void add(const MaterialCylinder& layer, double y_error = 0, double z_error = 0, double depth = 0) {
    const auto in_mm = [](double cm) { return static_cast<float>(mm_in_cm * cm); };
    const double half_width = layer.radius * (sectors == 1 ? std::numbers::pi : std::tan(sector_angle / 2));
    places.push_back({in_mm(layer.radius), in_mm(half_width)});
    layers.push_back({static_cast<float>(layer.radiation_lengths),
                      static_cast<float>(layer.radiation_lengths * solid_radiation_length),
                      in_mm(y_error) * in_mm(y_error), in_mm(z_error) * in_mm(z_error), in_mm(depth)});
  }
};

/// Throws std::invalid_argument for settings out of range.
inline LayerTuning its_tuning(const Settings& s) {
  // The modules overlap, so recorded hits lie this far from their layer's radius.
  constexpr std::array<double, LayerTuning::with_hits> depths{0.5, 0.5, 0.9, 0.75, 0.75, 0.75};
  for (const float error : {s.its_error, s.its_y_offset, s.its_z_offset, s.its_angle}) {
    if (!(error >= 0 && error <= 100))
      throw std::invalid_argument("its_error, its_y_offset, its_z_offset and its_angle must be from 0 to 100");
  }
  LayerTuning its;
  for (std::size_t i = 0; i < inner_material.size(); ++i) {
    const std::size_t own = i - LayerTuning::first_with_hits;
    if (own >= LayerTuning::with_hits) {
      its.add(inner_material[i]);
    } else {
      its.add(inner_material[i], std::hypot(its_y_resolutions[own], s.its_error),
              std::hypot(its_z_resolutions[own], s.its_error), depths[own]);
    }
  }
  its.medium = {.radiation_length = std::numeric_limits<float>::infinity()};
  const float y = mm_in_cm * s.its_y_offset, z = mm_in_cm * s.its_z_offset, angle = s.its_angle;
  its.mismatch = {y * y, z * z, angle * angle, angle * angle};
  its.search = {.inwards = true,
                .max_q_over_pt = 1 / s.its_min_pt,
                .max_chi2 = s.point_chi2,
                .hole_cost = s.hole_cost,
                .crowding_cost = s.crowding_cost,
                .max_cost = s.max_cost,
                .min_hits = s.min_points,
                .hypotheses = s.hypotheses,
                .first_hits = s.first_points,
                .max_steps = s.max_steps,
                .max_y_window = 30,
                .max_z_window = 220,
                .max_first_crowd = s.first_crowd,
                .max_crowd = s.crowd,
                .time_window = static_cast<float>(ns_in_us * its_frame_length / 2),
                .unmatched_spread = 80};
  reko::validate(its.search);
  return its;
}

inline LayerTuning trd_tuning(const Settings& s, const LayerTuning& its) {
  LayerTuning trd;
  trd.sectors = sectors_per_side;
  trd.add(outer_material);
  for (const double x : trd_planes)
    trd.add({x, trd_radiation_lengths}, trd_y_resolution, trd_pad_length / std::sqrt(12.0), 1);
  trd.medium = Tuning(s).gas;
  trd.search = its.search;
  trd.search.inwards = false;
  trd.search.max_q_over_pt = 1 / s.trd_min_pt;
  trd.search.max_y_window = 100;
  trd.search.max_z_window = 400;
  // A shift of the TPC against the ITS passes for one of t0.
  trd.search.time_window =
      static_cast<float>(ns_in_us * (trd_frame_length / 2 + 3 * s.its_z_offset / s.drift_velocity));
  reko::validate(trd.search);
  return trd;
}

struct LayersTuning {
  LayerTuning its, trd;

  explicit LayersTuning(const Settings& settings) : its(its_tuning(settings)), trd(trd_tuning(settings, its)) {}
};

}  // namespace alice
