// SPDX-License-Identifier: Apache-2.0
// The TPC pipeline with its buffers, on one stream.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "alice/settings.hpp"
#include "support/app/alice/event.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/stream.hpp"

namespace alice {

class Reconstructor : public common::Reconstructor {
 public:
  /// `stream` must outlive this object. Throws std::invalid_argument for settings out of range.
  Reconstructor(common::Stream& stream, const Settings& settings);

  void pack(std::span<const Clusters* const> events);
  [[nodiscard]] std::vector<EventResult> unpack() const;

 private:
  struct State;
};

}  // namespace alice
