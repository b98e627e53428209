// SPDX-License-Identifier: Apache-2.0
// An event as a reader delivers it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "support/app/cms/event.hpp"
#include "support/scoring/cms/truth.hpp"

namespace cms {

struct Event {
  EventData data;
  std::filesystem::path source;
  std::optional<std::uint64_t> id;  // the event's number in its table, or in its buffers
  std::optional<Truth> truth;
  bool damaged = false;     // it could not be read whole, and `data` is empty
  bool ends_early = false;  // its file ends after only the first of the FEDs that the event before had
};

using EventSink = std::function<void(Event&&)>;

}  // namespace cms
