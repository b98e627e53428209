// SPDX-License-Identifier: Apache-2.0
// What `run` tells of primary vertices: their table, and its parts of the summary and the report.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lhcb/settings.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/app/merger.hpp"
#include "support/app/run_log.hpp"
#include "support/scoring/lhcb/truth.hpp"
#include "support/scoring/lhcb/vertex_score.hpp"

namespace lhcb {

class VertexLog {
 public:
  /// `log` must outlive this object.
  VertexLog(VertexSettings settings, common::RunLog& log);

  /// An event is scored if its truth has vertices.
  void record(std::uint64_t event, const EventResult& result, const Truth* truth);
  void merge(common::Merger& merger);
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  static constexpr std::size_t max_listed = 1000;

  struct Totals {
    Finder finder;
    std::uint64_t seeds = 0, vertices = 0, flagged_events = 0;
    std::vector<std::pair<std::uint64_t, std::string>> first_flagged{};  // event and fault
    VertexScore all_z{};
    VertexScore published_range{.z_min = -100, .z_max = 300};
  };

  [[nodiscard]] std::string model_text() const;

  VertexSettings settings_;
  common::RunLog* log_;
  common::TableId table_;
  std::vector<Totals> totals_;  // of the finders that run
  std::uint64_t scored_events_ = 0;
};

}  // namespace lhcb
