// SPDX-License-Identifier: Apache-2.0
#include "support/app/cms/details.hpp"

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

#include "support/io/text.hpp"
#include "support/scoring/cms/matching.hpp"

namespace cms {
namespace {

/// Of the module's centre. Empty if there is no geometry, or it lacks the module.
std::string eta_cell(const Geometry* geometry, ModuleId module) {
  const std::optional<Sensor> sensor = geometry != nullptr ? geometry->sensor(module) : std::nullopt;
  if (!sensor) return "";
  const auto [x, y, z] = sensor->centre;
  return common::number_text(std::asinh(z / std::hypot(x, y)));
}

}  // namespace

Details::Details(const Geometry* geometry, common::RunLog& log)
    : geometry_(geometry),
      true_hits_(log.add_detail_table(
          "true_hits.csv", "event,module,part,strip,eta,found,cluster,cluster_size,cluster_hits,residual")) {}

void Details::add_true_hits(std::uint64_t number, const Truth& truth, const EventResult& result) {
  if (true_hits_ == nullptr) return;
  const auto write = [&](const TrueHit& hit, const auto&... match) {
    const Part* part = part_of(hit.module);
    true_hits_->add_row(number, hit.module, part != nullptr ? part->name : "", hit.strip,
                        eta_cell(geometry_, hit.module), match...);
  };
  const TrueHit* next = truth.data();
  const auto write_missed_before = [&](const TrueHit* end) {
    for (; next < end; ++next) write(*next, false, "", "", "", "");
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
