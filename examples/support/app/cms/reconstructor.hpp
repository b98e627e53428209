// SPDX-License-Identifier: Apache-2.0
// The strip pipeline with its buffers, on one stream.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cms/settings.hpp"
#include "support/app/cms/event.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/stream.hpp"

namespace cms {

/// Conditions in device memory, for all streams. They never change: to replace them, give the next batch others.
class SharedConditions {
 public:
  /// `sensors` is empty or has one for each module. A `thickness` above 0 replaces those of the modules. Waits for the
  /// copy. Throws std::invalid_argument for conditions out of range.
  explicit SharedConditions(const Conditions& conditions, std::span<const Sensor> sensors = {}, float thickness = 0);
  ~SharedConditions();

 private:
  friend class Reconstructor;
  struct State;
  std::unique_ptr<State> state_;
};

class Reconstructor : public common::Reconstructor {
 public:
  /// `stream` must outlive this object. Throws std::invalid_argument for settings out of range.
  Reconstructor(common::Stream& stream, const Settings& settings);

  /// Lays out a batch in pinned memory: DigiEvents, which fit or overflow together, or FedEvents that share their
  /// conditions.
  void pack(std::span<const EventData* const> events);
  [[nodiscard]] std::vector<EventResult> unpack() const;

 private:
  struct State;
};

}  // namespace cms
