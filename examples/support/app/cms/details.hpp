// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: true hits, and their clusters.
#pragma once

#include <cstdint>

#include "support/app/cms/event.hpp"
#include "support/app/details.hpp"
#include "support/scoring/cms/truth.hpp"

namespace cms {

/// Writes nothing unless it is wanted. An event's rows depend on that event alone.
class Details {
 public:
  /// `geometry` may be null. It and `log` must outlive this object.
  Details(bool is_wanted, const Geometry* geometry, common::RunLog& log);

  /// Takes what Score::add does.
  void add_true_hits(std::uint64_t number, const Truth& truth, const EventResult& result);
  void add_to(common::Report& report) const { common::describe_tables(report, "reko-cms", true_hits_ != nullptr); }

 private:
  const Geometry* geometry_;
  common::Table* true_hits_;
};

}  // namespace cms
