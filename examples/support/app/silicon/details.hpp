// SPDX-License-Identifier: Apache-2.0
// The tables that --details adds. docs/pictures.md has their columns.
#pragma once

#include <cstdint>
#include <optional>

#include "support/app/run_log.hpp"
#include "support/formats/silicon/hit_file.hpp"
#include "support/scoring/silicon/matching.hpp"

namespace silicon {

class Details {
 public:
  /// `log` must outlive this object.
  explicit Details(common::RunLog& log);

  /// The last two arguments must live as long as their batch.
  void record(std::uint64_t number, const Event& event, const std::optional<Matches>& matches) const;

 private:
  common::RunLog* log_;
  common::TableId hits_, particles_, vertices_;
};

}  // namespace silicon
