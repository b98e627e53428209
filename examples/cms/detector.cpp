// SPDX-License-Identifier: Apache-2.0
#include "cms/detector.hpp"

#include <algorithm>

namespace cms {
namespace {

using enum Subdetector;

constexpr ModuleId tracker = 1U << 28U;

/// Some bits of an id, which count from 1.
struct Bits {
  unsigned first = 0, count = 0;

  [[nodiscard]] int read(ModuleId id) const {
    return std::max(static_cast<int>(id >> first & ((1U << count) - 1)) - 1, 0);
  }
  [[nodiscard]] ModuleId write(int value) const { return count == 0 ? 0 : static_cast<ModuleId>(value + 1) << first; }
};

struct IdLayout {
  Bits number, side, along, face, petal, around;
};

IdLayout id_layout(Subdetector subdetector) {
  if (subdetector == inner_barrel) return {{14, 3}, {12, 2}, {2, 2}, {10, 2}, {}, {4, 6}};
  if (subdetector == inner_disks) return {{9, 2}, {13, 2}, {11, 2}, {7, 2}, {}, {2, 5}};
  if (subdetector == outer_barrel) return {{14, 3}, {12, 2}, {2, 3}, {}, {}, {5, 7}};
  return {{5, 3}, {18, 2}, {14, 4}, {12, 2}, {8, 4}, {2, 3}};
}

ModuleId part_bits(const Part& part) {
  return static_cast<ModuleId>(part.subdetector) << 25U | id_layout(part.subdetector).number.write(part.number - 1);
}

void add_face(const Part& part, ModuleId face, int modules, std::vector<ModuleId>& ids) {
  const IdLayout layout = id_layout(part.subdetector);
  for (int petal = 0; petal < (part.subdetector == end_caps ? 8 : 1); ++petal) {
    for (int around = 0; around < modules; ++around) {
      const ModuleId id = face | layout.petal.write(petal) | layout.around.write(around);
      if (part.stereo) ids.push_back(id | 1U);
      ids.push_back(part.stereo ? id | 2U : id);
    }
  }
}

}  // namespace

const std::vector<Part>& parts() {
  static const std::vector<Part> all{
      {"TIB 1", inner_barrel, 1, 768, true, thin_sensor, 25.5F, 0.0080F, 11.7F, {26, 30}, 3},
      {"TIB 2", inner_barrel, 2, 768, true, thin_sensor, 34, 0.0080F, 11.7F, {34, 38}, 3},
      {"TIB 3", inner_barrel, 3, 512, false, thin_sensor, 42, 0.0120F, 11.7F, {44, 46}, 3},
      {"TIB 4", inner_barrel, 4, 512, false, thin_sensor, 50, 0.0120F, 11.7F, {52, 56}, 3},
      {"TID 1", inner_disks, 1, 768, true, thin_sensor, 28, 0.0097F, 11, {12, 12}, 3},
      {"TID 2", inner_disks, 2, 768, true, thin_sensor, 37, 0.0128F, 9, {12, 12}, 3},
      {"TID 3", inner_disks, 3, 512, false, thin_sensor, 45, 0.0141F, 11, {20, 20}, 3},
      {"TOB 1", outer_barrel, 1, 512, true, thick_sensor, 61, 0.0183F, 18.3F, {42, 0}, 6},
      {"TOB 2", outer_barrel, 2, 512, true, thick_sensor, 69, 0.0183F, 18.3F, {48, 0}, 6},
      {"TOB 3", outer_barrel, 3, 512, false, thick_sensor, 78, 0.0183F, 18.3F, {54, 0}, 6},
      {"TOB 4", outer_barrel, 4, 512, false, thick_sensor, 87, 0.0183F, 18.3F, {60, 0}, 6},
      {"TOB 5", outer_barrel, 5, 768, false, thick_sensor, 96.5F, 0.0122F, 18.3F, {66, 0}, 6},
      {"TOB 6", outer_barrel, 6, 768, false, thick_sensor, 108, 0.0122F, 18.3F, {74, 0}, 6},
      {"TEC 1", end_caps, 1, 768, true, thin_sensor, 28, 0.0097F, 8.5F, {1, 2}, 3},
      {"TEC 2", end_caps, 2, 768, true, thin_sensor, 37, 0.0128F, 9, {1, 2}, 6},
      {"TEC 3", end_caps, 3, 512, false, thin_sensor, 45, 0.0141F, 11, {2, 3}, 8},
      {"TEC 4", end_caps, 4, 512, false, thin_sensor, 56, 0.0126F, 11.5F, {3, 4}, 9},
      {"TEC 5", end_caps, 5, 768, true, thick_sensor, 68, 0.0141F, 14.5F, {3, 2}, 9},
      {"TEC 6", end_caps, 6, 512, false, thick_sensor, 82, 0.0184F, 18, {3, 4}, 9},
      {"TEC 7", end_caps, 7, 512, false, thick_sensor, 99, 0.0156F, 20, {5, 5}, 9}};
  return all;
}

const Part* part_of(ModuleId id) {
  const auto found = std::ranges::find_if(parts(), [id](const Part& part) {
    const Bits number = id_layout(part.subdetector).number;
    return (id & (7U << 25U | ((1U << number.count) - 1) << number.first)) == part_bits(part);
  });
  return found == parts().end() ? nullptr : &*found;
}

int nominal_strips(ModuleId id) {
  const Part* part = id / tracker == 1 ? part_of(id) : nullptr;
  return part != nullptr ? part->strips : 0;
}

int usual_strips(ModuleId id) {
  const int nominal = nominal_strips(id);
  return nominal > 0 ? nominal : max_strips;
}

float usual_thickness(ModuleId id) {
  const Part* part = part_of(id);
  return part != nullptr ? part->thickness : thin_sensor;
}

Slot slot_of(const Part& part, ModuleId id) {
  const IdLayout layout = id_layout(part.subdetector);
  return {layout.side.read(id) % 2, layout.along.read(id),  layout.face.read(id) % 2,
          layout.petal.read(id),    layout.around.read(id), static_cast<int>(id & 3U)};
}

std::vector<ModuleId> all_modules() {
  std::vector<ModuleId> ids;
  for (const Part& part : parts()) {
    const IdLayout layout = id_layout(part.subdetector);
    for (int side = 0; side < 2; ++side) {
      for (int along = 0; along < part.along; ++along) {
        const ModuleId place = tracker | part_bits(part) | layout.side.write(side) | layout.along.write(along);
        for (int face = 0; face < 2; ++face) add_face(part, place | layout.face.write(face), part.around[face], ids);
      }
    }
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace cms
