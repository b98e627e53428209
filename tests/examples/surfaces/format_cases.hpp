// SPDX-License-Identifier: Apache-2.0
// The tables of surfaces and of field maps.
#pragma once

#include "common/format_case.hpp"
#include "support/formats/surfaces/detector_files.hpp"

namespace surfaces::test {

inline common::test::FormatCases format_cases() {
  using namespace common::test;
  const std::vector all{reko::cylinder_surface(30, 200, reko::silicon(0.3F)), reko::disc_surface(400, 20, 90),
                        reko::line_surface({1, 2, 3}, {0, 0.6F, 0.8F}, {.half_u = 2.5F})};
  const auto map_of = [](reko::GridKind kind) {
    std::vector<reko::FieldPoint> points;
    for (const float x : {0.0F, 12.5F, 25.0F}) {
      for (const float y : kind == reko::GridKind::rz ? std::vector{0.0F} : std::vector{-5.0F, 5.0F}) {
        for (const float z : {-10.0F, 0.0F, 10.0F}) points.push_back({{x, y, z}, {x / 100, y / 8, 2 - z / 40}});
      }
    }
    return bytes_written([&](const auto& path) { write_field_map(path, {kind, points}); });
  };
  return {{"surfaces",
           "surfaces.csv",
           {bytes_written([&](const auto& path) { write_surfaces(path, all); })},
           [](const std::filesystem::path& file, Delivery& found) {
             for (const auto& [kind, placement, radius, bounds, material] : read_surfaces(file))
               found.add(kind, placement, radius, bounds, material);
           }},
          {"field_map",
           "field.csv",
           {map_of(reko::GridKind::rz), map_of(reko::GridKind::xyz)},
           [](const std::filesystem::path& file, Delivery& found) {
             const reko::FieldMap map = read_field_map(file);
             for (std::size_t i = 0; i < map.nodes().size(); ++i) found.add(map.point(i));
           }}};
}

}  // namespace surfaces::test
