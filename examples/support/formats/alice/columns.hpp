// SPDX-License-Identifier: Apache-2.0
// Clusters and Points, column by column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "support/app/alice/event.hpp"

namespace alice {

/// visit(column...), with the same column of each argument, in the order of the binary files. Unused ones are empty.
template <class Visit, class... AnyClusters>
void for_each_cluster_column(const Visit& visit, AnyClusters&... clusters) {
  visit(clusters.x...);
  visit(clusters.y...);
  visit(clusters.z...);
  visit(clusters.pad...);
  visit(clusters.time...);
  visit(clusters.charge...);
  visit(clusters.sector...);
  visit(clusters.row...);
}

/// Likewise.
template <class Visit, class... AnyPoints>
void for_each_point_column(const Visit& visit, AnyPoints&... points) {
  visit(points.x...);
  visit(points.y...);
  visit(points.z...);
  visit(points.time...);
  visit(points.layer...);
}

/// Which of their optional columns some clusters have.
struct ClusterForm {
  bool times = false, pads = false, charges = false;

  static ClusterForm of(const Clusters& c) { return {!c.time.empty(), !c.pad.empty(), !c.charge.empty()}; }

  friend bool operator==(const ClusterForm&, const ClusterForm&) = default;
};

/// A visitor that appends some rows of its second column to its first, unless the second is unused.
struct AppendRows {
  std::span<const std::uint32_t> rows;

  template <class Column>
  void operator()(Column& to, const Column& from) const {
    if (from.empty()) return;
    const std::size_t before = to.size();
    to.resize(before + rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) to[before + i] = from[rows[i]];
  }
};

}  // namespace alice
