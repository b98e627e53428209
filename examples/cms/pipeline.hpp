// SPDX-License-Identifier: Apache-2.0
// The strip reconstruction, as calls of the library.
#pragma once

#include <memory>

#include <reko/session/clustering.hpp>

#include "cms/columns.hpp"
#include "support/app/session_steps.hpp"

namespace cms {

struct Pipeline {
  using Batch = reko::Batch<common::Exec>;
  using Memory = common::Device;

  Settings settings;
  std::shared_ptr<const SharedConditions> conditions{};  // of FedEvents; digis bring their own
  Detector<Memory> of_buffers{};                         // their columns

  explicit Pipeline(const Settings& own) : settings(own) {}

  [[nodiscard]] reko::FedClusters<Memory> find_clusters(const Batch& b, const Detector<Memory>& detector,
                                                        const Input<Memory>& in) const {
    const reko::StripClusterConfig& config = settings.clustering;
    if (!in.is_raw()) {
      return {reko::cluster_strips(b.named("cluster"), config, detector.conditions(), in.digis,
                                   {in.part_of_module, in.events}),
              {}};
    }
    if (settings.fused) {
      return reko::cluster_fed_buffers(b.named("unpack_and_cluster"), settings.unpacking, config, detector.cabling,
                                       detector.conditions(), {in.buffers, in.words});
    }
    const auto unpacked =
        reko::unpack_fed_buffers(b.named("unpack"), settings.unpacking, detector.cabling, {in.buffers, in.words});
    return {reko::cluster_strips(b.named("cluster"), config, detector.conditions(), unpacked), unpacked.report};
  }

  Output<Memory> operator()(const Batch& b, const Input<Memory>& in) const {
    const Detector<Memory>& detector = in.is_raw() ? of_buffers : in.detector;
    const auto [found, report] = find_clusters(b, detector, in);
    const auto& rows = found.clusters.rows;
    Output<Memory> out{b.status(),
                       report,
                       found.counts,
                       found.clusters.offsets,
                       {rows.first_strip, rows.size()},
                       {rows.width, rows.size()},
                       {rows.barycentre, rows.size()},
                       found.amplitudes};
    if (settings.positions) out.points = reko::place_strip_clusters(b.named("place"), detector.sensors, found.clusters);
    return out;
  }
};

}  // namespace cms
