// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: hits, true particles and vertices, and PVFinder's histogram.
#pragma once

#include <cstdint>

#include "lhcb/settings.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/app/run_log.hpp"
#include "support/formats/lhcb/input_event.hpp"

namespace lhcb {

/// Writes nothing without --details. An event's rows depend on that event alone.
class Details {
 public:
  /// `log` must outlive this object.
  Details(const Settings& settings, common::RunLog& log);

  void record(std::uint64_t number, const Event& event, const EventResult& result) const;

 private:
  /// Lower bins, which most are, get no row.
  static constexpr float min_listed_height = 1e-3F;

  void write_histogram(common::Rows& rows, std::uint64_t number, const EventResult& result) const;
  static void write_particles(common::Rows& rows, std::uint64_t number, const Truth& truth, const EventResult& result);
  static void write_vertices(common::Rows& rows, std::uint64_t number, Finder finder, const Truth& truth,
                             const EventResult& result);

  ByFinder<bool> runs_;
  reko::PeakConfig peaks_;
  common::RunLog* log_;
  common::TableId hits_, particles_, vertices_, histogram_;
};

}  // namespace lhcb
