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

  /// Takes what Score::add does. Both must live as long as the batch.
  void add_true_hits(std::uint64_t number, const Truth& truth, const EventResult& result) const;

 private:
  void add_rows(common::Rows& rows, std::uint64_t number, const Truth& truth, const EventResult& result) const;

  const Geometry* geometry_;
  common::RunLog* log_;
  common::TableId true_hits_;
};

}  // namespace cms
