// SPDX-License-Identifier: Apache-2.0
#include "support/formats/silicon/hit_file.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "support/app/inputs.hpp"
#include "support/formats/silicon/detector_file.hpp"
#include "support/formats/silicon/truth_files.hpp"
#include "support/io/table.hpp"
#include "support/io/whole_table.hpp"

namespace silicon {
namespace {
namespace hit_table {

enum Column : std::uint8_t { x, y, z, volume, layer, number, id, version, event, event_id };

constexpr int table_version = 1;

common::CsvReader open(common::InputFile& file) {
  return {file,
          {"x", "y", "z", "volume_id", "layer_id", "module_id"},
          {"hit_id", "format_version", "event", "event_id"},
          0,
          {"event", "event_id"}};
}

/// How far the point is from the module, or 0 if that is within 1 mm and three errors.
float miss(const Detector& detector, const Hit& hit) {
  constexpr float slack = 1, errors = 3;
  const reko::Surface& surface = detector.surfaces[hit.module];
  const reko::Bounds& bounds = surface.bounds;
  const reko::Measurement local = detector.measurement(hit.module, hit.at);
  const float half_u = bounds.half_u + bounds.taper * std::clamp(local.v, -bounds.half_v, bounds.half_v);
  const float u = std::max(std::abs(local.u) - half_u, 0.0F), v = std::max(std::abs(local.v) - bounds.half_v, 0.0F);
  const float w = std::abs(dot(hit.at - surface.placement.centre, surface.placement.w));
  const float error_u = std::sqrt(local.covariance(0, 0)), error_v = std::sqrt(local.covariance(1, 1));
  const bool is_near = u <= slack + errors * (error_u + std::abs(bounds.taper) * error_v) &&
                       v <= slack + errors * error_v && w <= slack + detector.modules[hit.module].thickness;
  return is_near ? 0 : std::hypot(u, v, w);
}

}  // namespace hit_table
}  // namespace

HitReader::HitReader(const Detector& detector) : detector_(&detector) {
  for (reko::Index row = 0; const Module& m : detector.modules) rows_[module_key(m.volume, m.layer, m.number)] = row++;
}

Hit HitReader::read_row(const common::CsvReader& table) const {
  using namespace hit_table;
  const Point at{table.finite(x), table.finite(y), table.finite(z)};
  const std::int64_t name[] = {table.whole(volume, 0, max_volume), table.whole(layer, 0, max_layer),
                               table.whole(number, 0, max_module)};
  const auto module_text = [&] {
    return "volume " + common::number_text(name[0]) + ", layer " + common::number_text(name[1]) + ", module " +
           common::number_text(name[2]);
  };
  const auto row = rows_.find(module_key(name[0], name[1], name[2]));
  if (row == rows_.end()) table.fail("the detector has no " + module_text());
  if (const float distance = miss(*detector_, {at, row->second}); distance != 0) {
    const auto fits_in = [&](float unit) { return miss(*detector_, {unit * at, row->second}) == 0; };
    const char* const hint = fits_in(10)     ? "x, y and z seem to be in cm, but must be in mm"
                             : fits_in(1000) ? "x, y and z seem to be in m, but must be in mm"
                                             : "is this the right detector?";
    table.fail("the hit is " + (distance < 1e6F ? common::fixed_text(distance, 1) : "over 1e6") + " mm from its " +
               module_text() + "; " + hint);
  }
  return {at, row->second};
}

Event HitReader::read(const std::filesystem::path& file, const common::ProblemSink& on_problem) const {
  using namespace hit_table;
  using Kind = common::Problem::Kind;
  common::InputFile input(file);
  common::CsvReader table = open(input);
  table.expect_units({{x, "mm"}, {y, "mm"}, {z, "mm"}});
  Hits hits;
  std::vector<std::int64_t> ids;
  try {
    const Column label = table.has_column(event) ? event : event_id;
    for (std::string first_label; table.next();) {
      if (hits.size() == max_event_hits) table.fail("the event has more than 2^23 hits");
      table.require_whole_row();
      common::check_table_version(table, version, table_version);
      if (hits.empty()) first_label = table.text(label);
      if (table.text(label) != first_label) table.fail("a second event starts; give each event a file of its own");
      hits.push_back(read_row(table));
      ids.push_back(table.has_column(id) ? table.whole(id) : std::ssize(hits));
    }
  } catch (const common::FormatError& error) {
    on_problem({Kind::damaged_event, file, error.what()});
    return {.source = file, .damaged = true};
  } catch (const common::InputError& error) {
    on_problem({Kind::unreadable, file, error.cause()});
    return {.source = file, .damaged = true};
  }
  return {std::move(hits), find_truth(file, ids, on_problem), file};
}

void require_hit_table(const std::filesystem::path& file) {
  common::InputFile input(file);
  hit_table::open(input);
}

bool may_hold_hits(const std::filesystem::path& file) {
  const std::string extension = common::plain_extension(file);
  const std::string stem = common::lower_case(common::plain_name(file).stem().string());
  const auto others = {"detectors", "field", "particles", "labels", "truth", "cells"};
  return (extension == ".csv" || extension == ".tsv") &&
         std::ranges::none_of(others, [&](const char* other) { return stem.ends_with(other); });
}

void write_hits(const std::filesystem::path& file, const Detector& detector, const Hits& hits) {
  common::TableWriter table(file, "hit_id,x,y,z,volume_id,layer_id,module_id");
  for (std::size_t id = 0; const Hit& hit : hits) {
    const Module& module = detector.modules[hit.module];
    table.add_row(++id, hit.at.x, hit.at.y, hit.at.z, module.volume, module.layer, module.number);
  }
  table.file().commit();
}

}  // namespace silicon
