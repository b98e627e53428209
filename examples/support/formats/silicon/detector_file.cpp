// SPDX-License-Identifier: Apache-2.0
#include "support/formats/silicon/detector_file.hpp"

#include <cmath>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/formats/surfaces/detector_files.hpp"
#include "support/io/table.hpp"
#include "support/io/whole_table.hpp"

namespace silicon {
namespace {
namespace module_table {

// The centre takes three columns, and the rotation nine, row by row.
enum Column : std::uint8_t {
  volume,
  layer,
  number,
  centre,
  rotation = centre + 3,
  thickness = rotation + 9,
  min_half_u,
  max_half_u,
  half_v,
  pitch_u,
  pitch_v,
  x_over_x0,
  error_u,
  error_v,
  version
};

constexpr int table_version = 1;
constexpr std::size_t max_modules = std::size_t{1} << 20U;

Module read_row(const common::CsvReader& table) {
  const auto vector = [&](std::size_t first, std::size_t step) {
    return Point{table.finite(first), table.finite(first + step), table.finite(first + 2 * step)};
  };
  const auto length = [&](Column column) {
    const float value = table.finite(column);
    if (value < 1e-5F || value > 1e5F) table.fail(column, "positive, from 0.00001 to 100000 mm");
    return value;
  };
  const Module module{static_cast<int>(table.whole(volume, 0, max_volume)),
                      static_cast<int>(table.whole(layer, 0, max_layer)),
                      static_cast<int>(table.whole(number, 0, max_module)),
                      vector(centre, 1),
                      vector(rotation, 3),
                      vector(rotation + 1, 3),
                      length(thickness),
                      length(min_half_u),
                      length(max_half_u),
                      length(half_v),
                      length(pitch_u),
                      length(pitch_v),
                      table.has(x_over_x0) ? std::optional(table.finite(x_over_x0)) : std::nullopt,
                      table.has(error_u) ? std::optional(length(error_u)) : std::nullopt,
                      table.has(error_v) ? std::optional(length(error_v)) : std::nullopt};
  if (module.x_over_x0 && (*module.x_over_x0 < 0 || *module.x_over_x0 >= 1))
    table.fail(x_over_x0, "from 0 to below 1: a share of a radiation length, and not a percentage");
  const Point u = module.u, v = module.v, w = vector(rotation + 2, 3);
  for (const float skew : {dot(u, u) - 1, dot(v, v) - 1, dot(w, w) - 1, dot(u, v), dot(u, w), dot(v, w)}) {
    if (!(std::abs(skew) <= 2e-3F)) table.fail("the axes in rot_xu to rot_zw must be unit vectors at right angles");
  }
  if (const char* flaw = reko::flaw_of(surface_of(module))) table.fail(std::string("the module is wrong: ") + flaw);
  return module;
}

}  // namespace module_table
}  // namespace

std::vector<Module> read_modules(const std::filesystem::path& file) {
  using namespace module_table;
  std::vector<Module> modules;
  std::unordered_map<std::uint64_t, std::uint64_t> lines;
  common::read_whole_table(
      file, {"volume_id", "layer_id", "module_id",    "cx",           "cy",        "cz",      "rot_xu",
             "rot_xv",    "rot_xw",   "rot_yu",       "rot_yv",       "rot_yw",    "rot_zu",  "rot_zv",
             "rot_zw",    "module_t", "module_minhu", "module_maxhu", "module_hv", "pitch_u", "pitch_v"},
      {"x_over_x0", "error_u", "error_v", "format_version"}, max_modules,
      [&](const common::CsvReader& table) {
        common::check_table_version(table, version, table_version);
        const Module& own = modules.emplace_back(read_row(table));
        if (const auto [first, is_new] = lines.emplace(module_key(own.volume, own.layer, own.number), table.line());
            !is_new)
          table.fail("line " + common::number_text(first->second) + " has the same volume_id, layer_id and module_id");
      },
      false, {{centre, "mm"}, {centre + 1, "mm"}, {centre + 2, "mm"}, {pitch_u, "mm"}, {pitch_v, "mm"}});
  return modules;
}

void write_modules(const std::filesystem::path& file, std::span<const Module> modules) {
  common::TableWriter table(file,
                            "volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_xv,rot_xw,rot_yu,rot_yv,rot_yw,rot_zu,"
                            "rot_zv,rot_zw,module_t,module_minhu,module_maxhu,module_hv,pitch_u,pitch_v,x_over_x0,"
                            "error_u,error_v,format_version");
  const auto cell = [](const std::optional<float>& value) { return value ? common::number_text(*value) : ""; };
  for (const Module& m : modules) {
    const Point w = cross(m.u, m.v);
    table.add_row(m.volume, m.layer, m.number, m.centre.x, m.centre.y, m.centre.z, m.u.x, m.v.x, w.x, m.u.y, m.v.y, w.y,
                  m.u.z, m.v.z, w.z, m.thickness, m.min_half_u, m.max_half_u, m.half_v, m.pitch_u, m.pitch_v,
                  cell(m.x_over_x0), cell(m.error_u), cell(m.error_v), module_table::table_version);
  }
  table.file().commit();
}

std::optional<reko::FieldMap> FieldChoice::read() const {
  if (bz == 0) return file.empty() ? std::nullopt : std::optional(surfaces::read_field_map(file));
  if (!file.empty()) throw common::UsageError("give either --field or bz, and not both");
  return uniform_field(bz);
}

std::string FieldChoice::describe() const {
  if (bz != 0) return "uniform, " + common::number_text(bz) + " T";
  return file.empty() ? "TrackML's, built in" : file.string();
}

LoadedDetector load_detector(const std::filesystem::path& file, FieldChoice field, const Pipe& pipe) {
  if (field.bz == 0 && field.file.empty())
    field.file = common::find_plain_or_packed(file.parent_path() / field_file_name).value_or("");
  std::optional<reko::FieldMap> map = field.read();
  try {
    return {make_detector(read_modules(file), std::move(map), pipe), file, field};
  } catch (const std::invalid_argument& error) {
    throw common::InputError(file, error.what());
  }
}

}  // namespace silicon
