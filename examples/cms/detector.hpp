// SPDX-License-Identifier: Apache-2.0
// CMS's strip tracker: its 20 layers and rings, and what a module's id says. Lengths are in cm, and are rounded.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cms {

using ModuleId = std::uint32_t;

inline constexpr int strips_in_apv = 128;
inline constexpr int max_strips = 768;
inline constexpr int max_noise_code = 511;
inline constexpr float thin_sensor = 0.029F;
inline constexpr float thick_sensor = 0.047F;

enum class Subdetector : std::uint8_t { inner_barrel = 3, inner_disks, outer_barrel, end_caps };

/// A layer of a barrel, or a ring of the disks or end caps.
struct Part {
  std::string_view name;
  Subdetector subdetector;
  int number;  ///< from 1
  int strips;
  bool stereo;
  float thickness, radius, pitch, strip_length;
  int around[2];  ///< modules around the beam on each face; in the end caps, on one petal
  int along;      ///< modules along z, or wheels, on each side
};

const std::vector<Part>& parts();

/// Null if the id names none.
const Part* part_of(ModuleId id);

/// 0 unless the id is one of the tracker's, top bits included.
int nominal_strips(ModuleId id);

/// nominal_strips(), or else max_strips.
int usual_strips(ModuleId id);

/// That of its part, or else thin_sensor.
float usual_thickness(ModuleId id);

/// Where a module is in its part. All count from 0.
struct Slot {
  int side;    ///< 1 for positive z
  int along;   ///< outwards in z
  int face;    ///< inner or outer strings; back or front petals
  int petal;   ///< in the end caps
  int around;  ///< on the face, or on the petal
  int stereo;  ///< 0 for a single module, 1 for a stereo side, 2 for its partner
};

Slot slot_of(const Part& part, ModuleId id);

/// All 15,148, rising.
std::vector<ModuleId> all_modules();

}  // namespace cms
