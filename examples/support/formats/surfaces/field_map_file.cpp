// SPDX-License-Identifier: Apache-2.0
#include <cstdint>

#include "support/formats/surfaces/detector_files.hpp"
#include "support/io/table.hpp"
#include "support/io/whole_table.hpp"

namespace surfaces {
namespace {
namespace map_table {

enum Column : std::uint8_t { z, bz, x, y, bx, by, r, br, bphi, version };

constexpr int table_version = 1;

}  // namespace map_table
}  // namespace

reko::FieldMap read_field_map(const std::filesystem::path& file) {
  using namespace map_table;
  std::vector<reko::FieldPoint> points;
  std::vector<std::uint64_t> lines;
  bool is_rz = false;
  common::read_whole_table(
      file, {"z", "bz"}, {"x", "y", "bx", "by", "r", "br", "bphi", "format_version"}, reko::max_field_points,
      [&](const common::CsvReader& table) {
        common::check_table_version(table, version, table_version);
        is_rz = !table.has_column(x) && !table.has_column(y);
        for (const Column needed : {is_rz ? r : x, is_rz ? br : y, is_rz ? br : bx, is_rz ? br : by}) {
          if (!table.has_column(needed))
            table.fail("a map needs the columns x, y, z, bx, by and bz, or r, z, br and bz");
        }
        const float second = !is_rz ? table.finite(by) : table.has_column(bphi) ? table.finite(bphi) : 0;
        points.push_back({{table.finite(is_rz ? r : x), is_rz ? 0 : table.finite(y), table.finite(z)},
                          {table.finite(is_rz ? br : bx), second, table.finite(bz)}});
        lines.push_back(table.line());
      },
      false, {{x, "mm"}, {y, "mm"}, {z, "mm"}, {r, "mm"}, {bx, "T"}, {by, "T"}, {bz, "T"}, {br, "T"}, {bphi, "T"}});
  try {
    return {is_rz ? reko::GridKind::rz : reko::GridKind::xyz, points};
  } catch (const reko::FieldMapError& error) {
    throw common::InputError(file, "line " + common::number_text(lines[error.point]) + ": " + error.cause);
  }
}

void write_field_map(const std::filesystem::path& file, const reko::FieldMap& map) {
  const reko::GridShape& shape = map.shape();
  const bool is_rz = shape.kind == reko::GridKind::rz;
  common::TableWriter table(file, is_rz ? "r,z,br,bphi,bz,format_version" : "x,y,z,bx,by,bz,format_version");
  for (std::size_t i = 0; i < map.nodes().size(); ++i) {
    const auto [at, b] = map.point(i);
    if (is_rz) {
      table.add_row(at.x, at.z, b.x, b.y, b.z, map_table::table_version);
    } else {
      table.add_row(at.x, at.y, at.z, b.x, b.y, b.z, map_table::table_version);
    }
  }
  table.file().commit();
}

}  // namespace surfaces
