// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: hits and true particles.
#pragma once

#include <cstdint>

#include "support/app/alice/track_tables.hpp"
#include "support/app/run_log.hpp"
#include "support/formats/alice/input_event.hpp"

namespace alice {

/// Writes nothing without --details. An event's rows depend on that event alone.
class Details {
 public:
  /// `log` must outlive this object.
  explicit Details(common::RunLog& log);

  /// Takes a triggered event, or a slice of the frame `number`. `run` is that of the LHC.
  void add_hits(std::uint64_t number, const Event& event, int run) const;
  /// Takes what Score::add does.
  void add_particles(std::uint64_t number, const Truth& truth, const SharedResult& result) const;

 private:
  common::RunLog* log_;
  common::TableId hits_, particles_;
};

}  // namespace alice
