// SPDX-License-Identifier: Apache-2.0
#include "support/app/cms/details.hpp"

#include <cmath>
#include <cstddef>
#include <optional>

#include "support/scoring/cms/matching.hpp"

namespace cms {
namespace {

using common::Cell;
using common::no_value;

const common::ColumnList true_hit_columns{{Cell::u32, "module"},
                                          {.type = Cell::word, .name = "part", .width = 8},
                                          {Cell::f32, "strip", "strip"},
                                          {Cell::f32, "eta?"},
                                          {Cell::u8, "found"},
                                          {Cell::u32, "cluster?,cluster_size?,cluster_hits?"},
                                          {Cell::f32, "residual?", "strip"}};

/// Of the module's centre. Empty if there is no geometry, or it lacks the module.
std::optional<float> eta_cell(const Geometry* geometry, ModuleId module) {
  const std::optional<Sensor> sensor = geometry != nullptr ? geometry->sensor(module) : std::nullopt;
  if (!sensor) return std::nullopt;
  const auto [x, y, z] = sensor->centre;
  return std::asinh(z / std::hypot(x, y));
}

}  // namespace

Details::Details(const Geometry* geometry, common::RunLog& log)
    : geometry_(geometry), log_(&log), true_hits_(log.add_detail_table("true_hits", true_hit_columns)) {}

void Details::add_true_hits(std::uint64_t number, const Truth& truth, const EventResult& result) const {
  if (!true_hits_) return;
  log_->add_later(48 * truth.size(), [*this, number, &truth, &result](common::Sheet& sheet) {
    add_rows(sheet[true_hits_], number, truth, result);
  });
}

void Details::add_rows(common::Rows& rows, std::uint64_t number, const Truth& truth, const EventResult& result) const {
  const auto write = [&](const TrueHit& hit, const auto&... match) {
    const Part* part = part_of(hit.module);
    rows.add_row(number, hit.module, part != nullptr ? part->name : "", hit.strip, eta_cell(geometry_, hit.module),
                 match...);
  };
  const TrueHit* next = truth.data();
  const auto write_missed_before = [&](const TrueHit* end) {
    for (; next < end; ++next) write(*next, false, no_value, no_value, no_value, no_value);
  };
  const auto covered = covered_hits(truth, result);
  for (std::size_t i = 0; i < covered.size(); ++i) {
    for (const TrueHit& hit : covered[i]) {
      write_missed_before(&hit);
      write(*next++, true, i, result.clusters.width[i], covered[i].size(), result.clusters.barycentre[i] - hit.strip);
    }
  }
  write_missed_before(truth.data() + truth.size());
}

}  // namespace cms
