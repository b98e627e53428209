// SPDX-License-Identifier: Apache-2.0
// The tables of `run --details`: hits, true particles and vertices, and PVFinder's histogram.
#pragma once

#include <cstdint>

#include "support/app/details.hpp"
#include "support/app/lhcb/reconstructor.hpp"
#include "support/formats/lhcb/input_event.hpp"

namespace lhcb {

/// Writes nothing unless it is wanted. An event's rows depend on that event alone.
class Details {
 public:
  /// It is wanted if `settings.details` is. `log` must outlive this object.
  Details(const Settings& settings, common::RunLog& log);

  void record(std::uint64_t number, const Event& event, const EventResult& result);
  void add_to(common::Report& report) const { common::describe_tables(report, "reko-lhcb", hits_ != nullptr); }

 private:
  /// Lower bins, which most are, get no row.
  static constexpr float min_listed_height = 1e-3F;

  void write_histogram(std::uint64_t number, const EventResult& result);
  void write_particles(std::uint64_t number, const Truth& truth, const EventResult& result);
  void write_vertices(std::uint64_t number, Finder finder, const Truth& truth, const EventResult& result);

  ByFinder<bool> runs_;
  reko::PeakConfig peaks_;
  common::Table* hits_;
  common::Table* particles_;
  common::Table* vertices_;
  common::Table* histogram_;
};

}  // namespace lhcb
