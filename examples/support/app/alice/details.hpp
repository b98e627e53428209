// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: hits and true particles.
#pragma once

#include <cstdint>

#include "support/app/details.hpp"
#include "support/formats/alice/input_event.hpp"

namespace alice {

/// Writes nothing unless it is wanted. An event's rows depend on that event alone.
class Details {
 public:
  /// `log` must outlive this object.
  Details(bool is_wanted, common::RunLog& log);

  /// Takes a triggered event, or a slice of the frame `number`. `run` is that of the LHC.
  void add_hits(std::uint64_t number, const Event& event, int run);
  /// Takes what Score::add does.
  void add_particles(std::uint64_t number, const Truth& truth, const EventResult& result);
  void add_to(common::Report& report) const { common::describe_tables(report, "reko-alice", hits_ != nullptr); }

 private:
  common::Table* hits_;
  common::Table* particles_;
};

}  // namespace alice
