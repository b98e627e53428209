// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: true hits, and their clusters.
#pragma once

#include <cstdint>

#include "support/app/cms/event.hpp"
#include "support/app/run_log.hpp"
#include "support/scoring/cms/truth.hpp"

namespace cms {

/// Writes nothing without --details. An event's rows depend on that event alone.
class Details {
 public:
  /// `geometry` may be null. It and `log` must outlive this object.
  Details(const Geometry* geometry, common::RunLog& log);

  /// Takes what Score::add does.
  void add_true_hits(std::uint64_t number, const Truth& truth, const EventResult& result);

 private:
  const Geometry* geometry_;
  common::TableWriter* true_hits_;
};

}  // namespace cms
